"""The plan: a pure function of the suites and the profile."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from ..module_utils import digest
from ..module_utils.problem import Problem
from . import schema
from .profiles import Profile, find_profile
from .suites import Suite, load_suites, sweeps_of
from .tool import Needs, find_tool

FORMAT = 1
# Starting both ends and fetching their output.
OVERHEAD_SECONDS = 3
SHOWN = ("name", "title", "reference", "headlines")
Point = dict[str, Any]
Plan = dict[str, Any]


def _state(series: dict[str, Any]) -> dict[str, str]:
    # YAML reads a bare on or off as a boolean. On is how servers ship.
    return {"ddio": "off" if series.get("state", {}).get("ddio") in (False, "off") else "on"}


def _parameter_sets(sweep: dict[str, Any], series: dict[str, Any], name: str, profile: Profile) -> list[dict[str, Any]]:
    table = series.get("table", {}).get(name) or {value: {} for value in sweep["values"]}
    values = list(table)
    if profile.abridged:
        chosen = [value for value in sweep.get("smoke", []) if value in table]
        values = chosen if chosen and chosen == sweep["smoke"] else values[:2]
    common = {**sweep.get("parameters", {}), **series.get("parameters", {})}
    return [{**common, **table[value], sweep["x"]: value} for value in values]


def _series_points(suite: Suite, name: str, profile: Profile) -> Iterator[tuple[Point, dict[str, Any]]]:
    series = suite["series"][name]
    tool = find_tool(series["tool"])
    for sweep_name in sweeps_of(suite, series):
        sweep = suite["sweeps"][sweep_name]
        for given in _parameter_sets(sweep, series, sweep_name, profile):
            schema.validate(given, tool.schema)
            parameters = tool.resolve(given, profile)
            x = parameters.get(sweep["x"], given[sweep["x"]])
            use = {"suite": suite["name"], "series": name, "sweep": sweep_name, "x_name": sweep["x"], "x": x}
            yield make_point(series["tool"], parameters, _state(series)), use


def make_point(tool: str, parameters: dict[str, Any], state: dict[str, str]) -> Point:
    """What is the same measurement gets the same id, whichever suite asks for it."""
    essence = {"tool": tool, "parameters": parameters, "state": state}
    seconds = round(find_tool(tool).seconds(parameters) + OVERHEAD_SECONDS, 1)
    return {"id": digest.of_data(essence), **essence, "estimated_seconds": seconds, "uses": []}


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
    wanted = set(ids)
    return [point for point in points.values() if point["id"] in wanted]


def _shown(suites: list[Suite], points: list[Point]) -> dict[str, Any]:
    """What the report is to show. It reads no suite file, since those may have changed by then."""
    planned = {(use["suite"], use["series"], use["sweep"]) for point in points for use in point["uses"]}
    return {
        "suites": [{key: suite[key] for key in SHOWN if key in suite} for suite in suites],
        "orders": {one["name"]: {name: sweep["values"] for name, sweep in one["sweeps"].items()} for one in suites},
        "colors": {name: one["color"] for suite in suites for name, one in suite["series"].items() if "color" in one},
        "figures": [
            {"suite": suite["name"], "number": place, **figure}
            for suite in suites
            for place, figure in enumerate(suite.get("figures", []), start=1)
            if any((suite["name"], line["series"], figure["sweep"]) in planned for line in figure["lines"])
        ],
    }


def make_plan(suites: list[Suite], profile: Profile, repeats: int = 1, ids: list[str] | None = None) -> Plan:
    points: dict[str, Point] = {}
    for suite in suites:
        for name in suite["series"]:
            try:
                for point, use in _series_points(suite, name, profile):
                    uses = points.setdefault(point["id"], point)["uses"]
                    if use not in uses:
                        uses.append(use)
            except Problem as problem:
                raise Problem(f"Suite {suite['name']}, series {name}: {problem.cause}", problem.remedy) from problem
    # Grouped by host state, so that each state is entered once.
    chosen = _selected(points, ids)
    states = states_of(chosen)
    ordered = sorted(chosen, key=lambda point: states.index(point["state"]))
    return {
        "format": FORMAT,
        "estimated_seconds": round(repeats * sum(point["estimated_seconds"] for point in ordered)),
        "ddio_reboots": switches("on", in_order(states, first="on")),
        "repeats": repeats,
        "points": ordered,
        **_shown(suites, ordered),
    }


def plan_for(settings: dict[str, Any]) -> Plan:
    suites, profile = load_suites(settings["suites"]), find_profile(settings["profile"])
    return make_plan(suites, profile, settings["repeats"], settings["points"])


def states_of(points: list[Point]) -> list[dict[str, str]]:
    return list({digest.of_data(point["state"]): point["state"] for point in points}.values())


def in_order(states: list[dict[str, str]], first: str) -> list[dict[str, str]]:
    return sorted(states, key=lambda state: state["ddio"] != first)


def switches(found: str, states: list[dict[str, str]]) -> int:
    """How often DDIO changes on the way through the states, and back to how it was found."""
    return sum(a != b for a, b in pairwise([found, *(state["ddio"] for state in states), found]))


def target_needs(plan: Plan) -> Needs:
    needs = [find_tool(point["tool"]).needs(point["parameters"]) for point in plan["points"]]
    return Needs(max(need.dram_bytes for need in needs), max(need.pmem_bytes for need in needs))
