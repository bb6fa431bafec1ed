"""Tests one run against several others, whose spread says where one more run of the same kind would fall."""

import math
from collections.abc import Sequence
from statistics import fmean, stdev
from typing import NamedTuple

import numpy as np
import scipy

from .means import NARROW, quantile
from .steps import LEAST_JUMP, LEAST_NOISE
from .welch import RESOLUTION, Test, p_value

# The chance that noise puts a run as far from the others as an odd one must be, and how many others it takes to say so.
ODD_RISK, FEWEST_USUAL = 0.002, 3


class Night(NamedTuple):
    """One key's value in the lone run, and its values in the others."""

    value: float
    # The runs that give the level, and those that give the spread, of which there must be two or more.
    level: Sequence[float]
    spread: Sequence[float]
    # How many times the variance of the others the lone run has, because it has fewer repeats.
    roughness: float = 1

    @property
    def is_positive(self) -> bool:
        return min(self.value, *self.level, *self.spread) > 0


def odd_runs(values: Sequence[float], lower_is_better: bool) -> list[int]:
    """Returns the places of the runs that lie far from the usual level. Of two equal halves, the better is usual."""
    if min(values) <= 0:
        return []
    logs = list(map(math.log, values))
    middle = sorted(logs, reverse=lower_is_better)[len(logs) // 2]
    places = sorted(range(len(logs)), key=lambda place: abs(logs[place] - middle))
    for count in range(max(math.ceil(len(logs) / 2), FEWEST_USUAL), len(logs)):
        usual = [logs[place] for place in places[:count]]
        gap = min(abs(logs[place] - fmean(usual)) for place in places[count:])
        if gap > LEAST_JUMP and gap > quantile(count - 1, ODD_RISK) * stdev(usual) * math.sqrt(1 + 1 / count):
            return sorted(places[count:])
    return []


def _variance(values: Sequence[float]) -> float:
    """Of positive values, as a share of their mean. Equal values were rounded, as fio's percentiles are."""
    noise = float(np.std(values, ddof=1)) / fmean(values) if min(values) < max(values) else RESOLUTION / 2
    return max(noise, LEAST_NOISE) ** 2


def _typical(variances: Sequence[float], freedoms: Sequence[int]) -> tuple[float, float]:
    """Returns the keys' typical variance, and for how many runs it counts: the more alike they are, the more.

    This is the prior of Smyth's moderated t. Keys that share their noise look more alike than they are, so it never
    counts for more than a key's own runs.
    """
    if len(variances) < 2:
        return 0, 0
    half = np.array(freedoms) / 2
    logs = np.log(variances) - scipy.special.digamma(half) + np.log(half)
    unlike = float(logs.var(ddof=1) - scipy.special.polygamma(1, half).mean())
    weight = min(1 + 2 / unlike if unlike > 0 else math.inf, len(variances) - 1, min(freedoms))
    return math.exp(logs.mean() + scipy.special.digamma(weight / 2) - math.log(weight / 2)), weight


def _test(shift: float, error: float, df: float, scale: float | None = None) -> Test:
    return Test(shift / error, df, p_value(shift / error, df), shift, error, scale)


def _plain_test(night: Night, width: float) -> Test:
    """Of values that have no logarithm, and no share of a mean by which to borrow from other keys."""
    shift, df = night.value - fmean(night.level), len(night.spread) - 1
    noise = stdev(night.spread) or RESOLUTION / 2 * max(abs(night.value), abs(night.spread[0]))
    return _test(shift, noise * width, df) if noise else Test(None, df, 1, 0, 0)


def prediction_tests(nights: Sequence[Night], lone_is_baseline: bool = False) -> list[Test]:
    """Takes the keys of one metric, which lend each other their spread. With one key, it is the textbook's interval."""
    own = {place: _variance(one.spread) for place, one in enumerate(nights) if one.is_positive}
    typical, weight = _typical([*own.values()], [len(nights[place].spread) - 1 for place in own])
    tests = []
    for place, night in enumerate(nights):
        width, level = math.sqrt(night.roughness + 1 / len(night.level)), fmean(night.level)
        if place not in own:
            test = _plain_test(night, width)
        else:
            df = len(night.spread) - 1 + weight
            error = width * math.sqrt((own[place] * (df - weight) + typical * weight) / df)
            test = _test(night.value - level, error * level, df)
            if test.margin() > NARROW * level:
                test = _test(math.log(night.value / level), error, df, night.value if lone_is_baseline else level)
        tests.append(test._replace(t=test.t and -test.t, shift=-test.shift) if lone_is_baseline else test)
    return tests
