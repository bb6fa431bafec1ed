"""Turns a suite's series into points."""

from collections.abc import Iterator
from typing import Any

from ..module_utils import digest
from . import schema
from .profiles import Profile
from .suites import DDIO, Suite, ddio_state, sweeps_of
from .tool import Parameters, find_tool

# Starting both ends and fetching their output.
OVERHEAD_SECONDS = 3
Point = dict[str, Any]
Use = dict[str, Any]


def make_point(tool: str, parameters: Parameters, state: dict[str, str]) -> Point:
    """What is the same measurement gets the same id, whichever suite asks for it."""
    essence = {"tool": tool, "parameters": parameters, "state": state}
    seconds = round(find_tool(tool).seconds(parameters) + OVERHEAD_SECONDS, 1)
    return {"id": digest.of_data(essence), **essence, "estimated_seconds": seconds, "uses": []}


def parameter_sets(suite: Suite, series: dict[str, Any], name: str, profile: Profile) -> list[Parameters]:
    """As the suite gives them for a sweep, one for each x."""
    sweep = suite["sweeps"][name]
    table = series.get("table", {}).get(name) or {value: {} for value in sweep["values"]}
    values = list(table)
    if profile.abridged:
        chosen = [value for value in sweep.get("smoke", []) if value in table]
        values = chosen if chosen and chosen == sweep["smoke"] else values[:2]
    common = {**sweep.get("parameters", {}), **series.get("parameters", {})}
    return [{**common, **table[value], sweep["x"]: value} for value in values]


def resolve(series: dict[str, Any], given: Parameters, profile: Profile) -> tuple[Parameters, dict[str, str]]:
    """The parameters and the state. DDIO is on as servers ship, and is left alone for a load that is not RDMA."""
    tool, own = find_tool(series["tool"]), {name: value for name, value in given.items() if name != DDIO}
    schema.validate(own, tool.schema)
    wanted = given.get(DDIO, series.get("state", {}).get(DDIO))
    state = ddio_state(wanted) if wanted is not None else "unchanged" if tool.transport else "on"
    return tool.resolve(own, profile), {DDIO: state}


def points_of(suite: Suite, name: str, profile: Profile) -> Iterator[tuple[Point, Use]]:
    series = suite["series"][name]
    for sweep in sweeps_of(suite, series):
        x_name = suite["sweeps"][sweep]["x"]
        for given in parameter_sets(suite, series, sweep, profile):
            parameters, state = resolve(series, given, profile)
            x = {**given, **parameters, **state}[x_name]
            use = {"suite": suite["name"], "series": name, "sweep": sweep, "x_name": x_name, "x": x}
            yield make_point(series["tool"], parameters, state), use
