"""The test for a small shift that all keys of a series share."""

import math
import statistics
from collections.abc import Iterable
from dataclasses import replace

from ...stats.means import means_by
from ...stats.welch import p_value
from .matching import Match, Values

LEAST_KEYS_IN_A_SERIES = 3


def _mean_log(values: Values) -> float:
    return statistics.fmean(map(math.log, values.values()))


def _scores(sides: Iterable[tuple[Values, float]]) -> Values:
    """Returns each repeat's geometric mean over the keys, with each key taken relative to its own level."""
    logs = means_by((repeat, math.log(value) - level) for values, level in sides for repeat, value in values.items())
    return {repeat: math.exp(mean) for repeat, mean in logs.items()}


def as_series(keys: dict[str, str], matches: list[Match]) -> Match | None:
    """Returns one match for all the keys of a series, if it has enough.

    Points that were measured in one pass share its disturbances, so a repeat is one sample, however many keys it has.
    The shift must also stand out among the keys, or one large change would pass for a small shared one.
    """
    usable = [
        one
        for one in matches
        if min(len(one.baseline), len(one.candidate)) > 1 and min(*one.baseline.values(), *one.candidate.values()) > 0
    ]
    if len(usable) < LEAST_KEYS_IN_A_SERIES:
        return None
    means = [(_mean_log(one.baseline), _mean_log(one.candidate)) for one in usable]
    levels, shifts = [(old + new) / 2 for old, new in means], [new - old for old, new in means]
    error = statistics.stdev(shifts) / math.sqrt(len(shifts))
    return replace(
        matches[0],
        keys=keys,
        baseline=_scores(zip((one.baseline for one in usable), levels, strict=True)),
        candidate=_scores(zip((one.candidate for one in usable), levels, strict=True)),
        examples=[row for one in matches for row in one.examples],
        counterparts=[row for one in matches for row in one.counterparts],
        least_p=p_value(statistics.fmean(shifts) / error, len(shifts) - 1) if error else 0,
    )
