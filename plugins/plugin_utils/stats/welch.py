"""Welch's test of two sides, and the correction for many such tests."""

import math
import warnings
from collections.abc import Iterator, Sequence
from itertools import starmap
from statistics import fmean
from typing import Any, Literal, NamedTuple

import numpy as np

# SciPy loads each of its parts at first use. They take up to a second, and many reports need none.
import scipy

from .means import NARROW, quantile
from .precision import Contrast

FALSE_DISCOVERY_RATE = 0.05
# The width of fio's latency bins, as a share of the value.
RESOLUTION = 1 / 64
# A ratio beyond e to this power would overflow, and says no more than this one.
MOST_LOG = 200
# The samples of the baseline, and those of the candidate.
Sides = tuple[list[float], list[float]]


class Test(NamedTuple):
    """A test of the candidate against the baseline."""

    # None if neither side has any spread.
    t: float | None
    df: float
    p: float
    # The difference of the means, or of the means of the logarithms, and its standard error.
    shift: float
    error: float
    # The baseline's mean, where the shift is one of logarithms.
    scale: float | None = None
    # The least that the difference can be.
    least: float = -math.inf
    # The error that repeats share, beside `error`.
    unseen: float = 0

    def difference(self, shift: float) -> float:
        """Returns a shift in the unit of the samples."""
        return max(shift, self.least) if self.scale is None else self.scale * math.expm1(min(shift, MOST_LOG))

    def shift_of(self, difference: float) -> float:
        if self.scale is None:
            return difference
        return math.log1p(difference / self.scale) if difference > -self.scale else -MOST_LOG

    def margin(self, alpha: float = 0.05) -> float:
        """Returns the shift whose p would be alpha."""
        return Contrast(self.shift, self.error, self.df, self.unseen).margin(alpha)

    @property
    def low(self) -> float:
        """The lower end of the 95% interval of the candidate minus the baseline."""
        return self.difference(self.shift - self.margin())

    @property
    def high(self) -> float:
        return self.difference(self.shift + self.margin())


def p_value(t: float, df: float) -> float:
    return 2 * float(scipy.special.stdtr(df, -abs(t)))


def of_contrast(found: Contrast, scale: float) -> Test:
    """Its p is the risk at which the interval just reaches zero. `scale` is the baseline's mean."""
    t, low, high = found.shift / math.hypot(found.error, found.unseen), -float(MOST_LOG), 0.0
    for _ in range(32):
        middle = (low + high) / 2
        low, high = (middle, high) if found.margin(math.exp(middle)) > abs(found.shift) else (low, middle)
    return Test(t, found.df, math.exp(high), found.shift, found.error, scale, unseen=found.unseen)


def _varies(baseline: list[float], candidate: list[float]) -> bool:
    return min(baseline) < max(baseline) or min(candidate) < max(candidate)


def _shift(old: Any, new: Any) -> tuple[Any, Any]:
    """Returns the difference of the means and its standard error: of two sides, or of each column of two tables."""
    errors = (np.std(side, axis=0, ddof=1) / math.sqrt(len(side)) for side in (old, new))
    return np.mean(new, axis=0) - np.mean(old, axis=0), np.hypot(*errors)


def _of_equal_samples(baseline: list[float], candidate: list[float], rounding: float) -> Test:
    """Equal samples were rounded, not exact. Taken as exact, a step of one bin would be certain."""
    shift, error = candidate[0] - baseline[0], rounding / 2 * math.sqrt(1 / len(baseline) + 1 / len(candidate))
    df = len(baseline) + len(candidate) - 2
    return Test(None, df, p_value(shift / error, df) if error else 1.0, shift, error)


def _tests(pairs: dict[int, Sides], rounding: float | None = None) -> Iterator[tuple[int, Test]]:
    """A call of SciPy costs far more than its arithmetic, so one call tests all pairs of the same sizes."""
    by_sizes: dict[tuple[int, int], list[int]] = {}
    for place, (baseline, candidate) in pairs.items():
        if _varies(baseline, candidate):
            by_sizes.setdefault((len(baseline), len(candidate)), []).append(place)
        else:
            level = max(abs(baseline[0]), abs(candidate[0]))
            yield place, _of_equal_samples(baseline, candidate, rounding or RESOLUTION * level)
    for places in by_sizes.values():
        old, new = (np.transpose([pairs[place][side] for place in places]) for side in (0, 1))
        # SciPy warns if one side's samples are all equal, as those of a percentile often are.
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            found = scipy.stats.ttest_ind(new, old, equal_var=False)
        rows = np.transpose([found.statistic, found.df, found.pvalue, *_shift(old, new)]).tolist()
        yield from zip(places, starmap(Test, rows), strict=True)


def _logs(baseline: list[float], candidate: list[float]) -> Sides | None:
    return (list(map(math.log, baseline)), list(map(math.log, candidate))) if min(*baseline, *candidate) > 0 else None


def log_ratio(baseline: list[float], candidate: list[float]) -> tuple[float, float] | None:
    """Returns the shift and the error that a test on logarithms has, without the time that scipy.stats takes to load.

    That takes two samples a side, all of them above zero.
    """
    if not (logs := _logs(baseline, candidate)):
        return None
    if _varies(*logs):
        shift, error = _shift(*logs)
        return float(shift), float(error)
    test = _of_equal_samples(*logs, RESOLUTION)
    return test.shift, test.error


def welch_tests(pairs: Sequence[Sides]) -> list[Test | None]:
    """Tests each pair that has two samples a side. Positive quantities are compared on a logarithmic scale.

    Where the interval is narrow, both scales agree. The plain test is then given, as it is the one that others publish.
    """
    tests = dict(_tests({place: pair for place, pair in enumerate(pairs) if min(map(len, pair)) > 1}))
    wide = {}
    for place, test in tests.items():
        baseline, candidate = pairs[place]
        if min(*baseline, *candidate) >= 0 and test.margin() > NARROW * min(fmean(baseline), fmean(candidate)):
            if logs := _logs(baseline, candidate):
                wide[place] = logs
            else:
                # A count can be zero, which has no logarithm. But it cannot fall by more than all of it.
                tests[place] = test._replace(least=-fmean(baseline))
    tests |= {place: test._replace(scale=fmean(pairs[place][0])) for place, test in _tests(wide, RESOLUTION)}
    return [tests.get(place) for place in range(len(pairs))]


def adjusted(p_values: list[float], any_dependence: bool = True) -> list[float]:
    """Benjamini and Yekutieli's q values, which hold however the tests depend on each other, or else Hochberg's."""
    method: Literal["bh", "by"] = "by" if any_dependence else "bh"
    return [float(q) for q in scipy.stats.false_discovery_control(p_values, method=method)] if p_values else []


def alpha_per_discovery(tests: int, any_dependence: bool = True) -> float:
    """Under that procedure a test is significant if its p is at most this, times the discoveries with it."""
    return FALSE_DISCOVERY_RATE / tests / (sum(1 / rank for rank in range(1, tests + 1)) if any_dependence else 1)


def samples_to_show(shift: float, test: Test, samples: int, *alphas: float) -> int:
    """Returns about how many samples a side would put a shift beyond the margins of these alphas, added up.

    The test has `samples` on its smaller side. They have not been enough, so the answer is always more.
    """
    count = samples + 1
    while sum(quantile(2 * count - 2, alpha) for alpha in alphas) * test.error * math.sqrt(samples / count) > shift:
        count += 1 + count // 10
    return count
