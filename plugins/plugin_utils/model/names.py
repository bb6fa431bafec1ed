"""The name of a point on the terminal and in messages."""

from ...module_utils.base.units import show_size
from .records import Point, Use


def use_name(use: Use) -> str:
    x = show_size(int(use["x"])).replace(" ", "") if use["x_name"] == "bs" else use["x"]
    return f"{use['suite']}/{use['series']}" + (f" {use['sweep']} {use['x_name']}={x}" if use["x_name"] else "")


def point_name(point: Point) -> str:
    """A point that several suites share is named for the first."""
    return use_name(point["uses"][0])
