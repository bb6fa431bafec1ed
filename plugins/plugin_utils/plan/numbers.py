"""Numbers with an exponent. YAML reads 1e-9 and 1e6 as text, and 1.0e+6 as no whole number."""

import functools
import math
import re
from collections.abc import Iterator
from typing import Any

from ..inputs.data_files import FILES, read_yaml
from ..states.registry import SWITCHED
from ..tools.registry import TOOLS

WITH_EXPONENT = re.compile(r"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)[eE][+-]?[0-9]+")


def _kinds(schema: Any) -> Iterator[tuple[str, str]]:
    """Yields each key that takes a number or a list of them, with `number` or `integer`."""
    if isinstance(schema, dict):
        for key, rule in schema.get("properties", {}).items():
            kinds = rule.get("items", rule).get("type", "")
            # A sweep's values are whatever its x takes, and a command's words are text.
            if "boolean" not in kinds and not ("items" in rule and "string" in kinds):
                yield from ((key, kind) for kind in ("number", "integer") if kind in kinds)
        for inner in schema.values():
            yield from _kinds(inner)


@functools.cache
def _kind_by_key() -> dict[str, str]:
    states = {"properties": {name: kind.schema for name, kind in SWITCHED.items()}}
    schemas = (read_yaml(FILES / "suite.schema.yml"), states, *(tool.schema for tool in TOOLS.values()))
    return dict(pair for schema in schemas for pair in _kinds(schema))


def as_number(key: Any, value: Any) -> Any:
    """Returns the number that a value plainly is, if its key takes one. Under any other key, 1e5 may be a name."""
    is_text = isinstance(value, str) and WITH_EXPONENT.fullmatch(value)
    if not (is_text or isinstance(value, float)) or key not in _kind_by_key() or not math.isfinite(float(value)):
        return value
    number = float(value)
    return int(number) if number.is_integer() and _kind_by_key()[key] == "integer" else number
