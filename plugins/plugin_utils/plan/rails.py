"""Fits suites to the number of rails that the hosts have."""

from typing import Any

from ...module_utils.base.problem import Problem
from ..model.rails import ALL, EACH, but_for_its_rail, rail_of
from ..model.records import RAIL, Point
from ..model.suite import Suite, X
from ..tools.registry import tool_named


def spelt_out(values: list[X], rails: int) -> list[X]:
    """`each` stands for every rail's number."""
    return list(dict.fromkeys(one for value in values for one in (range(1, rails + 1) if value == EACH else [value])))


def with_each_rail(suite: Suite, rails: int) -> Suite:
    """A user's own tool may give a parameter of this name any meaning."""
    if not any(tool_named(series["tool"]).takes_rails for series in suite["series"].values()):
        return suite
    sweeps: dict[str, Any] = {
        name: sweep | {key: spelt_out(sweep[key], rails) for key in ("values", "smoke") if key in sweep}
        for name, sweep in suite["sweeps"].items()
        if sweep["x"] == RAIL
    }
    return {**suite, "sweeps": suite["sweeps"] | sweeps}


def require_present(points: list[Point], rails: int) -> None:
    for rail in set(map(rail_of, points)) - {None}:
        if (2 if rail == ALL else int(rail or 0)) > rails:
            asked = "all rails together" if rail == ALL else f"rail {rail}"
            raise Problem(
                f"The plan asks for {asked}, and no host has more than {rails}.",
                "List the hosts' ports in testbed_rails, or choose other values of `rail`.",
            )


def checked_side_by_side(points: list[Point]) -> list[list[Point]]:
    """Returns the link checks that are first tried on all rails at once, in sets that differ only in their rail.

    Only a check that has a best possible result can show that the other rails took nothing from it.
    """
    found: dict[str, list[Point]] = {}
    for point in points:
        if (
            isinstance(rail_of(point), int)
            and point["traits"]["checks_links"]
            and point["parameters"]["check"] != "latency"
        ):
            found.setdefault(but_for_its_rail(point), []).append(point)
    return [same for same in found.values() if same[1:]]
