"""The tests: Welch's for a key, and one for a shift that a series shares."""

import math
import statistics
from typing import NamedTuple

# SciPy loads each of its parts at first use. They take up to a second, and many reports need none.
import scipy

FALSE_DISCOVERY_RATE = 0.05
# The width of fio's latency bins, as a share of the value.
RESOLUTION = 1 / 64


class Test(NamedTuple):
    """A test of the candidate's mean minus the baseline's."""

    # None if neither side has any spread.
    t: float | None
    df: float
    p: float
    low: float
    high: float

    def least_difference(self, alpha: float) -> float:
        """Whose p would be alpha."""
        return (
            (self.high - self.low)
            / 2
            * float(scipy.special.stdtrit(self.df, alpha / 2) / scipy.special.stdtrit(self.df, 0.025))
        )


def welch(baseline: list[float], candidate: list[float]) -> Test | None:
    if min(len(baseline), len(candidate)) < 2:
        return None
    # SciPy's ttest_ind takes a millisecond to check its arguments, which is most of a large comparison's time.
    shares = [(statistics.variance(side) / len(side), len(side) - 1) for side in (baseline, candidate)]
    variance = sum(share for share, _ in shares)
    if not variance:
        return _without_spread(baseline, candidate)
    df = 1 / sum((share / variance) ** 2 / freedom for share, freedom in shares)
    difference, error = statistics.fmean(candidate) - statistics.fmean(baseline), math.sqrt(variance)
    t, margin = difference / error, float(scipy.special.stdtrit(df, 0.975)) * error
    return Test(t, df, 2 * float(scipy.special.stdtr(df, -abs(t))), difference - margin, difference + margin)


def _without_spread(baseline: list[float], candidate: list[float]) -> Test:
    """Equal samples were rounded, not exact. Taken as exact, a step of one bin would be certain."""
    difference, sizes = candidate[0] - baseline[0], (len(baseline), len(candidate))
    error = RESOLUTION / 2 * max(abs(baseline[0]), abs(candidate[0])) * math.sqrt(1 / sizes[0] + 1 / sizes[1])
    df = sum(sizes) - 2
    p = 2 * float(scipy.special.stdtr(df, -abs(difference) / error)) if error else 1.0
    margin = float(scipy.special.stdtrit(df, 0.975)) * error
    return Test(None, df, p, difference - margin, difference + margin)


def adjusted(p_values: list[float]) -> list[float]:
    """Benjamini and Yekutieli's q values, which hold for tests that depend on each other, as a point's metrics do."""
    return [float(q) for q in scipy.stats.false_discovery_control(p_values, method="by")] if p_values else []


def alpha_per_discovery(tests: int) -> float:
    """Under that procedure a test is significant if its p is at most this, times the discoveries with it."""
    return FALSE_DISCOVERY_RATE / tests / sum(1 / rank for rank in range(1, tests + 1))


def samples_to_show(difference: float, baseline: list[float], candidate: list[float], alpha: float) -> int:
    """About how many samples a side, with the spread of these, would make that difference significant.

    It is asked when these have not been enough, so the answer is always more.
    """
    variance = statistics.variance(baseline) + statistics.variance(candidate)
    count = max(len(baseline), len(candidate)) + 1
    while -float(scipy.special.stdtrit(2 * count - 2, alpha / 2)) * math.sqrt(variance / count) > difference:
        count += 1 + count // 10
    return count
