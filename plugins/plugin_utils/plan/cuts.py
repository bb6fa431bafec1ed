"""Plans the power cuts: which points share one, the control of each, and the user's consent.

The points of a cut get one host state, with the fixtures of all. So they make one pass.
"""

from collections.abc import Iterable
from typing import cast

from ...module_utils.base.problem import Problem
from ..hosts.inventory import Hostvars
from ..inputs import variables
from ..model.labels import PAGE_CACHE
from ..model.records import HostState, Point, Settings
from ..states.registry import SWITCHED
from ..states.variants import BOOT, VARIANT
from ..tools.interface import Cut, CutsPower
from ..tools.registry import needs_of, tool_named
from .points import make_point

CONSENT = "testbed_allow_power_cut"


def is_control(point: Point) -> bool:
    """Whether it is the one that every cut has."""
    cut = needs_of(point).cut
    return bool(cut and cut.traits["loses"] == PAGE_CACHE)


def _can_share(one: Point, other: Point) -> bool:
    """A point that asks for no value of a state can do with the one that servers come with."""
    for name, kind in SWITCHED.items():
        values = [point["state"].get(name) for point in (one, other)]
        if values[0] != values[1] and values not in (
            [kind.default, kind.factory_value],
            [kind.factory_value, kind.default],
        ):
            return False
    return not cast(Cut, needs_of(one).cut).claims & cast(Cut, needs_of(other).cut).claims


def _with_control(points: list[Point], number: int) -> list[Point]:
    first = points[0]
    parameters = cast(CutsPower, tool_named(first["tool"])).control(first["parameters"], number)
    control = make_point(first["tool"], parameters, {})
    place = {"series": "control", "base": "control", "sweep": "cuts", "x_name": "cut", "x": number, "varied": {}}
    control["uses"] = [first["uses"][0] | place]  # type: ignore[list-item]
    state: HostState = {}
    for name, value in (item for point in points for item in point["state"].items()):
        if name not in state or (name in SWITCHED and value != SWITCHED[name].default):
            state[name] = value
    state |= needs_of(control).state
    return [make_point(one["tool"], one["parameters"], state) | {"uses": one["uses"]} for one in (*points, control)]


def in_cuts(points: dict[str, Point]) -> dict[str, Point]:
    """Returns other points as they are."""
    cutting = [one for one in points.values() if needs_of(one).cut]
    if not cutting:
        return points
    if len(cutting) < len(points):
        raise Problem("Some of these points cut the power, and some measure speed.", "Make two runs.")
    cuts: list[list[Point]] = []
    for point in cutting:
        if point["state"].keys() & {VARIANT, BOOT} or "chain" in point:
            raise Problem("A point that cuts the power can have no variant, procedure or order.", "Leave that out.")
        shared = next((some for some in cuts if all(_can_share(point, other) for other in some)), None)
        if shared:
            shared.append(point)
        else:
            cuts.append([point])
    return {one["id"]: one for number, some in enumerate(cuts, start=1) for one in _with_control(some, number)}


def with_controls(chosen: list[Point], points: dict[str, Point]) -> list[Point]:
    """Adds the controls that testbed_points has left out."""
    states = [one["state"] for one in chosen if needs_of(one).cut]
    return chosen + [one for one in points.values() if one["state"] in states and is_control(one) and one not in chosen]


def require_consent(settings: Settings, targets: Iterable[str], hostvars: Hostvars) -> None:
    if settings["hooks"]:
        raise Problem("Hooks cannot run around points that share a power cut.", "Leave them out.")
    for target in targets:
        given = hostvars[target].get(CONSENT)
        if isinstance(given, bool) or target not in variables.names(given):
            raise Problem(
                f"This run would cut the power of {target}, and {CONSENT} does not name it. "
                "Whatever else runs there would end at once, and lose what it has not saved.",
                f"To allow that, run with -e {CONSENT}={target}",
            )
