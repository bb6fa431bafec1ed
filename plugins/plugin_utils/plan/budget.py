"""Fits a plan into testbed_budget, by giving all points the same share of their ramps and runs."""

import math

from ...module_utils.base.problem import Problem
from ..model.profiles import find_profile
from ..model.records import Plan, Settings
from .planner import plan_for, states_of
from .suites import load_suites

# With less, a time line has too few samples to say how sure a mean is.
LEAST_RUNTIME = 5
# For checking provisioned hosts and writing the report, and for each change of the hosts' state.
ONCE_SECONDS, PER_STAGE_SECONDS = 60, 5


def seconds_needed(plan: Plan, turns: int) -> float:
    stages = plan["repeats"] * len(states_of(plan["points"]))
    return ONCE_SECONDS + turns * (plan["most_seconds"] + stages * PER_STAGE_SECONDS)


def _runtimes(settings: Settings) -> list[float]:
    profile = find_profile(settings["profile"])
    timed = [profile.of_suite(suite) for suite in load_suites(settings["suites"])]
    return [seconds for one in timed for seconds in (one.runtime_seconds, one.short_seconds) if seconds]


def fitted(settings: Settings, budget: float, turns: int) -> Plan:
    """Returns the plan with the longest whole runtimes that fit."""
    runtimes = _runtimes(settings)
    longest, least = max(runtimes), min(LEAST_RUNTIME / min(runtimes), 1)
    shares = [seconds / longest for seconds in range(math.ceil(least * longest), math.ceil(longest))] + [1.0]
    # The ids depend on the times, so testbed_points can only name points of a plan that has been fitted.
    whole: Settings = {**settings, "points": None}
    low, high = 0, len(shares) - 1
    needed = seconds_needed(plan_for(whole, shares[low]), turns)
    if needed > budget:
        raise Problem(
            f"testbed_budget is too short: with the shortest runs that are sound, this plan takes "
            f"{math.ceil(needed / 60)} min.",
            "Give it that time, or choose fewer series, values or repeats.",
        )
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (
            (middle, high) if seconds_needed(plan_for(whole, shares[middle]), turns) <= budget else (low, middle - 1)
        )
    return {**plan_for(settings, shares[low]), "time_share": shares[low]}


def choice_in_words(settings: Settings, plan: Plan) -> str:
    if plan["time_share"] == 1:
        return "The plan fits testbed_budget with its whole times."
    profile = find_profile(settings["profile"]).shortened(plan["time_share"])
    timed = (profile.of_suite(suite) for suite in load_suites(settings["suites"]))
    times = " or ".join(
        dict.fromkeys(f"{one.ramp_seconds:g} s of ramp and {one.runtime_seconds:g} s of measuring" for one in timed)
    )
    return f"To fit testbed_budget, points get {plan['time_share']:.0%} of their time: {times}."
