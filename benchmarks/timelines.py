"""What sampling does to a result. It uses real fio.

tests/on-native-hosts '.venv/bin/python benchmarks/timelines.py'
"""

import statistics
import sys
import tempfile
from pathlib import Path

from harness import cost_of, judge
from native import Lab
from native_run import NativeRun, write_suite

# A round trip over TCP keeps a CPU busy on each host, so a sampler that disturbed either would show.
ECHO = {"echo": {"tool": "fio_echo"}}
POINT_SECONDS, BLOCKS = 10, 3


def rates(run: NativeRun) -> list[float]:
    return [float(row["value"]) for row in run.rows() if row["metric"] == "iops"]


def effect_of_sampling(lab: Lab, scratch: Path) -> bool:
    suite, found = write_suite(scratch / "short.yml", POINT_SECONDS, [4096], "bs", ECHO), {True: [], False: []}
    for number, sampled in enumerate([True, False, False, True] * BLOCKS):
        run = NativeRun(lab, suite, scratch, f"short{number}")
        cost_of(run.launch(testbed_timeline=sampled, testbed_profile="full"))
        found[sampled] += rates(run)
    shift = statistics.fmean(found[True]) / statistics.fmean(found[False]) - 1
    spread = statistics.stdev(found[False]) / statistics.fmean(found[False])
    print(
        f"Sampling moves the rate by {shift:+.1%}. The standard deviation of repeats without it is {spread:.1%}.",
        flush=True,
    )
    return abs(shift) < spread


def main(scratch: Path) -> int:
    with Lab(scratch) as lab:
        lab.add_pair()
        goals = {"sampling moves a result by less than its repeats differ": effect_of_sampling(lab, scratch)}
    return judge(goals)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        sys.exit(main(Path(directory)))
