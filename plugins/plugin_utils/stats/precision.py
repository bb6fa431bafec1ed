"""Intervals that stay true although a point stops repeating when its interval is narrow.

Student's interval does not: a few repeats may agree by chance, and the point would stop just then. Nor can it see a
drift that repeats close in time all share. So both are judged from a pool of points, and not from one.
"""

import bisect
import math
from collections.abc import Mapping
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
import scipy

from ..model.grouping import Key
from .means import Interval, around, quantile

# All sizes below are standard deviations, as shares of the mean.

# Each point's scatter counts as if it had this many more repeats, with the scatter that is typical of its pool.
LENT_REPEATS = 3
# A point that is far noisier than its pool is lent this share of its own variance instead.
UNTYPICAL = 0.25
# What is taken as typical before anything is known, and for how many degrees of freedom that counts.
USUAL_SCATTER, USUAL_DF = 0.01, 4
# Repeats that agree better than this do so by rounding.
LEAST_SCATTER = 0.001
# A slow mode that one start in five falls into is often missed by the first repeats. This fades as repeats are added.
RARE_START = 0.011
# What stays the same through a whole run, and not from one hour to the next.
LEAST_UNSEEN = 0.0025
# Repeats this far apart share little of their drift. Until the pool shows otherwise, the drift is of the usual size.
DRIFT_SECONDS, USUAL_DRIFT = 800, 0.012
# So much of the drift's variance is taken to be the hosts' own, and to move all points alike.
OF_THE_HOSTS = 0.5
# The sizes that the search for the drift tries.
SCATTERS, DRIFTS = np.geomspace(LEAST_SCATTER, 1, 30), np.geomspace(0.001, 0.3, 18)
# An answer has up to four sentences, which share 5%. The rest is kept in hand for noise that is not normal.
CLAIM_RISK = 0.004
# A comparison looks at its difference after every round. If it stopped as soon as a claim could be made, it would keep
# each one that chance brings up for a moment.
STOP_RISK = CLAIM_RISK / 3


class Repeats(NamedTuple):
    values: list[float]
    # When each began, in seconds.
    times: list[float]


class Estimate(NamedTuple):
    mean: float
    # The standard error that the scatter gives, as a share of the mean, and its degrees of freedom.
    error: float
    df: float
    # The error that the repeats share, and so cannot show.
    unseen: float
    repeats: int
    # The part of `unseen` that is drift.
    drift: float = 0

    def margin(self, risk: float = 0.05) -> float:
        """Returns the half-width of the interval, as a share of the mean."""
        return _margin(self.error, self.df, self.unseen, risk)

    @property
    def interval(self) -> Interval:
        return around(self.mean, self.margin() * abs(self.mean))

    @property
    def scatter(self) -> float:
        """The standard deviation of one repeat, as a share of the mean."""
        return self.error * math.sqrt(self.repeats)

    def with_repeats(self, count: int) -> "Estimate":
        """Returns what this would be with another number of repeats, if they scatter and drift as these do."""
        return self._replace(error=self.scatter / math.sqrt(count), df=self.df + count - self.repeats, repeats=count)

    def margin_with(self, count: int) -> float:
        """Returns the margin that so many repeats would give at best, which is on hosts that do not drift."""
        return self.with_repeats(count)._replace(unseen=math.hypot(LEAST_UNSEEN, RARE_START / count)).margin()

    def repeats_for(self, margin: float, most: int) -> int:
        """Returns how many repeats that margin takes at best, or `most` if that is not enough."""
        counts = range(self.repeats, most)
        return self.repeats + bisect.bisect(counts, False, key=lambda count: self.margin_with(count) <= margin)


class Contrast(NamedTuple):
    """The logarithm of the ratio of two means."""

    shift: float
    error: float
    df: float
    unseen: float

    def margin(self, risk: float = 0.05) -> float:
        return _margin(self.error, self.df, self.unseen, risk)

    @property
    def is_shown(self) -> bool:
        """Whether a comparison may stop for it."""
        return abs(self.shift) > self.margin(STOP_RISK)

    def is_within(self, share: float) -> bool:
        margin = self.margin(CLAIM_RISK)
        return share < 1 and math.log1p(-share) < self.shift - margin and self.shift + margin < math.log1p(share)


def _margin(error: float, df: float, unseen: float, risk: float) -> float:
    return math.hypot(quantile(df, risk) * error, float(scipy.special.ndtri(risk / 2)) * unseen)


def contrast(base: Estimate, other: Estimate, took_turns: bool = False) -> Contrast | None:
    """Returns None unless both means are above zero. The hosts' drift cancels if the sides took turns in one boot."""
    if min(base.mean, other.mean) <= 0:
        return None
    error = math.hypot(base.error, other.error)
    df = error**4 / (base.error**4 / base.df + other.error**4 / other.df)
    shared = OF_THE_HOSTS * min(base.drift, other.drift) ** 2 if took_turns else 0
    unseen = math.sqrt(base.unseen**2 + other.unseen**2 - 2 * shared)
    return Contrast(math.log(other.mean / base.mean), error, df, unseen)


def _deviations(values: list[float]) -> Any:
    """Returns each value's distance from the mean, as a share of it."""
    mean = fmean(values)
    return (np.array(values) - mean) / (abs(mean) or max(map(abs, values)) or 1)


def _typical_variance(deviations: list[Any]) -> float:
    """It is a mean of logarithms, so that a few wild points count for little. The logarithm of a variance is biased."""
    half = np.array([(len(one) - 1) / 2 for one in deviations])
    variances = np.maximum([one @ one for one in deviations] / (2 * half), LEAST_SCATTER**2)
    logs = np.log(variances) - scipy.special.digamma(half) + np.log(half)
    usual = fmean([logs.mean(), math.log(USUAL_SCATTER**2)], [2 * half.sum(), USUAL_DF])
    # What is usual may raise it but never lower it, or a few points on restless hosts would pass for calm.
    return math.exp(max(usual, logs.mean()))


def _shared(times: list[float]) -> Any:
    """Returns how much of their drift each two repeats share."""
    return np.exp(-((np.subtract.outer(times, times) / DRIFT_SECONDS) ** 2))


def _drift_variance(deviations: list[Any], shared: list[Any], typical: float) -> float:
    """Weighs each size of drift by how well it explains that repeats differ more when they lie further apart."""
    variances, drifts = SCATTERS[:, None, None] ** 2, DRIFTS[None, :, None] ** 2
    of_scatter = -LENT_REPEATS / 2 * (np.log(variances) + typical / variances)[:, :, 0]
    # Restless hosts drift more and very quiet ones less, so the usual size is kept near the scatter.
    usual = np.clip(USUAL_DRIFT**2, typical / 2**2, typical * 3**2)
    weights = np.log(DRIFTS) - DRIFTS**2 / (2 * usual)
    for own, matrix in zip(deviations, shared, strict=True):
        # Along these axes the deviations are independent. The first is their mean, which says nothing.
        centred = matrix - matrix.mean(axis=0) - matrix.mean(axis=1)[:, None] + matrix.mean()
        gains, axes = np.linalg.eigh(centred - 1)
        spreads = variances + drifts * np.maximum(gains[1:], 0)
        fits = -((own @ axes[:, 1:]) ** 2 / spreads + np.log(spreads)).sum(axis=2) / 2
        weights = weights + np.logaddexp.reduce(fits + of_scatter, axis=0)
    return float(scipy.special.softmax(weights) @ DRIFTS**2)


def estimates(pool: Mapping[Key, Repeats]) -> dict[Key, Estimate]:
    """Takes one metric of points that were measured on the same hosts. A point with one repeat gets no estimate."""
    pool = {key: one for key, one in pool.items() if len(one.values) > 1}
    if not pool:
        return {}
    deviations, shared = (
        [_deviations(one.values) for one in pool.values()],
        [_shared(one.times) for one in pool.values()],
    )
    typical = _typical_variance(deviations)
    drift, found = _drift_variance(deviations, shared, typical), {}
    for (key, one), own, matrix in zip(pool.items(), deviations, shared, strict=True):
        count = len(own)
        df = count - 1 + LENT_REPEATS
        lent = max(typical, UNTYPICAL * (own @ own) / (count - 1))
        variance = (own @ own + LENT_REPEATS * lent) / df
        in_common = math.sqrt(drift * (matrix.sum() - count) / (count * (count - 1)))
        unseen = math.hypot(in_common, LEAST_UNSEEN, RARE_START / count)
        found[key] = Estimate(fmean(one.values), math.sqrt(variance / count), df, unseen, count, in_common)
    return found
