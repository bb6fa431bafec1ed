"""Ansible variables as people give them: in YAML with their types, or on the command line as text."""

import math
import re
from datetime import datetime, time, timedelta
from typing import Any

from ...module_utils.base.problem import Problem

TRUE, FALSE = ("true", "yes", "on", "1"), ("false", "no", "off", "0")


def refusal(given: Any, variable: str, wanted: str) -> Problem:
    return Problem(f"{variable} is {given!r}.", f"Set it to {wanted}.")


def text(given: Any) -> str:
    return "" if given is None else str(given)


def names(given: Any) -> list[str]:
    """Reads names from a list, or from one comma-separated text."""
    words = [text(word).strip() for word in (given if isinstance(given, list) else text(given).split(","))]
    return [word for word in dict.fromkeys(words) if word]


def value_lists(given: Any, variable: str) -> dict[str, list[Any]]:
    """From a mapping of names to lists, or from a text such as `bs=4k,64k threads=1`."""
    if not isinstance(given, dict):
        # A value may have spaces, as a path or a stream's name does. The next clause begins with a name and =.
        tight = re.sub(r"\s*([,=])\s*", r"\1", text(given)).strip("; \n")
        clauses = [clause.partition("=") for clause in re.split(r"[;\s]+(?=[\w./:-]+=)", tight) if clause]
        given = {name: values for name, _, values in clauses} if not isinstance(given, list) else {"": ""}
    lists = {text(name): values if isinstance(values, list) else names(values) for name, values in given.items()}
    if not all(values and all(isinstance(one, int | str) for one in values) for values in lists.values()):
        raise Problem(
            f"{variable} does not give each name some values.", "Write it like iodepth=1,8 or {iodepth: [1, 8]}."
        )
    return {name: [_typed(one) for one in values] for name, values in lists.items()}


def _typed(value: int | str) -> int | str:
    word = str(value).lower()
    return int(word) if word.isdecimal() else {"true": True, "false": False}.get(word, value)


def moment(given: Any, variable: str, now: datetime) -> datetime:
    """From a span such as 1h30m, the next time that the clock reads 06:30, or a date with a time."""
    word = text(given).strip()
    span = re.fullmatch(r"(?:([0-9]{1,4}) ?h)? ?(?:([0-9]{1,6}) ?m(?:in)?)? ?(?:([0-9]{1,8}) ?s)?", word)
    try:
        if span:
            hours, minutes, seconds = (int(part or 0) for part in span.groups())
            found = now + timedelta(hours=hours, minutes=minutes, seconds=seconds)
        elif re.fullmatch(r"[0-9]{1,2}:[0-9]{2}", word):
            # By the local calendar, since the clocks may be put back tonight.
            clock = time.fromisoformat(word.zfill(5))
            days = (datetime.combine(now.astimezone().date() + timedelta(day), clock) for day in (0, 1))
            found = next(one for one in map(datetime.astimezone, days) if one > now)
        else:
            # YAML reads a bare 18:30 as 1110, and a bare number could mean anything.
            found = datetime.fromisoformat(word if ":" in word else "").astimezone()
    except ValueError as error:
        remedy = """Write it like 90m, 2h, "06:30" with the quotes, or 2027-01-31T06:30."""
        raise Problem(f"{variable} is {given!r}.", remedy) from error
    if found <= now:
        raise Problem(f"{variable} is {given!r}, which has passed.", "Give a later time, or leave it out.")
    return found


def count(given: Any, variable: str) -> int:
    if not text(given).isdecimal() or not int(given):
        raise refusal(given, variable, "a whole number, 1 or more")
    return int(given)


def percent(given: Any, variable: str) -> float:
    try:
        number = float(text(given).strip().removesuffix("%"))
    except ValueError:
        number = math.nan
    if not 0 <= number < math.inf:
        raise refusal(given, variable, "a number of percent, such as 5. It must be 0 or more")
    return number


def choice(given: Any, variable: str, choices: tuple[str, ...], in_words: str = "") -> str:
    word = text(given).strip().lower()
    if word not in choices:
        raise refusal(given, variable, in_words or " or ".join(choices))
    return word


def switch(given: Any, variable: str) -> bool | None:
    """Reads true, false or auto, and returns None for auto."""
    word = choice(given, variable, ("auto", *TRUE, *FALSE), "true, false or auto")
    return None if word == "auto" else word in TRUE


def flag(given: Any, variable: str) -> bool:
    """A text such as "false" is no consent."""
    return choice(given, variable, (*TRUE, *FALSE), "true or false") in TRUE
