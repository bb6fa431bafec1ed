"""Sizes as people write them."""

import re
from typing import Any

from .problem import Problem

KIB, MIB, GIB = 1 << 10, 1 << 20, 1 << 30


def parse_size(value: Any, what: str) -> int:
    """4096, 4k, 4K and 4KiB are the same. 4KB is refused, as tools disagree on what it means."""
    match = re.fullmatch(r"([0-9]+) ?(?:([kmgt])(?:ib?)?|b)?", str(value).strip().lower())
    if not match or not int(match.group(1)):
        raise Problem(f"{what} is {value!r}, which is not a size.", "Write a whole number of bytes, KiB, MiB or GiB.")
    return int(match.group(1)) << 10 * " kmgt".index(match.group(2) or " ")


def show_size(size: int) -> str:
    for unit, name in ((GIB, "GiB"), (MIB, "MiB"), (KIB, "KiB")):
        if size >= unit:
            return f"{size / unit:.4g} {name}"
    return f"{size} B"


def round_up(size: int, multiple: int) -> int:
    return -(-size // multiple) * multiple
