"""The time and memory of report.yml, on runs with made-up numbers. Exits with 1 if a goal is missed."""

import statistics
import sys
import tempfile
from pathlib import Path

from harness import cost_of, judge
from made_up import make_run
from playbook import launch

SUITES = ["read", "write", "mix"]
TRIES = 3
RUNS = {"372 points": {}, "372 points, 10 repeats": {"repeats": 10}, "372 points, 10 pairs": {"pairs": 10}}


def main() -> int:
    found = {}
    for name, size in RUNS.items():
        with tempfile.TemporaryDirectory() as scratch:
            run = make_run(Path(scratch) / "run", SUITES, noise=0.01, **size).path
            costs = [cost_of(launch("playbooks/report.yml", testbed_run=run)) for _ in range(TRIES)]
        seconds, megabytes, _ = zip(*costs, strict=True)
        found[name] = statistics.median(seconds)
        print(
            f"{name}: {found[name]:.1f} s ({min(seconds):.1f} to {max(seconds):.1f}), {max(megabytes):.0f} MB",
            flush=True,
        )
    small, *larger = found.values()
    return judge({"ten times the points in at most ten times the time": max(larger) <= 10 * small})


if __name__ == "__main__":
    sys.exit(main())
