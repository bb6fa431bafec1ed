"""The plan: a pure function of the suites, the profile and the user's choices."""

from collections.abc import Iterator
from itertools import compress, pairwise
from typing import Any, cast

from ...module_utils.base import digest
from ...module_utils.base.problem import Problem
from ..inputs.choices import fault_in
from ..inputs.data_files import shipped
from ..model.grouping import grouped
from ..model.profiles import Profile, find_profile
from ..model.records import FORMAT, Aim, HostState, Plan, Point, ReportContents, Settings, expected_seconds
from ..model.sampling import USUAL_AIM, USUAL_PRECISION, is_sampled
from ..model.suite import Exhibit, Suite, SuiteSummary
from ..states.base import SwitchedState
from ..states.registry import SWITCHED, is_tunable, switched_in
from ..states.variants import BOOT, POINT, VARIANT, variant_name
from ..tools.registry import needs_of
from .cuts import in_cuts, is_control, with_controls
from .paces import ask_for_operations, limit_of, seconds_of_probes, usual_repeats
from .points import dropped_values, points_of, require_bounded
from .rails import checked_side_by_side, require_present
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


def _reboots(points: list[Point], repeats: dict[str, int]) -> int:
    """A variant is booted for each repeat, and some points are booted for by themselves."""
    booted = [point for point in points if BOOT in point["state"]]
    boots = grouped(booted, lambda one: one["id"] if one["state"][BOOT] == POINT else variant_name(one["state"]))
    return sum(max(repeats[one["id"]] for one in some) for some in boots.values())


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


def make_plan(
    suites: list[Suite], profile: Profile, repeats: int = 1, ids: list[str] | None = None, aim: Aim = USUAL_AIM
) -> Plan:
    require_bounded(suites, profile, repeats=repeats)
    points = in_cuts(_points(suites, profile))
    chosen = with_controls(_selected(points, ids), points)
    # Grouped by variant and host state, so that each is entered once.
    variants = list(dict.fromkeys(variant_name(point["state"]) for point in chosen))
    states = sorted(states_of(chosen), key=lambda state: variants.index(variant_name(state)))
    ordered = sorted(chosen, key=lambda point: states.index(point["state"]))
    if aim["repeats"] and all(len(point.get("paces", [])) < 2 for point in ordered):
        # With their times and their number both fixed, repeats leave nothing to adapt.
        for point in ordered:
            point.pop("paces", None)
    sampled = list(filter(is_sampled, ordered))
    usual = {one["id"]: usual_repeats(one, aim) if is_sampled(one) else repeats for one in ordered}
    most = {one["id"]: limit_of(one, aim) if is_sampled(one) else repeats for one in ordered}
    probes = seconds_of_probes(sampled, aim)
    plan = {
        "format": FORMAT,
        "estimated_seconds": round(probes + sum(usual[one["id"]] * expected_seconds(one) for one in ordered)),
        "most_seconds": round(probes + sum(most[one["id"]] * one["estimated_seconds"] for one in ordered)),
        "reboots": _reboots(ordered, usual),
        "variants": list({variant_name(one): one[VARIANT] for one in states if VARIANT in one}.values()),
        "repeats": repeats,
        "points": ordered,
        **({"sampling": aim} if sampled else {}),
        **({"power_cuts": repeats * cuts} if (cuts := sum(map(is_control, ordered))) else {}),
    }
    whole = describe(cast(Plan, plan | _report_contents(suites, ordered)))
    # Sound rails are checked at the same time. At the worst, each is then checked again alone.
    for first, *others in checked_side_by_side(ordered):
        whole["estimated_seconds"] -= round(repeats * len(others) * first["estimated_seconds"])
        whole["most_seconds"] += round(repeats * first["estimated_seconds"])
    # The rows of a table share one start of their command.
    tables = grouped(
        (one for one in ordered if needs_of(one).table), lambda one: (needs_of(one).table, repr(one["state"]))
    )
    for _, *others in tables.values():
        whole["estimated_seconds"] -= round(sum(usual[one["id"]] * one["estimated_seconds"] for one in others))
        whole["most_seconds"] -= round(sum(most[one["id"]] * one["estimated_seconds"] for one in others))
    return ask_for_operations(whole)


def _repeats(suites: list[Suite], profile: Profile) -> int | None:
    """Returns None if no suite asks for a number."""
    asked = {
        suite["name"]: suite["smoke_repeats"] if profile.abridged and "smoke_repeats" in suite else suite.get("repeats")
        for suite in suites
        if not profile.overrules(suite)
    }
    wanted = {name: int(count or 1) for name, count in asked.items()}
    if len(set(wanted.values())) > 1:
        listing = ", ".join(f"{name} {count}" for name, count in wanted.items())
        raise Problem(f"The suites ask for different numbers of repeats: {listing}.", "Set testbed_repeats.")
    return max(wanted.values()) if any(asked.values()) else None


def plan_for(settings: Settings) -> Plan:
    suites, profile = load_suites(settings["suites"]), find_profile(settings["profile"])
    varied = settings["choices"].get("vary", {})
    varies_a_host = "tuning" in settings or any(
        is_tunable(name) or (name in SWITCHED and SWITCHED[name].temporary) for name in varied
    )
    asked = _repeats(suites, profile) if not settings["repeats"] else None
    repeats = settings["repeats"] or max(asked or 1, REPEATS_FOR_A_VERDICT if varies_a_host else 1)
    chosen = [
        with_variants(suite, settings["variants"], settings["may_reboot"])
        for suite in select(suites, settings, profile)
    ]
    aim: Aim = {
        "precision": settings["precision"] / 100 if settings["precision"] else USUAL_PRECISION,
        "is_precision_given": bool(settings["precision"]),
        "margin": settings["margin"] / 100,
        "repeats": repeats if settings["repeats"] or asked else None,
        "budget": settings["budget"],
    }
    plan = make_plan(chosen, profile, repeats, settings["points"], aim)
    require_present(plan["points"], settings.get("rails", 1))
    return plan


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
