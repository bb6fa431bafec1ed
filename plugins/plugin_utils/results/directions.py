"""Whether higher or lower is better. It is known from a whole name or a whole unit, and otherwise not guessed."""

import functools
import re

from ..model.metrics import HIGHER, LOWER
from ..tools.registry import MEANINGS, TOOLS

# A CSV file does not say what its metrics mean, so those that the shipped tools report are known by their names.
SHIPPED = MEANINGS
# All metrics of these tools are defined by suites.
TOOLS_WITHOUT_METRICS = {name for name, tool in TOOLS.items() if not tool.meanings}

HARMS = r"latency|[cs]?lat|errors?|loss|lost|drops?|dropped|retry|retries|retrans(mits|missions)?|jitter|miss(es)?"
HARMS += r"|faults?|overhead|delay|timeouts?|fail(ed|ures?|s)?|stalls?"
SPEEDS = r"throughput|goodput|bandwidth|bw|[kmg]?iops|[kmg]?(b|bit|p)ps|[qrtf]ps|speed(up)?"
TIMES = r"(run)?time|duration|elapsed|rtt"
TIME_UNIT = r"[mnuμ]?s(ec|ecs|econds?)?|(milli|micro|nano)seconds?|min(utes?)?|h(ours?)?"
AMOUNTS = (
    r"[kmgt]?i?(b|bits?|bytes?)|[km]?ops?|operations|req(uests?)?|transactions|queries|messages|msgs?|packets|ios?"
)
RATE_UNIT = rf"({AMOUNTS})( per| /)? ({TIME_UNIT})|(per|/) ({TIME_UNIT})|[kmg]?iops|[kmg]?(b|bit|p)ps|[qrtf]ps"
# They say of what a figure is, and do not change its direction.
QUALIFIERS = r"read|write|trim|rand(om)?|seq(uential)?|total|avg|average|mean|median|min|max|peak|tail|p|pctl|th"
QUALIFIERS += (
    r"|percentile|packet|datagram|request|response|io|net(work)?|disk|tx|rx|send|receive|cache|page|build|boot"
)
QUALIFIERS += r"|wall|cpu|user|system|completion|submission|rate|count"
# With one of these in its name, more of a unit may mean either.
REVERSALS = r"sav(ed|ings?)|reduction|gain|improvement|avoided|uptime|mtbf|mttf|between|until|headroom|slack|idle|free"


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W\d_]+|/", text.casefold()))


def _has(words: str, pattern: str) -> bool:
    return bool(re.search(rf"(^| )({pattern})( |$)", words))


def _is(words: str, kind: str, unit: str) -> bool:
    """Whether the whole name is one of that kind, with qualifiers around it and perhaps its unit at the end."""
    return bool(re.fullmatch(rf"(({QUALIFIERS}) )*({kind})( ({QUALIFIERS}))*( (in )?({unit}))?", words))


def _of_name(name: str) -> str | None:
    if _is(name, HARMS, f"{TIME_UNIT}|pct|percent|(per|/) ({TIME_UNIT})") or _is(name, TIMES, TIME_UNIT):
        return LOWER
    return HIGHER if _is(name, f"{SPEEDS}|{RATE_UNIT}", RATE_UNIT) else None


def _of_unit(unit: str) -> str | None:
    if re.fullmatch(RATE_UNIT, unit):
        return HIGHER
    return LOWER if re.fullmatch(rf"({TIME_UNIT})( (per|/) ({AMOUNTS}))?", unit) else None


@functools.cache
def which_is_better(metric: str, unit: str = "") -> str | None:
    if metric.casefold() in SHIPPED and metric.casefold() != "runtime":
        return SHIPPED[metric.casefold()].better
    name, by_unit = _words(metric), _of_unit(_words(unit))
    by_name = _of_name(name)
    # A rate of losses is a loss.
    if by_name and (by_unit in (None, by_name) or _has(name, HARMS)):
        return by_name
    # A part of a name gives no direction. It can only cast doubt on the unit's.
    doubts = f"{HARMS}|{TIMES}" if by_unit == HIGHER else f"{SPEEDS}|{RATE_UNIT}"
    return None if by_name or _has(name, f"{REVERSALS}|{doubts}") else by_unit
