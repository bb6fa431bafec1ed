"""A rail is the port of the same number on every host. A point takes one rail, or all of them together."""

from collections.abc import Iterable, Sequence
from typing import Final

from .flows import ports_of
from .host_facts import HostFacts
from .records import RAIL, Point, Rail

ALL: Final = "all"
# In a list of rails, it stands for the number of each.
EACH: Final = "each"


def rail_of(point: Point) -> Rail | None:
    """A user's own tool may have a parameter of that name, which names no rail of ours."""
    return point.get("traits", {}).get("rail")


def indexes_of(point: Point, hosts: Iterable[HostFacts]) -> Sequence[int]:
    """Returns the index of each port that the point uses on these hosts."""
    rail = rail_of(point) or 1
    return range(min(len(ports_of(host)) for host in hosts)) if rail == ALL else [rail - 1]


def but_for_its_rail(point: Point) -> str:
    """It is the same for points that differ only in their rail, and in the times that running together takes."""
    load = {name: value for name, value in point["parameters"].items() if name not in (RAIL, "runtime", "ramp")}
    return repr((point["tool"], sorted(load.items()), point["state"]))


def name_of(rail: Rail) -> str:
    return "all rails together" if rail == ALL else f"rail {rail}"
