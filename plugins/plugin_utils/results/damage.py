"""What a result.json must look like for its readers. One that does not is damaged.

A trend reads tens of thousands of results, and jsonschema takes milliseconds for each. So these are plain functions.
"""

import math
from collections.abc import Callable
from typing import Any

from .columns import CONDITIONS

# What reading a record raises whose JSON is sound, and whose content is not.
GARBLED = (KeyError, TypeError, ValueError, AttributeError, IndexError)


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < math.inf


def _is_metric(row: Any) -> bool:
    is_named = type(row["metric"]) is type(row["unit"]) is type(row["direction"]) is str
    is_placed = type(row.get("threads")) is type(row.get("iodepth")) and type(row.get("threads", 0)) is int
    return is_named and is_placed and _is_number(row["value"]) and row["value"] >= 0


def _is_flow(flow: Any) -> bool:
    return type(flow["initiator"]) is type(flow["target"]) is str and type(flow["service_port"]) is int


def _is_process(process: Any) -> bool:
    counts = (count for group in process.get("counters", {}).values() for count in group.values())
    surroundings = process.get("surroundings", {})
    return (
        all(type(count) is int for count in counts)
        and isinstance(surroundings.get("kernel_messages"), list | None)
        and isinstance(surroundings.get("other_queue_pairs"), dict | None)
    )


def _is_timeline(timeline: Any) -> bool:
    start, end = timeline.get("window", (0, 0))
    others = (timeline.get(key, 0) for key in ("intervals", "stall_seconds", "drift"))
    cores = (share for key in ("foreign", "busiest") for share in timeline.get(key, {}).values())
    return all(map(_is_number, (start, end, *others, *cores)))


def _are_steps(steps: Any) -> bool:
    columns = [steps[key] for key in ("seconds", "depth", "completed", "usec")]
    return len(set(map(len, columns))) == 1 and all(_is_number(x) for one in columns for x in one) and all(columns[0])


def _list_of(is_sound: Callable[[Any], bool]) -> Callable[[Any], bool]:
    return lambda values: type(values) is list and all(map(is_sound, values))


OF_MEASURED: dict[str, Callable[[Any], bool]] = {
    "metrics": _list_of(_is_metric),
    "conditions": lambda conditions: all(isinstance(conditions[name], str | bool) for name in CONDITIONS),
    "totals": _list_of(_is_metric),
    "flows": _list_of(_is_flow),
    "client": _is_process,
    "server": _is_process,
    "timeline": _is_timeline,
    "steps": _are_steps,
    "pace": lambda pace: type(pace) is int and pace >= 0,
}
OF_UNMEASURED: dict[str, Callable[[Any], bool]] = {
    "status": lambda status: status in ("failed", "not run", "not needed"),
    "cause": lambda cause: type(cause) is str,
}
OPTIONAL = ("totals", "flows", "client", "server", "timeline", "steps", "pace")


def fault_of(result: dict[str, Any]) -> str:
    """Says what is wrong with a result, as the end of a sentence. It is empty if the result is sound."""
    for key, is_sound in (OF_MEASURED if result.get("status") == "measured" else OF_UNMEASURED).items():
        if key not in result and key not in OPTIONAL:
            return f"has no {key}."
        try:
            if key in result and not is_sound(result[key]):
                return f"is garbled: a value in {key} cannot be true."
        except GARBLED as error:
            return f"is garbled: {key}: {error!r}."
    return ""
