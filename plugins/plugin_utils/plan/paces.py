"""Which points the profile adaptive samples, how long their repeats are, and how much time that will take."""

from collections.abc import Iterator

from ..model.grouping import grouped
from ..model.metrics import samples_needed
from ..model.profiles import Profile
from ..model.records import INITIATORS, Aim, HostState, Pace, Parameters, Plan, Point
from ..model.sampling import USUAL_PROBES, USUAL_REPEATS, is_sampled, most_repeats, pace_at, series_of
from ..states.base import FixtureState
from ..states.registry import STATES
from ..states.variants import BOOT
from ..tools.interface import Needs, Tool
from ..tools.registry import needs_for

# Starting both ends and fetching their output, in a run of many repeats.
OVERHEAD_SECONDS = 1.5


def can_sample(needs: Needs, state: HostState) -> bool:
    """Drives and the page cache settle over minutes or hours, and the link check is judged by its own time."""
    keeps_time = any(isinstance(kind, FixtureState) and kind.settles_slowly for kind in map(STATES.get, state))
    return not (keeps_time or needs.overwrites or needs.fresh_boot or needs.checks_links)


def paces_of(
    tool: Tool, loads: list[tuple[Profile, Parameters]], named_for: list[str]
) -> tuple[Parameters, list[Pace]]:
    """Takes the parameters under each pace of the profile. Returns those of the first that is of use, and the paces.

    No pace may change a parameter that the point is named for. Several initiators need seconds to overlap.
    """
    whole = loads[-1][1]
    fit = [one for one in loads if all(one[1].get(name) == whole.get(name) for name in named_for)]
    fit = fit[1:] if INITIATORS in whole and len(fit) == len(loads) > 1 else fit
    kept = [same[0] for same in grouped(fit, lambda one: repr(one[1])).values()]
    first = kept[0][1]
    return first, [
        {
            "ramp": profile.ramp_seconds,
            "runtime": profile.runtime_seconds,
            "seconds": round(needs_for(tool, parameters).seconds + OVERHEAD_SECONDS, 1),
            "parameters": {name: value for name, value in parameters.items() if value != first.get(name)},
        }
        for profile, parameters in kept
    ]


def _shown(plan: Plan) -> Iterator[tuple[tuple[str, str, str], str]]:
    """Yields each metric that the report shows, with the suite, the series and the sweep that it is of."""
    for exhibit in (*plan["figures"], *plan["tables"]):
        for line in exhibit["lines"]:
            yield (exhibit["suite"], line["series"], exhibit["sweep"]), exhibit.get("metric", "")
    for suite in plan["suites"]:
        for headline in suite.get("headlines", []):
            yield (suite["name"], headline["series"], headline["sweep"]), headline["metric"]


def ask_for_operations(plan: Plan) -> Plan:
    """Notes in each sampled point how many operations the percentiles need that are shown of it. Returns the plan."""
    shown = grouped(_shown(plan), lambda one: one[0])
    for point in filter(is_sampled, plan["points"]):
        own = (one for use in point["uses"] for one in shown.get((use["suite"], use["series"], use["sweep"]), []))
        if operations := {samples_needed(metric) for _, metric in own} - {0}:
            point["operations"] = sorted(operations)
    return plan


def limit_of(point: Point, aim: Aim) -> int:
    return most_repeats(aim, point["estimated_seconds"], BOOT in point["state"])


def usual_repeats(point: Point, aim: Aim) -> int:
    return aim["repeats"] or min(USUAL_REPEATS, limit_of(point, aim))


def seconds_of_probes(points: list[Point], aim: Aim) -> float:
    """What the probes of these sampled points add to their time. Each takes the place of a repeat."""
    longer = (
        [
            pace_at(one, 1)["seconds"] - one["estimated_seconds"]
            for one in series
            for _ in range(usual_repeats(one, aim) // 2)
        ]
        for series in grouped(points, series_of).values()
    )
    return sum(sum(some[:USUAL_PROBES]) for some in longer)
