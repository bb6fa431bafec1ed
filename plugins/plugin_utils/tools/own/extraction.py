"""Takes the metrics that a suite defines from a command's output."""

import json
import math
import re
import signal
import subprocess
import sys
from collections.abc import Callable, Mapping
from typing import Any

from ....module_utils.base.problem import Problem, tail
from ...model.metrics import COMMON, HIGHER, LATENCIES, LOWER, OF_GROUPS, SAMPLED, TOTAL, WAYS, Meaning
from ...model.records import Metric, Parameters, ProcessOutcome
from . import placeholders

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
NUMBER = re.compile(r"\+?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?", re.ASCII | re.IGNORECASE)
LINES_SHOWN = 12
# Of CPU time, so that a busy control node makes no point fail.
PATTERN_SECONDS = 5
SEARCH = """
import json, re, signal, sys
pattern, output = json.load(sys.stdin)
signal.setitimer(signal.ITIMER_VIRTUAL, float(sys.argv[1]))
print(json.dumps(re.findall(pattern, output, re.MULTILINE)))
"""


def names_in(rule: Parameters) -> set[str]:
    """In a pattern, ${2} is two ends of a line or two dollars, and no name."""
    found = placeholders.names_in([rule.get("pattern", ""), rule.get("path", "")])
    return {name for name in found if re.match(placeholders.NAME, name)}


def filled(rule: Parameters, values: Mapping[str, Any]) -> Parameters:
    """Returns the rule with the point's values in it. In a pattern, each matches itself and nothing else."""
    plain = {name: re.escape(str(value)) for name, value in values.items()}
    forms = {"pattern": plain, "path": values}
    return rule | {key: placeholders.filled(rule[key], forms[key]) for key in forms if key in rule}


def require_sound(name: str, rule: Parameters, is_in_rows: bool) -> None:
    if sum(("pattern" in rule, "path" in rule, is_in_rows)) != 1:
        raise Problem(f"The metric {name} needs either a pattern or a path, or a group in `rows`.", "Give one of them.")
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


def matches(pattern: str, output: str) -> Any:
    """`re` has no time limit and can be deaf to signals, so it searches in a process that the kernel ends."""
    argv = [sys.executable, "-I", "-S", "-c", SEARCH, str(PATTERN_SECONDS)]
    done = subprocess.run(argv, input=json.dumps([pattern, output]), capture_output=True, text=True, check=False)
    if done.returncode == -signal.SIGVTALRM:
        raise Problem(
            f"its pattern takes more than {PATTERN_SECONDS} s to search the output",
            "Start it with ^ or with plain text and not with .*, and nest no repetitions, as (a+)+ does.",
        )
    if done.returncode:
        raise Problem(f"the search for its pattern ended with {done.returncode}: {tail(done.stderr, 1)}")
    return json.loads(done.stdout)


def _by_pattern(pattern: str, output: str) -> Any:
    found = matches(pattern, output)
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


def extract(name: str, rule: Parameters, process: ProcessOutcome, from_rows: Callable[[str], str]) -> Metric:
    output = f"{process['stdout']}\n{process['stderr']}"
    try:
        if "path" in rule:
            found = _by_path(rule["path"], process["stdout"])
        else:
            found = _by_pattern(rule["pattern"], output) if "pattern" in rule else from_rows(output)
        if not NUMBER.fullmatch(str(found).strip()) or math.isinf(float(found) * rule.get("factor", 1)):
            raise Problem(f"{str(found)[:60]!r} is not a number of 0 or more", "Correct the pattern or the path.")
    except Problem as problem:
        shown = tail(output, LINES_SHOWN) or "(nothing)"
        raise Problem(f"For the metric {name}, {problem.cause}. The output ends:\n{shown}", problem.remedy) from problem
    value = float(found) * rule.get("factor", 1)
    return Metric(metric=name, value=value, unit=rule["unit"], direction=rule.get("direction", TOTAL))
