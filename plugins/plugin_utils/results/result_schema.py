"""What a result.json must look like for its readers. One that does not is damaged."""

import functools
import math
import textwrap
from typing import Any

from ..inputs.libraries import require_libraries
from .columns import CONDITIONS

TEXT, NUMBER, COUNT = {"type": "string"}, {"type": "number"}, {"type": "integer"}


def _record(required: dict[str, Any], **optional: Any) -> dict[str, Any]:
    return {"type": "object", "required": list(required), "properties": required | optional}


def _mapping(values: Any) -> dict[str, Any]:
    return {"type": "object", "additionalProperties": values}


METRIC = _record(
    {"metric": TEXT, "unit": TEXT, "direction": TEXT, "value": NUMBER | {"minimum": 0}}, threads=COUNT, iodepth=COUNT
) | {"dependentRequired": {"threads": ["iodepth"], "iodepth": ["threads"]}}
METRICS = {"type": "array", "items": METRIC}
PROCESS = _record(
    {},
    counters=_mapping(_mapping(COUNT)),
    surroundings=_record(
        {}, kernel_messages={"type": ["array", "null"]}, other_queue_pairs={"type": ["object", "null"]}
    ),
)
TIMELINE = _record(
    {},
    window={"type": "array", "items": NUMBER, "minItems": 2, "maxItems": 2},
    intervals=NUMBER,
    stall_seconds=NUMBER,
    drift=NUMBER,
    foreign=_mapping(NUMBER),
)
OF_MEASURED = _record(
    {"metrics": METRICS, "conditions": _record({name: {"type": ["string", "boolean"]} for name in CONDITIONS})},
    totals=METRICS,
    flows={"type": "array", "items": _record({"initiator": TEXT, "target": TEXT, "service_port": COUNT})},
    client=PROCESS,
    server=PROCESS,
    timeline=TIMELINE,
)
OF_UNMEASURED = _record({"status": {"enum": ["failed", "not run", "not needed"]}, "cause": TEXT})
# jsonschema takes milliseconds for a result. A run has thousands, but of few shapes, so each shape is checked once.
_sound_shapes: set[object] = set()


def _shape(value: Any, schema: dict[str, Any]) -> object:
    """Returns all that a schema can ask of a value. Two values of one shape get the same verdict."""
    kind = type(value)
    if kind is dict and "properties" in schema:
        return tuple(_shape(value[key], inner) if key in value else None for key, inner in schema["properties"].items())
    if kind is dict and "additionalProperties" in schema:
        return frozenset(_shape(one, schema["additionalProperties"]) for one in value.values())
    if kind is list and "items" in schema:
        return kind, len(value), frozenset(_shape(one, schema["items"]) for one in value)
    if kind is float or kind is int:
        return kind, value < 0, abs(value) < math.inf
    return value if kind is str and "enum" in schema else kind


@functools.cache
def _validator_class() -> Any:
    # Not at the top, so that its lack can be told in words.
    require_libraries(("jsonschema",))
    import jsonschema

    # To jsonschema, NaN is a number and 1.0 an integer.
    types = jsonschema.Draft202012Validator.TYPE_CHECKER.redefine_many(
        {
            "number": lambda _, value: type(value) in (int, float) and abs(value) < math.inf,
            "integer": lambda _, value: type(value) is int,
        }
    )
    return jsonschema.validators.extend(jsonschema.Draft202012Validator, type_checker=types)  # type: ignore[no-untyped-call]


def fault_of(result: dict[str, Any]) -> str:
    """Says what is wrong with a result, as the end of a sentence. It is empty if the result is sound."""
    schema = OF_MEASURED if result.get("status") == "measured" else OF_UNMEASURED
    shape = schema is OF_MEASURED, _shape(result, schema)
    if shape not in _sound_shapes and (fault := next(_validator_class()(schema).iter_errors(result), None)):
        place = "".join(f"{key}: " for key in fault.absolute_path)
        return f"is garbled: {place}{textwrap.shorten(fault.message, 100)}."
    _sound_shapes.add(shape)
    return ""
