"""Takes the metrics that a suite defines from a command's output."""

import json
import math
import re
from typing import Any

from ....module_utils.base.problem import Problem, tail
from ...model.metrics import COMMON, HIGHER, LATENCIES, LOWER, OF_GROUPS, SAMPLED, TOTAL, WAYS, Meaning
from ...model.records import Metric, Parameters, ProcessOutcome

SCHEMA = {
    "type": "object",
    "minProperties": 1,
    "propertyNames": {"pattern": r"^[a-z][a-z0-9_.]{0,63}\Z"},
    "additionalProperties": {
        "type": "object",
        "additionalProperties": False,
        "required": ["unit"],
        "properties": {
            "pattern": {"type": "string"},
            "path": {"type": "string"},
            "from": {"enum": ["client", "server"]},
            "factor": {"type": "number", "exclusiveMinimum": 0},
            "unit": {"type": "string"},
            "label": {"type": "string", "minLength": 1},
            "better": {"enum": [HIGHER, LOWER]},
            "direction": {"enum": [*WAYS, TOTAL]},
        },
    },
}
NUMBER = re.compile(r"\+?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.ASCII | re.IGNORECASE)
LINES_SHOWN = 12


def require_sound(name: str, rule: Parameters) -> None:
    if ("pattern" in rule) == ("path" in rule):
        raise Problem(f"The metric {name} needs either a pattern or a path.", "Give one of them.")
    if name in (*SAMPLED, *OF_GROUPS, LATENCIES):
        raise Problem(f"The run itself reports the metric {name}.", "Give yours another name.")
    try:
        groups = re.compile(rule.get("pattern", "()")).groups
    except re.error as error:
        raise Problem(
            f"The pattern of {name} cannot be read: {error}.", "Write a Python regular expression."
        ) from error
    if groups != 1:
        raise Problem(
            f"The pattern of {name} has {groups} groups.", "Put ( ) around the number, and use (?: ) elsewhere."
        )


def meaning_of(name: str, rule: Parameters) -> Meaning:
    known = COMMON.get(name, Meaning(name, "", None))
    return Meaning(rule.get("label", known.label), rule["unit"], rule.get("better", known.better), main=True)


def _by_pattern(pattern: str, output: str) -> Any:
    found = re.findall(pattern, output, re.MULTILINE)
    if len(found) != 1:
        raise Problem(
            f"its pattern matches {f'{len(found)} times' if found else 'nothing'}", "Make it match exactly once."
        )
    return found[0]


def _by_path(path: str, output: str) -> Any:
    """Its steps are keys and positions, as in end.streams[0].bytes. A key that has dots is written ["99.9"]."""
    try:
        found = json.loads(output)
    except (ValueError, RecursionError) as error:
        raise Problem(f"the output is not JSON: {error}", "Have it print JSON alone, or use a pattern.") from error
    for quoted, plain in re.findall(r'\["([^"]*)"\]|([^.\[\]]+)', path):
        try:
            found = found[int(plain)] if isinstance(found, list) else dict(found)[quoted or plain]
        except (LookupError, TypeError, ValueError) as error:
            raise Problem(f"the JSON has no {quoted or plain!r} where its path leads", "Correct the path.") from error
    return found


def extract(name: str, rule: Parameters, process: ProcessOutcome) -> Metric:
    output = f"{process['stdout']}\n{process['stderr']}"
    try:
        found = _by_path(rule["path"], process["stdout"]) if "path" in rule else _by_pattern(rule["pattern"], output)
        if not NUMBER.fullmatch(str(found).strip()) or math.isinf(float(found) * rule.get("factor", 1)):
            raise Problem(f"{str(found)[:60]!r} is not a number of 0 or more", "Correct the pattern or the path.")
    except Problem as problem:
        shown = tail(output, LINES_SHOWN) or "(nothing)"
        raise Problem(f"For the metric {name}, {problem.cause}. The output ends:\n{shown}", problem.remedy) from problem
    value = float(found) * rule.get("factor", 1)
    return Metric(metric=name, value=value, unit=rule["unit"], direction=rule.get("direction", TOTAL))
