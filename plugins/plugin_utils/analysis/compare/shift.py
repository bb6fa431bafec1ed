"""The test for a small shift that all keys of a series share."""

import math
import statistics
from collections.abc import Iterator
from dataclasses import replace

from ...model.grouping import grouped
from ...stats.welch import p_value
from .changes import Change, Values
from .estimated import shared_by
from .matching import Pairing

LEAST_KEYS_IN_A_SERIES = 3


def _mean_log(values: Values) -> float:
    return statistics.fmean(map(math.log, values.values()))


def _scores(side: list[Values], level: float) -> Values:
    """Returns each repeat's geometric mean over the keys, with each key scaled to the logarithm `level`.

    All keys weigh the same, however many repeats they have. So a key that lacks some counts for more in the others.
    """
    logs = dict.fromkeys((repeat for values in side for repeat in values), level)
    for values, mean in zip(side, map(_mean_log, side), strict=True):
        for repeat, value in values.items():
            logs[repeat] += (math.log(value) - mean) * len(logs) / len(values) / len(side)
    return {repeat: math.exp(log) for repeat, log in logs.items()}


def _as_series(keys: dict[str, str], changes: list[Change]) -> Change | None:
    """Returns one change for all the keys of a series, if it has enough.

    Points that were measured in one pass share its disturbances, so a repeat is one sample, however many keys it has.
    The shift must also stand out among the keys, or one large change would pass for a small shared one.
    """
    usable = [one for one in changes if one.test and min(*one.baseline.values(), *one.candidate.values()) > 0]
    if len(usable) < LEAST_KEYS_IN_A_SERIES:
        return None
    shifts = [
        one.contrast.shift if one.contrast else _mean_log(one.candidate) - _mean_log(one.baseline) for one in usable
    ]
    shift, error = statistics.fmean(shifts), statistics.stdev(shifts) / math.sqrt(len(shifts))
    contrasts = [one.contrast for one in usable if one.contrast]
    return replace(
        changes[0],
        keys=keys,
        baseline=_scores([one.baseline for one in usable], -shift / 2),
        candidate=_scores([one.candidate for one in usable], shift / 2),
        examples=[row for one in changes for row in one.examples],
        counterparts=[row for one in changes for row in one.counterparts],
        notes=[],
        test=None,
        estimates=(None, None),
        raced=False,
        # Repeats of the same number were not near in time in an adaptive run, so their scores are no samples.
        contrast=shared_by(contrasts) if len(contrasts) == len(usable) else None,
        spread=[],
        erratic=any(one.erratic for one in usable),
        roughness=statistics.fmean(one.roughness for one in usable),
        least_p=p_value(shift / error, len(shifts) - 1) if error else 0,
    )


def _series_columns(pairing: Pairing) -> list[str]:
    """Without a column `series`, a series is what differs only in keys that are numbers."""
    if pairing.ours:
        return [name for name in pairing.columns if name not in ("sweep", "x_name", "x")]
    if "series" in pairing.columns:
        return [name for name in pairing.columns if name in ("pair", "suite", "series", "direction")]
    texts = [name for name in pairing.columns if not all(one.keys[name][:1].isdecimal() for one in pairing.keys)]
    return texts if len(texts) < len(pairing.columns) else []


def series_of(pairing: Pairing) -> Iterator[Change]:
    columns, alike = _series_columns(pairing), (one for one in pairing.keys if not one.unlike)
    for key, group in grouped(alike, lambda one: (*(one.keys[name] for name in columns), one.unit, one.metric)).items():
        if series := _as_series(dict(zip(columns, key, strict=False)), group):
            yield series
