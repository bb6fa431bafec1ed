"""Validation, with errors that say where in the file the fault is."""

import textwrap
from collections.abc import Mapping
from typing import Any

from ...module_utils.base.problem import Problem
from .choices import unknown

BARE_WORDS = "YAML reads a bare on, off, yes or no as true or false: put it in quotes."
REMEDY = "Correct the suite; docs/writing-suites.md describes the format."


def validate(data: Any, schema: Mapping[str, Any]) -> None:
    # Not at the top, so that its lack can be told in words.
    import jsonschema

    errors = list(jsonschema.Draft202012Validator(schema).iter_errors(data))
    if not errors:
        return
    # A misspelt key also shows as a missing one, which says less.
    error = min(errors, key=lambda found: found.validator != "additionalProperties")
    place = "".join(f"{part}: " for part in error.absolute_path)
    if error.validator == "additionalProperties":
        section: Any = error.schema
        keys: Any = error.instance
        stray = next(key for key in keys if key not in section["properties"])
        problem = unknown("key", str(stray), section["properties"])
        raise Problem(place + problem.cause, problem.remedy)
    # The message starts with the value, which may be long enough to push out what is wrong with it.
    value = repr(error.instance)
    message = error.message.replace(value, textwrap.shorten(value, 100), 1)
    if error.validator == "maxItems":
        message += f": it may have {error.validator_value} entries"
    remedy = f"{BARE_WORDS} {REMEDY}" if isinstance(error.instance, bool) else REMEDY
    raise Problem(f"{place}{textwrap.shorten(message, 300)}.", remedy)
