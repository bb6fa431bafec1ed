"""Whether a plan fits into testbed_budget. What is left over is spent as the run goes, by run/rounds.py."""

import math

from ...module_utils.base.problem import Problem
from ..model.records import Plan
from ..model.sampling import is_sampled
from .planner import states_of

# For checking provisioned hosts and writing the report, and for each change of the hosts' state.
ONCE_SECONDS, PER_STAGE_SECONDS = 60, 5


def least_seconds(plan: Plan, turns: int) -> float:
    """Each sampled point once, and all other points as they are planned."""
    sampled = [point for point in plan["points"] if is_sampled(point)]
    fixed = [point for point in plan["points"] if not is_sampled(point)]
    seconds = (
        repeats * (sum(one["estimated_seconds"] for one in points) + PER_STAGE_SECONDS * len(states_of(points)))
        for points, repeats in ((sampled, 1), (fixed, plan["repeats"]))
    )
    return ONCE_SECONDS + turns * sum(seconds)


def require_fit(plan: Plan, budget: float, turns: int, profile: str) -> None:
    if (least := least_seconds(plan, turns)) > budget:
        other = ", or the profile adaptive, whose repeats are short" if profile == "full" else ""
        raise Problem(
            f"testbed_budget is too short: this plan takes at least {math.ceil(least / 60)} min.",
            f"Give it that time, or choose fewer series, values or repeats{other}.",
        )
