"""The plan: a pure function of the suites and the profile."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from ..module_utils import digest
from ..module_utils.problem import Problem
from . import schema
from .profiles import Profile
from .suites import Suite, sweeps_of
from .tool import Needs, find_tool

FORMAT = 1
# Starting both ends and fetching their output.
OVERHEAD_SECONDS = 3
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


def make_plan(suites: list[Suite], profile: Profile) -> Plan:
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
    states = states_of(list(points.values()))
    ordered = sorted(points.values(), key=lambda point: states.index(point["state"]))
    return {
        "format": FORMAT,
        "estimated_seconds": round(sum(point["estimated_seconds"] for point in ordered)),
        "ddio_reboots": switches("on", in_order(states, first="on")),
        "points": ordered,
        "figures": [{"suite": suite["name"], **figure} for suite in suites for figure in suite.get("figures", [])],
    }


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
