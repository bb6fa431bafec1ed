"""Whether the last 50 of 500 passes cost as much as the first 50, and the same for points between hooks.

tests/on-native-hosts '.venv/bin/python benchmarks/many_passes.py [passes] [hooks]'

The cost is the control node's CPU time. Even that rises while other work shares the cores and their caches, so it is
divided by the CPU time of a fixed job that runs after each point. It counts as flat if it grows by at most 10%.
"""

import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from statistics import fmean

from harness import Mark, judge, marks_of, per_point
from native import Lab
from native_run import GENTLE, NativeRun, write_hooks, write_suite

FEW, MANY, LOADS, POINT_SECONDS, MOST_GROWTH = 50, 500, 10, 0.1, 0.1


def passes(lab: Lab, scratch: Path) -> Iterator[Mark]:
    """Each pass has one point, and a role must switch the target's CPU load for it."""
    series = {f"load{load}": {**GENTLE, "state": {"target_cpu_load": load}} for load in range(1, LOADS + 1)}
    run = NativeRun(lab, write_suite(scratch / "states.yml", POINT_SECONDS, [1], series=series), scratch, "passes")
    marks = marks_of(run.launch(testbed_repeats=MANY // (LOADS - 1) + 1), [])
    # A repeat begins in the state in which the last one ended, so that one pass has two points.
    return (mark for number, mark in enumerate(marks) if number % LOADS or not number)


def hooks(lab: Lab, scratch: Path) -> Iterator[Mark]:
    suite = write_suite(scratch / "hooked.yml", POINT_SECONDS, range(1000, 1001 + MANY), x="bs")
    run = NativeRun(lab, suite, scratch, "hooks")
    return marks_of(run.launch(**write_hooks(scratch, before="true", after="true")), [])


def fixed_job() -> float:
    """Returns the CPU seconds in which Python starts. Like Ansible's workers, it mostly maps pages and imports."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, "-I", "-c", "import json"], check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def growth_of(name: str, marks: Iterator[Mark]) -> float:
    """Prints the cost of each stretch as it ends, and returns by how much the last one's exceeds the first one's."""
    costs, start = [], next(marks)
    for end in range(FEW, MANY + 1, FEW):
        own, jobs = zip(*((mark, fixed_job()) for mark in islice(marks, FEW)), strict=True)
        each, start = per_point([start, *own]), own[-1]
        costs.append(each.control / fmean(jobs))
        print(
            f"{name} up to {end}: {each.wall:.2f} s each, with {each.control:.3f} s of the control node's CPU, "
            f"or {costs[-1]:.1f} fixed jobs",
            flush=True,
        )
    # The playbook must end well too.
    list(marks)
    return costs[-1] / costs[0] - 1


def main(scratch: Path, names: list[str]) -> int:
    kinds = {"passes": passes, "hooks": hooks}
    with Lab(scratch) as lab:
        lab.add_pair()
        found = {name: growth_of(name, kinds[name](lab, scratch)) for name in names or kinds}
    return judge(
        {
            f"{name}: the cost grows by {growth:.0%}, of at most {MOST_GROWTH:.0%}": growth <= MOST_GROWTH
            for name, growth in found.items()
        }
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        sys.exit(main(Path(directory), sys.argv[1:]))
