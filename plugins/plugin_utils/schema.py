"""Validation, with errors that say where in the file the fault is."""

from collections.abc import Mapping
from typing import Any

import jsonschema

from ..module_utils.problem import Problem
from .choices import unknown

REMEDY = "Correct the suite; docs/suites.md describes the format."


def validate(data: Any, schema: Mapping[str, Any]) -> None:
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
    raise Problem(f"{place}{error.message}.", REMEDY)
