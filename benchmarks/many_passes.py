"""Whether the last 50 of 500 passes cost as much as the first 50, and the same for points between hooks.

tests/on-native-hosts '.venv/bin/python benchmarks/many_passes.py'
"""

import sys
import tempfile
from pathlib import Path

from harness import Mark, judge, marks_of, per_point
from native import Lab
from native_run import GENTLE, NativeRun, write_hooks, write_suite

FEW, MANY, POINT_SECONDS, MOST_GROWTH = 50, 500, 0.1, 0.15


def passes(lab: Lab, scratch: Path) -> list[Mark]:
    """Each point has a host state of its own, which a role must enter."""
    series = {f"load{load}": {**GENTLE, "state": {"target_cpu_load": load}} for load in range(1, 11)}
    run = NativeRun(lab, write_suite(scratch / "states.yml", POINT_SECONDS, [1], series=series), scratch, "passes")
    return list(marks_of(run.launch(testbed_repeats=MANY // len(series)), []))


def hooks(lab: Lab, scratch: Path) -> list[Mark]:
    suite = write_suite(scratch / "hooked.yml", POINT_SECONDS, range(1000, 1000 + MANY), x="bs")
    run = NativeRun(lab, suite, scratch, "hooks")
    return list(marks_of(run.launch(**write_hooks(scratch, before="true", after="true")), []))


def main(scratch: Path) -> int:
    goals = {}
    with Lab(scratch) as lab:
        lab.add_pair()
        for kind in (passes, hooks):
            marks = kind(lab, scratch)
            first, last = per_point(marks[:FEW]), per_point(marks[-FEW:])
            print(
                f"{kind.__name__}: {first.wall:.2f} s each at first, and {last.wall:.2f} s at last; "
                f"of the control node's CPU {first.control:.2f} s and {last.control:.2f} s",
                flush=True,
            )
            growth = last.control / first.control - 1
            goals[f"{kind.__name__}: the cost grows by {growth:.0%}, of at most {MOST_GROWTH:.0%}"] = (
                growth <= MOST_GROWTH
            )
    return judge(goals)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        sys.exit(main(Path(directory)))
