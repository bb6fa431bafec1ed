"""Made-up latencies in fio's bins, whose true percentiles are known: a log-normal peak with a Pareto tail."""

from typing import NamedTuple

import numpy as np
import scipy

from plugins.plugin_utils.analysis.summaries import plain_estimate
from plugins.plugin_utils.model.metrics import percentile
from plugins.plugin_utils.stats.percentiles import Pool

EDGES = np.concatenate([*(2.0**power * (1 + np.arange(64) / 64) for power in range(14)), [2.0**14]])
TIMES = (EDGES[1:] + EDGES[:-1]) / 2
STARTS = 4000


class Shape(NamedTuple):
    # The width of the peak, the share of the operations in the tail, and the tail's exponent.
    width: float = 0.1
    tail: float = 0.02
    exponent: float = 2.5
    # Of the logarithms of the factors by which each start scales all times, and the tail's share.
    start: float = 0.01
    of_tail: float = 0.1
    # The chance of a slow start, and its factors on the same two.
    chance: float = 0
    slower: float = 1
    more_tail: float = 1


SHAPES = {
    "calm": Shape(start=0, of_tail=0),
    "heavy tail": Shape(exponent=1.2),
    "starts differ by 3%": Shape(start=0.03),
    "starts differ by more than the peak is wide": Shape(width=0.01, tail=0.0005, exponent=2, start=0.03),
    "the tail's share differs by a factor of 2": Shape(exponent=1.5, of_tail=0.7),
    "1 start in 5 is 5% slower": Shape(width=0.05, chance=0.2, slower=1.05),
    "1 start in 10 is 30% slower": Shape(chance=0.1, slower=1.3),
    "1 start in 10 has ten times the tail": Shape(tail=0.005, exponent=1.5, chance=0.1, more_tail=10),
}


def pooled(histograms, level):
    return Pool(histograms).percentile(level, plain_estimate([percentile(one, level) for one in histograms]))


class Tails:
    """Many starts of a tool, from which repeats are drawn."""

    def __init__(self, shape, seed):
        self.chance = chance = np.random.default_rng(seed)
        is_slow = chance.random((STARTS, 1)) < shape.chance
        scale = chance.lognormal(0, shape.start, (STARTS, 1)) * np.where(is_slow, shape.slower, 1)
        tail = shape.tail * chance.lognormal(0, shape.of_tail, (STARTS, 1)) * np.where(is_slow, shape.more_tail, 1)
        times = EDGES / (5 * scale)
        self.beyond = (1 - tail) * scipy.special.ndtr(-np.log(times) / shape.width)
        self.beyond += tail * np.minimum(1, times**-shape.exponent)
        self.beyond[:, 0], self.beyond[:, -1] = 1, 0
        # A slower start does fewer operations in its time.
        self.rates = 1 / scale[:, 0]

    def truth(self, level):
        reached = 1 - np.average(self.beyond, axis=0, weights=self.rates)
        return float(np.exp(np.interp(level / 100, reached, np.log(EDGES))))

    def histogram(self, operations):
        start = self.chance.integers(STARTS)
        counts = self.chance.multinomial(round(operations * self.rates[start]), np.abs(np.diff(self.beyond[start])))
        return dict(zip(TIMES[counts > 0].tolist(), counts[counts > 0].tolist(), strict=True))

    def trials(self, count, repeats, level, beyond):
        """Returns the share of the intervals that hold the truth, and their median half-width as a logarithm.

        `beyond` is the number of operations that all repeats together have beyond the percentile.
        """
        truth, each = self.truth(level), beyond / (1 - level / 100) / repeats
        found = [pooled([self.histogram(each) for _ in range(repeats)], level).interval for _ in range(count)]
        held = np.mean([one.low <= truth <= one.high for one in found])
        return float(held), float(np.median([np.log(one.high / one.low) / 2 for one in found]))
