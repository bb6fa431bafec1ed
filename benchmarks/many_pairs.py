"""The wall time of a whole run with 16 pairs, beside that with one.

tests/on-native-hosts '.venv/bin/python benchmarks/many_pairs.py'
"""

import sys
import tempfile
from pathlib import Path

from harness import cost_of, judge, measuring_seconds
from native import Lab
from native_run import NativeRun, write_suite

PAIRS, POINTS, POINT_SECONDS, MOST_RATIO = 16, 8, 30, 1.5


def main(scratch: Path) -> int:
    suite, walls = write_suite(scratch / "gentle.yml", POINT_SECONDS, range(1000, 1000 + POINTS), x="bs"), []
    with Lab(scratch) as lab:
        for count in (1, PAIRS):
            for number in range(len(lab.hosts) // 2, count):
                lab.add_pair(str(number))
            run = NativeRun(lab, suite, scratch, str(count))
            cost = cost_of(run.launch())
            walls.append(cost.seconds)
            measuring = measuring_seconds(run.all_results())
            print(f"{count} pairs: {cost.seconds:.0f} s, {measuring:.0f} s of it measuring", flush=True)
    print(f"{walls[1] / walls[0]:.2f} times the time")
    return judge({f"{PAIRS} pairs within {MOST_RATIO} times one": walls[1] <= MOST_RATIO * walls[0]})


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        sys.exit(main(Path(directory)))
