"""Means, and their 95% intervals."""

import math
import statistics
from collections.abc import Iterable
from typing import NamedTuple

import scipy

from ..model.grouping import Key, grouped

# Up to this share of a mean, an interval is about the same on a linear and on a logarithmic scale.
NARROW = 0.1


class Interval(NamedTuple):
    low: float
    high: float
    # Whether it reaches as far below the mean as above it.
    even: bool


def means_by(samples: Iterable[tuple[Key, float]]) -> dict[Key, float]:
    """Takes samples, each with its group, and returns each group's mean."""
    groups = grouped(samples, lambda sample: sample[0])
    return {group: statistics.fmean(value for _, value in some) for group, some in groups.items()}


def quantile(df: float, alpha: float = 0.05) -> float:
    """Returns Student's t for a two-sided interval."""
    return -float(scipy.special.stdtrit(df, alpha / 2))


def around(mean: float, margin: float, may_be_negative: bool = False) -> Interval:
    """A wide interval is taken on a logarithmic scale, where it cannot reach below zero."""
    if may_be_negative or mean <= 0 or margin <= NARROW * mean:
        return Interval(mean - margin, mean + margin, even=True)
    factor = math.exp(margin / mean)
    return Interval(mean / factor, mean * factor, even=False)


def interval_of_mean(values: list[float]) -> Interval:
    """Returns Student's interval of two or more values."""
    margin = quantile(len(values) - 1) * statistics.stdev(values) / math.sqrt(len(values))
    return around(statistics.fmean(values), margin, min(values) < 0)
