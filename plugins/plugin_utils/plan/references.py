"""Finds the points that measure a point's ceilings: its round trip without load, and its medium without the link.

Where the plan has none, a short one is made. It stays outside the plan, and so changes no id, count or figure.
"""

from collections.abc import Iterator

from ..model.bounds import MEDIUM, ROUND_TRIP, has_one_in_flight
from ..model.phases import IN_ORDER, OFFERED, PEAK
from ..model.rails import ALL
from ..model.records import RAIL, HostState, Parameters, Point
from ..states.registry import default_state
from ..states.variants import BOOT, VARIANT
from ..tools.registry import needs_for, needs_of, tool_named
from .points import make_point

# These differ between two measurements of the same load.
INCIDENTAL = ("ramp", "runtime", "size", "prewrite")
# More would take longer than a user can be expected to wait for a run's first number.
MOST_REFERENCES = 40
Load = tuple[str, Parameters, HostState]


def _key(tool: str, parameters: Parameters, state: HostState) -> str:
    load = sorted((name, value) for name, value in parameters.items() if name not in INCIDENTAL)
    return repr((tool, load, sorted(state.items())))


def _wanted(point: Point) -> Iterator[tuple[str, Load]]:
    tool, parameters, state = tool_named(point["tool"]), point["parameters"], point["state"]
    if "chain" in point and "threads" not in parameters:
        return
    if unloaded := tool.unloaded(parameters):
        yield ROUND_TRIP, (point["tool"], unloaded | {RAIL: 1} if unloaded.get(RAIL) == ALL else unloaded, state)
    if local := tool.on_the_medium(parameters):
        own = needs_for(tool_named(local[0]), local[1]).state
        yield MEDIUM, (*local, default_state() | own | {name: state[name] for name in state.keys() & {VARIANT}})


def _in_the_plan(points: list[Point]) -> dict[str, Point]:
    found = {_key(one["tool"], one["parameters"], one["state"]): one for one in reversed(points)}
    # Half of a ping-pong is another operation.
    alone = (one for one in points if has_one_in_flight(one["parameters"]) and not needs_of(one).other_names)
    return found | {_key(*load): one for one in alone for kind, load in _wanted(one) if kind == ROUND_TRIP}


def references_of(points: list[Point]) -> tuple[dict[str, dict[str, str]], list[Point]]:
    """Returns the ids of each point's references by their kind, and those references that the plan lacks."""
    known, ids, added = _in_the_plan(points), dict[str, dict[str, str]](), list[Point]()
    # A write in between would disturb what a procedure has done to its device.
    has_procedures = any(one["chain"]["phase"] not in (PEAK, OFFERED, IN_ORDER) for one in points if "chain" in one)
    for point in points:
        may_add = not (point["state"].keys() & {VARIANT, BOOT} or (has_procedures and needs_of(point).overwrites))
        for kind, load in _wanted(point):
            key = _key(*load)
            if key not in known and may_add and len(added) < MOST_REFERENCES:
                known[key] = make_point(*load)
                known[key]["uses"].append({**point["uses"][0], "sweep": kind})
                added.append(known[key])
            if key in known:
                ids.setdefault(point["id"], {})[kind] = known[key]["id"]
    return ids, added
