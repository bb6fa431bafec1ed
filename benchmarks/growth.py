"""How the cost per point and the control node's memory grow with the plan, and what resuming a finished run takes.

Small runs follow each other beside the large one, so that both meet the same changes in the machine's speed.

tests/on-native-hosts '.venv/bin/python benchmarks/growth.py'
"""

import statistics
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from harness import cost_of, judge, measuring_seconds
from native import Lab
from native_run import NativeRun, write_suite

SMALL, LARGE, POINT_SECONDS = 372, 3720, 0.05
MOST_GROWTH, MOST_MEGABYTES = 0.1, 500


class Timed(NamedTuple):
    run: NativeRun
    point_seconds: float
    megabytes: float


def pair(size: int) -> str:
    return f"--limit=localhost,initiator{size},target{size}"


def timed(lab: Lab, scratch: Path, size: int, name: str) -> Timed:
    # All are in one stage, which is the worst case.
    series = {"tcp": {"tool": "iperf", "parameters": {"rate_mbps": 10}}}
    suite = write_suite(scratch / f"{name}.yml", POINT_SECONDS, range(1000, 1000 + size), "bs", series)
    run = NativeRun(lab, suite, scratch, name)
    cost = cost_of(run.launch(pair(size)))
    measuring = measuring_seconds(run.all_results())
    each, once = measuring / size - POINT_SECONDS, cost.seconds - measuring
    print(f"{size} points: {each:.3f} s a point, and once {once:.0f} s; {cost.megabytes:.0f} MB", flush=True)
    return Timed(run, each, cost.megabytes)


def main(scratch: Path) -> int:
    with Lab(scratch) as lab, ThreadPoolExecutor() as beside:
        for size in (SMALL, LARGE):
            lab.add_pair(str(size))
        large, small = beside.submit(timed, lab, scratch, LARGE, "large"), []
        while not large.done():
            small.append(timed(lab, scratch, SMALL, f"small{len(small)}"))
        resuming = cost_of(small[0].run.launch(pair(SMALL))).seconds
    # The last had the machine to itself for a while.
    growth = large.result().point_seconds / statistics.mean(one.point_seconds for one in small[:-1]) - 1
    print(f"A point of the large run costs {growth:+.1%}")
    print(f"Resuming {SMALL} finished points: {resuming:.1f} s")
    return judge(
        {
            f"the cost per point grows by under {MOST_GROWTH:.0%}": growth < MOST_GROWTH,
            f"under {MOST_MEGABYTES} MB": large.result().megabytes < MOST_MEGABYTES,
        }
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        sys.exit(main(Path(directory)))
