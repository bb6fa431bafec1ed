"""Percentiles of all the operations of a point's repeats, with an interval from how those repeats differ.

Operations of one start of a tool share its luck, so their number says little about the error. The interval therefore
reaches as far as the wider of two that count repeats:

- Woodruff's takes each repeat's share of operations beyond the percentile, and reads the interval of their common
  share off the pooled histogram.
- That cannot reach beyond the slowest start that was seen. So the other is from the scatter of the repeats' own
  percentiles, and counts only as many repeats as hold the tail between them.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import scipy

from ..model.records import Histogram
from .means import NARROW, Interval, quantile
from .precision import Estimate

# A bin is up to 1/64 of its time wide, and is named by its middle.
HALF_A_BIN = 1 / 128
NORMAL = quantile(math.inf)


class Percentile(NamedTuple):
    # For holding it against another.
    estimate: Estimate
    interval: Interval


def interval_of_share(parts: Any, wholes: Any) -> tuple[float, float]:
    """Returns the 95% interval of the share of all operations that some are. It takes both counts for each repeat."""
    count, total = len(wholes), wholes.sum()
    share = float(parts.sum() / total)
    if not 0 < share < 1:
        return share, share
    between = math.sqrt(count / (count - 1) * ((parts - share * wholes) ** 2).sum()) / total
    # Repeats may agree by chance better than independent operations would.
    margin = max(quantile(count - 1) * between, NORMAL * math.sqrt(share * (1 - share) / total))
    # On this scale, it stays between 0 and 1.
    middle, reach = scipy.special.logit(share), margin / (share * (1 - share))
    return float(scipy.special.expit(middle - reach)), float(scipy.special.expit(middle + reach))


class Pool:
    """The histograms of two or more repeats. None of them is empty."""

    def __init__(self, histograms: Sequence[Histogram]) -> None:
        self._times = np.array(sorted(set().union(*histograms)))
        self._counts = np.zeros((len(histograms), len(self._times)))
        for row, one in zip(self._counts, histograms, strict=True):
            row[np.searchsorted(self._times, list(one))] = list(one.values())
        self._reached = self._counts.sum(axis=0).cumsum()
        self.operations = int(self._reached[-1])

    def _bin(self, share: float) -> int:
        """The first by which that share of the operations is reached, as in fio."""
        return int(np.searchsorted(self._reached, max(share * self.operations, 1)))

    def _beyond(self, share: float) -> Any:
        """Each repeat's operations beyond that share of all. The bin in which it is reached is split."""
        at = self._bin(share)
        inside = self._counts[:, at]
        part = (self._reached[at] - share * self.operations) / inside.sum()
        return self._counts[:, at + 1 :].sum(axis=1) + part * inside

    def percentile(self, level: float, own: Estimate) -> Percentile:
        """`own` is the estimate of the mean of the repeats' own percentiles. Its allowance for drift is kept."""
        beyond = self._beyond(level / 100)
        least, most = interval_of_share(beyond, self._counts.sum(axis=1))
        # A time of zero has no logarithm, and a nanosecond is the finest bin.
        low, value, high = (
            max(float(self._times[self._bin(one)]), 0.001) for one in (1 - most, level / 100, 1 - least)
        )
        of_own = own.scatter * math.sqrt(beyond @ beyond) / beyond.sum()
        errors = [max(math.log(ratio) / quantile(own.df), of_own) for ratio in (value / low, high / value)]
        down, up = (own._replace(error=error).margin() + HALF_A_BIN for error in errors)
        estimate = own._replace(mean=value, error=max(errors), unseen=math.hypot(own.unseen, HALF_A_BIN))
        if (reach := math.expm1(max(down, up))) <= NARROW:
            return Percentile(estimate, Interval(value * (1 - reach), value * (1 + reach), even=True))
        return Percentile(estimate, Interval(value * math.exp(-down), value * math.exp(up), even=False))
