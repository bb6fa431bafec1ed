"""A command that prints a table. The named groups of `rows` are its metrics, and the parameters that choose a row."""

import functools
import re
from contextlib import suppress
from typing import Any

from ....module_utils.base.problem import Problem
from ....module_utils.base.units import parse_size
from ...model.grouping import grouped
from ...model.records import Parameters
from . import extraction


def groups_of(parameters: Parameters) -> dict[str, int]:
    try:
        return dict(re.compile(parameters.get("rows", "")).groupindex)
    except re.error as error:
        raise Problem(f"`rows` cannot be read: {error}.", "Write a Python regular expression.") from error


def keys_of(parameters: Parameters) -> set[str]:
    return set(groups_of(parameters)) - set(parameters["metrics"])


def require_sound(given: Parameters, own: Parameters) -> None:
    """`own` has the parameters that the user has named."""
    if strays := keys_of(given) - own.keys():
        raise Problem(
            f"The group {min(strays)} of `rows` is neither a metric nor a parameter.",
            "Name it after the sweep's x or a metric, or use (?: ) for it.",
        )
    if not (keys_of(given) and groups_of(given).keys() & given["metrics"].keys()):
        raise Problem(
            "`rows` needs a group for the sweep's x, and one for a metric.", "Name them as in (?P<bytes>...)."
        )


def _spelt(value: Any) -> float | str:
    """A table may print 65536 or 64K where the suite has 64KiB."""
    with suppress(Problem):
        return parse_size(value, "")
    return float(value) if extraction.NUMBER.fullmatch(str(value)) else str(value).strip()


@functools.lru_cache(maxsize=4)
def _table(pattern: str, output: str, keys: tuple[int, ...]) -> dict[tuple[float | str, ...], list[Any]]:
    """Every point of a table asks for it."""
    return grouped(extraction.matches(pattern, output), lambda row: tuple(_spelt(row[key]) for key in keys))


def cell_of(name: str, parameters: Parameters, output: str) -> str:
    groups, wanted = groups_of(parameters), {key: parameters[key] for key in sorted(keys_of(parameters))}
    table = _table(parameters["rows"], output, tuple(groups[key] - 1 for key in wanted))
    found = table.get(tuple(map(_spelt, wanted.values())), [])
    if len(found) != 1:
        which = " and ".join(f"{key} {value}" for key, value in wanted.items())
        raise Problem(
            f"the table has {len(found) or 'no'} rows with {which}",
            "Make `rows` match each row once, and sweep only the values that the command prints.",
        )
    return str(found[0][groups[name] - 1])
