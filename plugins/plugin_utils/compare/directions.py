"""Whether higher or lower is better. Where name and unit leave a doubt, it is not guessed."""

import re

from ..metrics import HIGHER, LOWER, MEANINGS

HARMS = r"latency|c?lat|errors?|loss|lost|drop\w*|retr(y|ies|ans\w*)|jitter|miss(es)?|faults?|overhead|delay"
HARMS += r"|time ?outs?|fail\w*|stalls?"
SPEEDS = r"throughput|goodput|bandwidth|bw|[kmg]?iops|[kmg]?(b|bit|p)ps|[qrtf]ps|speed\w*"
TIME_UNIT = r"[mnuμ]?s(ec|ecs|econds?)?|(milli|micro|nano)seconds?|min(utes?)?|h(ours?)?"
RATES = rf"(per|/) ({TIME_UNIT})|[kmgt]i?b(it)? s(ec)?"
TIMES = rf"(run)?time|duration|elapsed|rtt|{TIME_UNIT}"


def _has(text: str, pattern: str) -> bool:
    words = " ".join(re.findall(r"[^\W\d_]+|/", text.casefold()))
    return bool(re.search(rf"(^| )({pattern})( |$)", words))


def _of_quantity(text: str) -> str | None:
    if _has(text, f"{SPEEDS}|{RATES}"):
        return HIGHER
    return LOWER if _has(text, TIMES) else None


def which_is_better(metric: str, unit: str, given: dict[str, str]) -> str | None:
    name = metric.casefold()
    if name in given:
        return given[name]
    if name in MEANINGS and name != "runtime":
        return MEANINGS[name].better
    if _has(name, HARMS):
        # A rate of losses is a loss. But "throughput under loss" could be either.
        return None if _has(name, SPEEDS) or _has(unit, r"[kmgt]?i?(b|bit|bytes?)( / s|ps)") else LOWER
    signs = {_of_quantity(name), _of_quantity(unit)} - {None}
    return signs.pop() if len(signs) == 1 else None
