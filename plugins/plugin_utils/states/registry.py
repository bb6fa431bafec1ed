"""All kinds of host state, by name."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, cast

from ...module_utils.base.units import parse_size
from ..model.discovery import definitions
from ..model.records import HostState, Parameters, Point
from ..model.suite import X
from .base import FixtureState, State, SwitchedState
from .tunables import NAME
from .tunables import STATE as TUNABLES

STATES: dict[str, State] = definitions(str(__package__), Path(__file__).parent, "STATE")
SWITCHED = {name: kind for name, kind in STATES.items() if isinstance(kind, SwitchedState)}
# Users name the others by the kernel's own names for them.
NAMED = SWITCHED.keys() - {TUNABLES.name}


def is_tunable(name: object) -> bool:
    return bool(NAME.fullmatch(str(name)))


def state_of(name: str, value: X) -> tuple[SwitchedState, Any]:
    """Returns the kind of state that a user's name stands for, and that state's value."""
    return (SWITCHED[name], value) if name in NAMED else (TUNABLES, TUNABLES.parse({name: value}))


def gathered(given: Parameters) -> Parameters:
    """All values of the kernel are one state together."""
    own = {name: value for name, value in given.items() if is_tunable(name)}
    return {name: value for name, value in given.items() if name not in own} | ({TUNABLES.name: own} if own else {})


def default_state() -> HostState:
    return {name: kind.default for name, kind in SWITCHED.items() if kind.default is not None}


def switched_in(points: Iterable[Point]) -> list[SwitchedState]:
    """Returns the switched states that any of the points names."""
    named = {name for point in points for name in point["state"]}
    return [kind for name, kind in SWITCHED.items() if name in named]


def fixtures_in(state: HostState) -> list[str]:
    return [name for name in state if isinstance(STATES.get(name), FixtureState)]


def plain_x(x_name: str, x: X) -> X:
    """Returns the one spelling of a sweep's value that points and reports use. Its x may be a state."""
    if x_name in SWITCHED:
        return cast(X, SWITCHED[x_name].parse(x))
    return parse_size(x, x_name) if x_name == "bs" else x
