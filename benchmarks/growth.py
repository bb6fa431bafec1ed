"""What ten times the points cost under the profile adaptive: in time, on disk and in the control node's memory.

Small runs follow each other beside the large one, so that both meet the same changes in the machine's speed.

tests/on-native-hosts '.venv/bin/python benchmarks/growth.py [POINTS_OF_THE_SMALL_RUNS]'
"""

import statistics
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from harness import Cost, cost_of, judge, measuring_seconds, stored_in
from native import Lab
from native_run import NativeRun, write_suite

SMALL, FACTOR, POINT_SECONDS = 37, 10, 0.05
# Nearly every point reaches it with the fewest repeats, so that the machine's noise does not decide the cost.
PRECISION = 25
MOST_GROWTH, MOST_MEGABYTES = 0.1, 500


class Timed(NamedTuple):
    run: NativeRun
    # Of the whole playbook, and of the whole folder.
    seconds: float
    kilobytes: float
    # Without what a run costs once, which would hide a growth.
    repeat_seconds: float
    repeat_kilobytes: float
    repeats: int
    megabytes: float


def cost_on_own_pair(run: NativeRun, size: int) -> Cost:
    pair = f"--limit=localhost,initiator{size},target{size}"
    return cost_of(run.launch(pair, testbed_profile="adaptive", testbed_precision=PRECISION))


def timed(lab: Lab, scratch: Path, size: int, name: str) -> Timed:
    # All are in one stage, which is the worst case.
    series = {"tcp": {"tool": "iperf", "parameters": {"rate_mbps": 10}}}
    suite = write_suite(scratch / f"{name}.yml", POINT_SECONDS, range(1000, 1000 + size), "bs", series)
    run = NativeRun(lab, suite, scratch, name)
    cost, results = cost_on_own_pair(run, size), run.all_results()
    whole, points = (stored_in(folder).kilobytes_on_disk for folder in (run.folder, run.folder / "points"))
    count = len(results)
    one = Timed(run, cost.seconds, whole, measuring_seconds(results) / count, points / count, count, cost.megabytes)
    print(
        f"{size} points, {count} repeats: {one.seconds:.0f} s and {whole / 1000:.1f} MB on disk; "
        f"a repeat {one.repeat_seconds:.3f} s and {one.repeat_kilobytes:.1f} kB; {one.megabytes:.0f} MB of memory",
        flush=True,
    )
    return one


def main(scratch: Path, size: int) -> int:
    with Lab(scratch) as lab, ThreadPoolExecutor() as beside:
        for one in (size, FACTOR * size):
            lab.add_pair(str(one))
        running, small = beside.submit(timed, lab, scratch, FACTOR * size, "large"), []
        while not running.done():
            small.append(timed(lab, scratch, size, f"small{len(small)}"))
        resuming = cost_on_own_pair(small[0].run, size).seconds
    large, goals = running.result(), {}
    for field, what, expected in (
        ("seconds", "the time", FACTOR),
        ("kilobytes", "the disk space", FACTOR),
        ("repeats", "the number of repeats", FACTOR),
        ("repeat_seconds", "a repeat's time", 1),
        ("repeat_kilobytes", "a repeat's disk space", 1),
    ):
        # The last had the machine to itself for a while.
        ratio = getattr(large, field) / statistics.mean(getattr(one, field) for one in small[:-1])
        most = expected * (1 + MOST_GROWTH)
        goals[f"{what} is {ratio:.2f} times that of the small runs, with a limit of {most:g}"] = ratio <= most
    print(f"Resuming {size} finished points: {resuming:.1f} s")
    return judge(goals | {f"under {MOST_MEGABYTES} MB": large.megabytes < MOST_MEGABYTES})


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        sys.exit(main(Path(directory), int(sys.argv[1]) if sys.argv[1:] else SMALL))
