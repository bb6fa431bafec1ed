"""A replay: what follows from its steps, and what the engine `streams` has counted in each."""

import functools
import re

from ....module_utils.base.problem import Problem
from ...model.records import Parameters, ReplaySteps
from . import workloads

SMOKE_STEP_MILLISECONDS = 1000


@functools.cache
def parameters_of(name: str, most_steps: int | None, is_abridged: bool) -> Parameters:
    """Returns the parameters that follow from the steps. A plan asks for them many times."""
    streams, steps = workloads.load_steps(name)
    steps = steps[:most_steps]
    if is_abridged and name in workloads.SYNTHETIC:
        steps = [one._replace(milliseconds=SMOKE_STEP_MILLISECONDS) for one in steps]
    totals = [sum(one.shares[n] / sum(one.shares) for one in steps) for n in range(len(streams))]
    return {
        "steps": name,
        "workload": name,
        "streams": {one.name: round(100 * total / len(steps), 2) for one, total in zip(streams, totals, strict=True)},
        "schedule": str(workloads.Schedule(streams, steps)),
        "deepest": max(step.depth for step in steps),
        "ramp": 0,
        "prewrite": 0,
        "runtime": sum(step.milliseconds for step in steps) / 1000,
    }


def steps_of(parameters: Parameters, errors: str) -> ReplaySteps | None:
    """Returns None for the output of an engine that did not count them yet."""
    counted = [tuple(map(int, one)) for one in re.findall(r"^step (\d+) (\d+)$", errors, re.MULTILINE)]
    if not counted:
        return None
    lines = parameters["schedule"].splitlines()
    asked = [line.split()[:2] for line in lines[-int(lines[0].split()[1]) :]]
    if len(counted) != len(asked):
        raise Problem(f"fio has counted {len(counted)} of the replay's {len(asked)} steps.")
    return {
        "seconds": [int(milliseconds) / 1000 for milliseconds, _ in asked],
        "depth": [int(depth) * parameters["threads"] for _, depth in asked],
        "completed": [count for count, _ in counted],
        "usec": [nanoseconds // 1000 for _, nanoseconds in counted],
    }
