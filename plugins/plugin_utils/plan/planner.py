"""The plan: a pure function of the suites, the profile and the user's choices."""

from collections.abc import Iterator
from itertools import compress, pairwise
from typing import Any, cast

from ...module_utils.base import digest
from ...module_utils.base.problem import Problem
from ..inputs.choices import fault_in
from ..inputs.data_files import shipped
from ..model.profiles import Profile, find_profile
from ..model.records import FORMAT, HostState, Plan, Point, ReportContents, Settings
from ..model.suite import Exhibit, Suite, SuiteSummary
from ..states.base import SwitchedState
from ..states.registry import SWITCHED, switched_in
from ..states.variants import BOOT, POINT, VARIANT, variant_name
from .points import dropped_values, expected_seconds, points_of, require_bounded
from .selection import select, with_variants
from .suites import load_suites, normal_x, sweeps_of
from .traits import describe

# A B B A, twice.
REPEATS_FOR_A_VERDICT = 4


def _selected(points: dict[str, Point], ids: list[str] | None) -> list[Point]:
    if ids is None:
        return list(points.values())
    if not ids:
        raise Problem("testbed_points selects no point.", "Name some, or leave it out to measure all.")
    if strays := [one for one in ids if one not in points]:
        raise Problem(
            f"testbed_points has {strays[0]!r}, which these suites do not plan with this profile.",
            "Use the testbed_suites and testbed_profile that it came from; plan.yml lists the ids.",
        )
    wanted, procedures = set(ids), set()
    for point in reversed(points.values()):
        # A point of a procedure needs those before it.
        if "chain" in point and (point["id"] in wanted or point["chain"]["id"] in procedures):
            procedures.add(point["chain"]["id"])
            wanted.add(point["id"])
    return [point for point in points.values() if point["id"] in wanted]


def _report_contents(suites: list[Suite], points: list[Point]) -> ReportContents:
    planned = {(use["suite"], use["series"], use["sweep"]) for point in points for use in point["uses"]}
    summaries = [{key: value for key, value in one.items() if key in SuiteSummary.__annotations__} for one in suites]

    def with_points(suite: Suite, exhibits: list[Exhibit]) -> Iterator[Exhibit]:
        for place, one in enumerate(exhibits, start=1):
            if any((suite["name"], line["series"], one["sweep"]) in planned for line in one["lines"]):
                yield {**one, "suite": suite["name"], "number": one.get("number", place)}

    return {
        "suites": cast(list[SuiteSummary], summaries),
        "orders": {
            suite["name"]: {
                name: [normal_x(one["x"], x) for x in one["values"]] for name, one in suite["sweeps"].items()
            }
            for suite in suites
        },
        "colors": {name: one["color"] for suite in suites for name, one in suite["series"].items() if "color" in one},
        "figures": [one for suite in suites for one in with_points(suite, suite.get("figures", []))],
        "tables": [one for suite in suites for one in with_points(suite, suite.get("tables", []))],
    }


def _reboots(points: list[Point]) -> int:
    """Counts the reboots of one repeat."""
    states = [point["state"] for point in points if BOOT in point["state"]]
    passes = {variant_name(state) for state in states if state[BOOT] != POINT}
    return len(passes) + sum(state[BOOT] == POINT for state in states)


def _points(suites: list[Suite], profile: Profile) -> dict[str, Point]:
    """Returns each point once, by its id, with all the places that ask for it."""
    points: dict[str, Point] = {}
    for suite in suites:
        for name, series in suite["series"].items():
            with fault_in(f"Suite {suite['name']}, series {name}"):
                for sweep in sweeps_of(suite, series):
                    for point, use in points_of(suite, name, sweep, profile.of_suite(suite)):
                        uses = points.setdefault(point["id"], point)["uses"]
                        if use not in uses:
                            uses.append(use)
    return points


def make_plan(suites: list[Suite], profile: Profile, repeats: int = 1, ids: list[str] | None = None) -> Plan:
    require_bounded(suites, profile, repeats=repeats)
    chosen = _selected(_points(suites, profile), ids)
    # Grouped by variant and host state, so that each is entered once.
    variants = list(dict.fromkeys(variant_name(point["state"]) for point in chosen))
    states = sorted(states_of(chosen), key=lambda state: variants.index(variant_name(state)))
    ordered = sorted(chosen, key=lambda point: states.index(point["state"]))
    plan = {
        "format": FORMAT,
        "estimated_seconds": round(repeats * sum(map(expected_seconds, ordered))),
        "most_seconds": round(repeats * sum(point["estimated_seconds"] for point in ordered)),
        "reboots": repeats * _reboots(ordered),
        "variants": list({variant_name(one): one[VARIANT] for one in states if VARIANT in one}.values()),
        "repeats": repeats,
        "points": ordered,
    }
    return describe(cast(Plan, plan | _report_contents(suites, ordered)))


def _repeats(suites: list[Suite], profile: Profile) -> int:
    wanted = {suite["name"]: int(suite.get("repeats", 1)) for suite in suites}
    if profile.abridged:
        wanted |= {suite["name"]: suite["smoke_repeats"] for suite in suites if "smoke_repeats" in suite}
    if len(set(wanted.values())) > 1:
        listing = ", ".join(f"{name} {count}" for name, count in wanted.items())
        raise Problem(f"The suites ask for different numbers of repeats: {listing}.", "Set testbed_repeats.")
    return max(wanted.values())


def plan_for(settings: Settings, time_share: float | None = None) -> Plan:
    suites, profile = load_suites(settings["suites"]), find_profile(settings["profile"])
    profile = profile.shortened(time_share) if time_share else profile
    varies_a_host = any(name in SWITCHED and SWITCHED[name].temporary for name in settings["choices"].get("vary", {}))
    repeats = settings["repeats"] or max(_repeats(suites, profile), REPEATS_FOR_A_VERDICT if varies_a_host else 1)
    chosen = [
        with_variants(suite, settings["variants"], settings["may_reboot"])
        for suite in select(suites, settings, profile)
    ]
    return make_plan(chosen, profile, repeats, settings["points"])


def left_out_by_profile(settings: Settings) -> list[str]:
    """Lists the values that the profile drops from the user's own suites. The manual covers the shipped ones."""
    suites, profile = load_suites(settings["suites"]), find_profile(settings["profile"])
    is_own = [name not in shipped("suites") for name in settings["suites"]]
    if not (profile.abridged and any(is_own)):
        return []
    own = compress(select(suites, settings, profile), is_own)
    return [text for suite in own for text in dropped_values(suite, profile)]


def states_of(points: list[Point]) -> list[HostState]:
    """Most points share their state, so only the first of each spelling is hashed."""
    spellings = {repr(point["state"]): point["state"] for point in points}
    return list({digest.of_data(state): state for state in spellings.values()}.values())


def count_switches(kind: SwitchedState, found: Any, states: list[HostState]) -> int:
    """Returns how often a state changes on the way through these host states, and back to how it was found."""
    wanted = [value for state in states if (value := state.get(kind.name)) != kind.default]
    return sum(before != after for before, after in pairwise([found, *wanted, found]))


def state_reboots(points: list[Point]) -> dict[SwitchedState, int]:
    """Returns the reboots that each state would take on a host that is as it came, and switches it with a reboot."""
    counts = {}
    for kind in switched_in(points):
        if kind.factory_value is not None:
            states = sorted(states_of(points), key=lambda state: state.get(kind.name) != kind.factory_value)
            counts[kind] = count_switches(kind, kind.factory_value, states)
    return counts
