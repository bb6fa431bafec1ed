"""Ansible variables as people give them: in YAML with their types, or on the command line as text."""

import math
from typing import Any

from ..module_utils.problem import Problem

TRUE, FALSE = ("true", "yes", "on"), ("false", "no", "off")


def text(given: Any) -> str:
    return "" if given is None else str(given)


def names(given: Any) -> list[str]:
    """From a list, or from one comma-separated text."""
    words = [text(word).strip() for word in (given if isinstance(given, list) else text(given).split(","))]
    return [word for word in dict.fromkeys(words) if word]


def count(given: Any, variable: str) -> int:
    if not text(given).isdecimal() or not int(given):
        raise Problem(f"{variable} is {given!r}.", "Set it to a whole number, 1 or more.")
    return int(given)


def percent(given: Any, variable: str) -> float:
    try:
        number = float(text(given).strip().removesuffix("%"))
    except ValueError:
        number = math.nan
    if not 0 <= number < math.inf:
        raise Problem(f"{variable} is {given!r}.", "Set it to a number of percent, such as 5.")
    return number


def choice(given: Any, variable: str, choices: tuple[str, ...]) -> str:
    word = text(given).strip().lower()
    if word not in choices:
        raise Problem(f"{variable} is {given!r}.", f"Set it to {' or '.join(choices)}.")
    return word


def switch(given: Any, variable: str) -> bool | None:
    """None for auto."""
    word = text(given).strip().lower()
    if word not in ("auto", *TRUE, *FALSE):
        raise Problem(f"{variable} is {given!r}.", "Set it to true, false or auto.")
    return None if word == "auto" else word in TRUE
