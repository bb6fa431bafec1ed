"""Fits a plan into testbed_budget, by giving all points the same share of their ramps and runs."""

import bisect
import math

from ...module_utils.base.problem import Problem
from ..model.profiles import Profile, find_profile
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


def _timings(settings: Settings, share: float = 1) -> list[Profile]:
    profile = find_profile(settings["profile"]).shortened(share)
    return [profile.of_suite(suite) for suite in load_suites(settings["suites"])]


def fitted(settings: Settings, budget: float, turns: int) -> Plan:
    """Returns the plan with the longest whole runtimes that fit."""
    runtimes = [
        seconds for one in _timings(settings) for seconds in (one.runtime_seconds, one.short_seconds) if seconds
    ]
    longest, least = max(runtimes), min(LEAST_RUNTIME / min(runtimes), 1)
    shares = [seconds / longest for seconds in range(math.ceil(least * longest), math.ceil(longest))] + [1.0]

    def needed(share: float) -> float:
        # The ids depend on the times, so testbed_points can only name points of a plan that has been fitted.
        return seconds_needed(plan_for({**settings, "points": None}, share), turns)

    fitting = shares[: bisect.bisect(shares, budget, key=needed)]
    if not fitting:
        raise Problem(
            f"testbed_budget is too short: with the shortest runs that are sound, this plan takes "
            f"{math.ceil(needed(shares[0]) / 60)} min.",
            "Give it that time, or choose fewer series, values or repeats.",
        )
    return {**plan_for(settings, fitting[-1]), "time_share": fitting[-1]}


def choice_in_words(settings: Settings, plan: Plan) -> str:
    if plan["time_share"] == 1:
        return "The plan fits testbed_budget with its whole times."
    timings = _timings(settings, plan["time_share"])
    each = (f"{one.ramp_seconds:g} s of ramp and {one.runtime_seconds:g} s of measuring" for one in timings)
    times = " or ".join(dict.fromkeys(each))
    return f"To fit testbed_budget, points get {plan['time_share']:.0%} of their time: {times}."
