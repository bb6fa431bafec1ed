"""The time and memory of report.yml, on runs with made-up numbers. Exits with 1 if a goal is missed."""

import statistics
import sys
import tempfile
from pathlib import Path

from harness import cost_of, judge
from made_up import make_run
from playbook import launch

SUITES = ["read", "write", "mix"]
MOST_SECONDS, MOST_MEGABYTES, TRIES = 15, 500, 3
RUNS = {"372 points": {}, "372 points, 10 repeats": {"repeats": 10}, "372 points, 10 pairs": {"pairs": 10}}


def main() -> int:
    found = {}
    for name, size in RUNS.items():
        with tempfile.TemporaryDirectory() as scratch:
            run = make_run(Path(scratch) / "run", SUITES, noise=0.01, **size).path
            costs = [cost_of(launch("playbooks/report.yml", testbed_run=run)) for _ in range(TRIES)]
        seconds, megabytes, _ = zip(*costs, strict=True)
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
    return judge(goals)


if __name__ == "__main__":
    sys.exit(main())
