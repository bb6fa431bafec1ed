"""The time and memory of report.yml, on runs with made-up numbers. Exits with 1 if a goal is missed."""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path[:0] = [str(Path(__file__).parents[1]), str(Path(__file__).parents[1] / "tests")]

from made_up import make_run
from playbook import launch

SUITES = ["read", "write", "mix"]
MOST_SECONDS, MOST_MEGABYTES, TRIES = 15, 500, 3
RUNS = {"372 points": {}, "372 points, 10 repeats": {"repeats": 10}, "372 points, 10 pairs": {"pairs": 10}}


def resident_megabytes(pid: int) -> float:
    """Of a process and its descendants. Pages that they share count for each."""
    try:
        children = [
            int(child) for path in Path(f"/proc/{pid}/task").glob("*/children") for child in path.read_text().split()
        ]
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    except (FileNotFoundError, ProcessLookupError):
        return 0
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6 + sum(map(resident_megabytes, children))


def time_report(run: Path) -> tuple[float, float]:
    start, peak = time.monotonic(), 0.0
    with launch("playbooks/report.yml", testbed_run=run) as ansible:
        while ansible.poll() is None:
            peak = max(peak, resident_megabytes(ansible.pid))
            time.sleep(0.05)
        if ansible.returncode:
            sys.exit(ansible.communicate()[0])
    return time.monotonic() - start, peak


def main() -> int:
    found = {}
    for name, size in RUNS.items():
        with tempfile.TemporaryDirectory() as scratch:
            run = make_run(Path(scratch) / "run", SUITES, noise=0.01, **size).path
            seconds, megabytes = zip(*(time_report(run) for _ in range(TRIES)), strict=True)
        found[name] = statistics.median(seconds), max(megabytes)
        print(
            f"{name}: {found[name][0]:.1f} s ({min(seconds):.1f} to {max(seconds):.1f}), {max(megabytes):.0f} MB",
            flush=True,
        )
    (seconds, megabytes), *larger = found.values()
    goals = {
        f"372 points within {MOST_SECONDS} s": seconds <= MOST_SECONDS,
        f"372 points within {MOST_MEGABYTES} MB": megabytes <= MOST_MEGABYTES,
        "ten times the points in at most ten times the time": all(more <= 10 * seconds for more, _ in larger),
    }
    for goal, met in goals.items():
        print(f"{'met' if met else 'MISSED'}: {goal}")
    return int(not all(goals.values()))


if __name__ == "__main__":
    sys.exit(main())
