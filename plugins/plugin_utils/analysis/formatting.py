"""Numbers and names, as pages and charts show them."""

import math
import re
from collections.abc import Iterable
from typing import Any

from ...module_utils.base.units import show_size
from ..model.metrics import Meaning
from ..model.phases import OFFERED, PEAK
from ..model.rails import ALL, name_of
from ..model.records import RAIL, Point
from ..states.registry import SWITCHED

AXES = {
    "bs": "Block size",
    "threads": "Threads",
    "iodepth": "Queue depth",
    "rwmixread": "Reads, in %",
    "distribution": "Distribution",
    "population": "DIMMs",
    "initiators": "Initiators",
    "check": "Check",
    "rail": "Rail",
    "workload": "Workload",
    "scale": "Queue depth, as a multiple of the steps'",
    "outstanding": "Outstanding I/Os",
    OFFERED: "Offered load, in % of the peak",
    "offered_iops": "Offered load, in operations a second",
    **{name: kind.axis_label or kind.label for name, kind in SWITCHED.items()},
}


def _decimals(value: float) -> int:
    size = abs(value)
    if size >= 1 or not size:
        return 0 if size >= 1000 or not size else 1 if size >= 100 else 2
    return 2 - math.floor(math.log10(size))


def number(value: float) -> str:
    return f"{value:.1e}" if 0 < abs(value) < 1e-5 else f"{value:,.{_decimals(value)}f}"


def margin(half: float, mean: float) -> str:
    """Shows a margin to the mean's last digit, and never rounds it down to look exact."""
    step = 10 ** -_decimals(mean)
    return f"± {max(half, step) if half else 0:,.{_decimals(mean)}f}"


def signed(value: float) -> str:
    return f"{'+' if value > 0 else ''}{number(value)}"


def count(how_many: int, noun: str) -> str:
    return f"{how_many:,} {noun}{'' if how_many == 1 else 's'}"


def unit(name: str) -> str:
    return {"usec": "µs", "index": ""}.get(name, name)


def amount(value: float, meaning: Meaning) -> str:
    return f"{number(value)} {unit(meaning.unit)}".strip()


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def quantity_of(meaning: Meaning, other_unit: str = "") -> str:
    shown = other_unit or unit(meaning.unit)
    return f"{capital(meaning.label)} ({shown})" if shown else capital(meaning.label)


def listing(words: Iterable[object]) -> str:
    *others, last = dict.fromkeys(map(str, words))
    return f"{', '.join(others)} and {last}" if others else last


def axis(x_name: str) -> str:
    return AXES.get(x_name, x_name)


def tick(x_name: str, x: Any) -> str:
    return show_size(x) if x_name == "bs" else str(x).lower() if isinstance(x, bool) else str(x)


def place(x_name: str, x: Any) -> str:
    """An x value that stands alone."""
    if not x_name:
        return "its only point"
    if x_name in ("bs", "workload", "distribution", "check", "memory"):
        return tick(x_name, x)
    if x_name == OFFERED:
        return "the peak" if x == PEAK else f"{x}% of the peak"
    if x_name == "offered_iops":
        return f"{x:,} operations a second"
    if x_name == "initiators":
        return count(x, "initiator")
    if (x_name, x) == (RAIL, ALL):
        return name_of(ALL)
    if x_name in SWITCHED:
        return SWITCHED[x_name].place(x)
    return count(x, "thread") if x_name == "threads" else f"{x_name} {tick(x_name, x)}"


def point_name(point: Point) -> str:
    use = point["uses"][0]
    return f"{use['series']}, {use['sweep']}, {place(use['x_name'], use['x'])}" if use["x_name"] else use["series"]


def distinct(values: Iterable[object], separator: str = ", ") -> str:
    return separator.join(dict.fromkeys(map(str, values)))


def printable(text: str) -> str:
    """XML and HTML cannot hold control characters, even escaped."""
    return re.sub("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", "\ufffd", text)


def slug(text: str) -> str:
    """Safe as a file's name and as an anchor."""
    return re.sub(r"[^\w.-]|^\.", "_", text)[:120]
