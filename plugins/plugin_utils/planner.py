"""The plan: a pure function of the suites, the profile and the user's choices."""

from itertools import pairwise
from typing import Any

from ..module_utils import digest
from ..module_utils.problem import Problem
from .profiles import Profile, find_profile
from .selection import select, with_variants
from .series import Point, State, dropped_values, expected_seconds, points_of, require_bounded
from .suites import Suite, is_shipped, load_suites, normal_x
from .variants import BOOT, POINT, VARIANT, name_in

FORMAT = 1
SHOWN = ("name", "title", "reference", "headlines")
Plan = dict[str, Any]


def _selected(points: dict[str, Point], ids: list[str] | None) -> list[Point]:
    if ids is None:
        return list(points.values())
    if not ids:
        raise Problem("testbed_points selects no point.", "Name some, or leave it out to measure all.")
    strays = [one for one in ids if one not in points]
    if strays:
        raise Problem(
            f"testbed_points has {strays[0]!r}, which these suites do not plan with this profile.",
            "Use the testbed_suites and testbed_profile that it came from; plan.yml lists the ids.",
        )
    wanted, chains = set(ids), set()
    for point in reversed(points.values()):
        # A point of a chain needs those before it.
        if "chain" in point and (point["id"] in wanted or point["chain"]["id"] in chains):
            chains.add(point["chain"]["id"])
            wanted.add(point["id"])
    return [point for point in points.values() if point["id"] in wanted]


def _shown(suites: list[Suite], points: list[Point]) -> dict[str, Any]:
    """What the report is to show. It reads no suite file, since those may have changed by then."""
    planned = {(use["suite"], use["series"], use["sweep"]) for point in points for use in point["uses"]}
    return {
        "suites": [{key: suite[key] for key in SHOWN if key in suite} for suite in suites],
        "orders": {
            suite["name"]: {
                name: [normal_x(one["x"], x) for x in one["values"]] for name, one in suite["sweeps"].items()
            }
            for suite in suites
        },
        "colors": {name: one["color"] for suite in suites for name, one in suite["series"].items() if "color" in one},
        **{
            kind: [
                {"suite": suite["name"], "number": place, **one}
                for suite in suites
                for place, one in enumerate(suite.get(kind, []), start=1)
                if any((suite["name"], line["series"], one["sweep"]) in planned for line in one["lines"])
            ]
            for kind in ("figures", "tables")
        },
    }


def _reboots(points: list[Point]) -> int:
    """In each repeat."""
    states = [point["state"] for point in points if BOOT in point["state"]]
    passes = {name_in(state) for state in states if state[BOOT] != POINT}
    return len(passes) + sum(state[BOOT] == POINT for state in states)


def make_plan(suites: list[Suite], profile: Profile, repeats: int = 1, ids: list[str] | None = None) -> Plan:
    require_bounded(suites, profile, repeats=repeats)
    points: dict[str, Point] = {}
    for suite in suites:
        for name in suite["series"]:
            try:
                for point, use in points_of(suite, name, profile.timed(suite.get("timing"))):
                    uses = points.setdefault(point["id"], point)["uses"]
                    if use not in uses:
                        uses.append(use)
            except Problem as problem:
                raise Problem(f"Suite {suite['name']}, series {name}: {problem.cause}", problem.remedy) from problem
    # Grouped by variant and host state, so that each is entered once.
    chosen = _selected(points, ids)
    variants = list(dict.fromkeys(name_in(point["state"]) for point in chosen))
    states = sorted(states_of(chosen), key=lambda state: variants.index(name_in(state)))
    ordered = sorted(chosen, key=lambda point: states.index(point["state"]))
    return {
        "format": FORMAT,
        "estimated_seconds": round(repeats * sum(map(expected_seconds, ordered))),
        "most_seconds": round(repeats * sum(point["estimated_seconds"] for point in ordered)),
        "ddio_reboots": switches("on", in_order(states, first="on")),
        "reboots": repeats * _reboots(ordered),
        "variants": list({name_in(one): one[VARIANT] for one in states if VARIANT in one}.values()),
        "repeats": repeats,
        "points": ordered,
        **_shown(suites, ordered),
    }


def _repeats(suites: list[Suite], profile: Profile) -> int:
    wanted = {suite["name"]: int(suite.get("repeats", 1)) for suite in suites}
    if profile.abridged:
        wanted |= {suite["name"]: suite["smoke_repeats"] for suite in suites if "smoke_repeats" in suite}
    if len(set(wanted.values())) > 1:
        listing = ", ".join(f"{name} {count}" for name, count in wanted.items())
        raise Problem(f"The suites ask for different numbers of repeats: {listing}.", "Set testbed_repeats.")
    return max(wanted.values())


def plan_for(settings: dict[str, Any]) -> Plan:
    suites, profile = load_suites(settings["suites"]), find_profile(settings["profile"])
    repeats = settings["repeats"] or _repeats(suites, profile)
    chosen = select(suites, settings["choices"], list(dict.fromkeys(settings["device_names"])), profile)
    chosen = [with_variants(suite, settings["variants"], settings["may_reboot"]) for suite in chosen]
    return make_plan(chosen, profile, repeats, settings["points"])


def left_out_by_profile(settings: dict[str, Any]) -> list[str]:
    """Of the user's own suites. The manual says what the profiles make of the shipped ones."""
    suites, profile = load_suites(settings["suites"]), find_profile(settings["profile"])
    if not profile.abridged or all(map(is_shipped, settings["suites"])):
        return []
    chosen = select(suites, settings["choices"], list(dict.fromkeys(settings["device_names"])), profile)
    own = [suite for suite, name in zip(chosen, settings["suites"], strict=True) if not is_shipped(name)]
    return [text for suite in own for text in dropped_values(suite, profile)]


def states_of(points: list[Point]) -> list[State]:
    return list({digest.of_data(point["state"]): point["state"] for point in points}.values())


def in_order(states: list[State], first: str) -> list[State]:
    return sorted(states, key=lambda state: state["ddio"] != first)


def switches(found: str, states: list[State]) -> int:
    """How often DDIO changes on the way through the states, and back to how it was found."""
    wanted = [state["ddio"] for state in states if state["ddio"] != "unchanged"]
    return sum(a != b for a, b in pairwise([found, *wanted, found]))
