"""Reads the times and sizes in fio's options as fio does. Its rules for a time are in get_mult_time()."""

import re
from collections.abc import Mapping

from ....module_utils.base.problem import Problem

UNITS = {"": 1, "us": 1e-6, "usec": 1e-6, "ms": 1e-3, "msec": 1e-3, "s": 1, "m": 60, "h": 3600, "d": 86400}
TIME = re.compile(rf"\+?([0-9]{{1,12}})(?:\.0*)?({'|'.join(UNITS)})")
TIMES = (
    *("startdelay", "ramp_time", "runtime"),
    *("steadystate_duration", "ss_dur", "steadystate_ramp_time", "ss_ramp"),
)


def _seconds(text: str) -> float | None:
    match = TIME.fullmatch(text.strip().lower())
    # After a decimal point, fio no longer sees the unit.
    return int(match[1]) * UNITS[match[2]] if match and ("." not in text or match[2] in ("", "s")) else None


def bounds(options: Mapping[str, str], name: str) -> list[str]:
    """A startdelay may be a range, from which fio draws a time for each clone."""
    text = options.get(name, "0")
    return re.split(r"[-:,]", text) if name == "startdelay" else [text]


def seconds_of(options: Mapping[str, str], name: str) -> float:
    """It is the end of a range, and 0 if the option is not set or only fio can work it out."""
    return _seconds(bounds(options, name)[-1]) or 0


def thinktime(options: Mapping[str, str]) -> float:
    """Without a unit, this one is in microseconds."""
    pause = options.get("thinktime", "0")
    return _seconds(f"{pause}us" if pause.isdecimal() else pause) or 0


def require_plain(options: Mapping[str, str], name: str) -> None:
    if None in map(_seconds, bounds(options, name)):
        raise Problem(
            f"fio would misread {name}={options[name]}: it drops a fraction, and takes an unknown unit for "
            "microseconds.",
            "Write a whole number with one of the units us, ms, s, m, h and d.",
        )


def size_of(text: str) -> int | None:
    """The first size in the text, to within fio's choice of 1,000 or 1,024. None if only fio can work it out."""
    match = re.fullmatch(r"([0-9]{1,20})([kmgtp]?)i?b?(?:,.*)?", text.lower())
    return int(match[1]) << 10 * " kmgtp".index(match[2] or " ") if match else None
