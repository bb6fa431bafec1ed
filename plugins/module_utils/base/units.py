"""Sizes and times as people write them."""

import re
from typing import Any, Union

from .problem import Problem

KIB, MIB, GIB = 1 << 10, 1 << 20, 1 << 30
SECONDS = {"ms": 0.001, "min": 60, "sec": 1, "h": 3600, "m": 60, "s": 1, "": 1}
TIME = re.compile(r"([0-9]{1,12}(?:\.[0-9]{1,20})?)(" + "|".join(SECONDS) + ")")


def parse_size(value: Any, what: str) -> int:
    """4096, 4k, 4K and 4KiB are the same. 4KB is refused, as tools disagree on what it means."""
    match = re.fullmatch(r"([0-9]{1,20}) ?(?:([kmgt])(?:ib?)?|b)?", str(value).strip().lower())
    if not match or not int(match.group(1)):
        raise Problem(f"{what} is {value!r}, which is not a size.", "Write a whole number of bytes, KiB, MiB or GiB.")
    return int(match.group(1)) << 10 * " kmgt".index(match.group(2) or " ")


def parse_size_or_zero(value: Any, what: str) -> int:
    return 0 if str(value).strip() in ("0", "", "None") else parse_size(value, what)


def parse_seconds(value: Any, what: str) -> Union[int, float]:
    """60, 60s and 1m are the same, and whole numbers come back as such. 1h30m, 0.5s and 500ms will do too."""
    word = re.sub(r"\s", "", str(value).lower())
    parts = re.findall(TIME, word)
    if not word or "".join(map("".join, parts)) != word or (len(parts) > 1 and not all(unit for _, unit in parts)):
        raise Problem(f"{what} is {value!r}, which is not a time.", "Write it like 60, 60s, 1m or 1h30m.")
    seconds = round(sum(float(amount) * SECONDS[unit] for amount, unit in parts), 6)
    return int(seconds) if seconds.is_integer() else seconds


def show_size(size: int) -> str:
    for unit, name in ((GIB, "GiB"), (MIB, "MiB"), (KIB, "KiB")):
        if size >= unit:
            return f"{size / unit:.4g} {name}"
    return f"{size} B"


def round_up(size: int, multiple: int) -> int:
    return -(-size // multiple) * multiple


def device_bytes(files_bytes: float) -> int:
    """With room for ext4's own needs, and for rounding the files up."""
    return round(1.05 * files_bytes) + 64 * MIB
