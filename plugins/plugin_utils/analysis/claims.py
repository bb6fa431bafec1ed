"""Decides whether the samples support a sentence that says that two sides differ."""

import math
import statistics
from typing import NamedTuple

import scipy

from ..stats.precision import CLAIM_RISK, Estimate, contrast
from ..stats.welch import log_ratio, welch_tests
from .records import Cell
from .summaries import over_boots, plain_estimate

# For each sentence. An answer may be wrong one time in twenty, and has up to four such sentences. The rest of that
# is kept in hand, because repeats that follow each other closely scatter less than the host does.
RISK = 0.003
# The repeats of points that are planned to take fewer seconds than this follow each other more closely still.
SHORT_POINT, RISK_IF_SHORT = 30, 0.001
# The standard deviation of the drift between two points that all repeats of a run share, and so cannot show.
UNSEEN_DRIFT = 0.012
# With this many repeats a side, their scatter shows how calm the hosts are. They are still allowed this much drift.
MANY_REPEATS, LEAST_DRIFT = 6, 0.004
# Restless hosts drift by more than UNSEEN_DRIFT, and many repeats do not average that out. This is of the scatter.
RESTLESS = 0.25
# The least standard error. Two repeats may agree only because both started in the same one of two modes.
LEAST_ERROR = 0.003


class Difference(NamedTuple):
    is_shown: bool
    # The interval of the logarithm of the ratio. Only samples above zero have one.
    logs: tuple[float, float] | None

    def is_within(self, share: float) -> bool:
        return bool(self.logs and 1 - share < math.exp(min(self.logs[0], 0)) and self.logs[1] < math.log1p(share))


class Side(NamedTuple):
    cell: Cell
    # Its values, or their mean in each boot.
    samples: list[float]

    @property
    def mean(self) -> float:
        return self.cell.mean if self.cell.summed_up.estimate else statistics.fmean(self.samples)

    @property
    def boots(self) -> set[str]:
        return {one.get("boot", "") for one in self.cell.conditions}


def _unseen_drift(error: float, repeats: int, is_short: bool) -> float:
    """With many repeats, the drift is judged by how far those repeats may scatter."""
    if repeats < MANY_REPEATS:
        return UNSEEN_DRIFT
    freedom = 2 * (repeats - 1)
    # The upper 95% limit of the standard deviation of one repeat.
    scatter = error * math.sqrt(repeats / 2 * freedom / scipy.special.chdtri(freedom, 0.95))
    scatter *= 2 if is_short else 1
    return max(LEAST_DRIFT, min(scatter, UNSEEN_DRIFT), RESTLESS * scatter)


def difference(
    before: list[float], after: list[float], choices: int = 1, seconds: float = math.inf
) -> Difference | None:
    """Returns None if a side has one sample. The risk is divided among `choices`, such as the pairs of a run."""
    is_short, repeats = seconds < SHORT_POINT, min(len(before), len(after))
    if repeats < 2:
        return None
    tail = (RISK_IF_SHORT if is_short else RISK) / choices / 2
    normal = scipy.special.ndtri(tail)
    if (logs := log_ratio(before, after)) is None:
        (test,) = filter(None, welch_tests([(before, after)]))
        margin = math.hypot(test.margin(2 * tail), normal * UNSEEN_DRIFT * statistics.fmean(before))
        return Difference(abs(test.shift) > margin, None)
    shift, error = logs
    # With as many samples on each side this is Student's test, which then holds for unequal spreads too.
    noise = scipy.special.stdtrit(2 * (repeats - 1), tail) * max(error, LEAST_ERROR)
    margin = math.hypot(noise, normal * _unseen_drift(error, repeats, is_short))
    return Difference(abs(shift) > margin, (shift - margin, shift + margin))


def _estimate_of(side: Side, has_own_boots: bool) -> Estimate:
    """That of a sampled point is the one by which the scheduler stopped. Any other still lacks its drift."""
    summary = side.cell.summed_up
    if summary.estimate and summary.is_sampled:
        return over_boots(summary.estimate, side.samples) if has_own_boots else summary.estimate
    own = (summary.estimate or plain_estimate(side.samples)).with_repeats(len(side.samples))
    # Both limits are those of a difference, of which each side has half the variance.
    error, drift = max(own.error, LEAST_ERROR / math.sqrt(2)), UNSEEN_DRIFT / math.sqrt(2)
    return own._replace(error=error, unseen=math.hypot(own.unseen, drift))


def by_estimates(base: Side, other: Side, choices: int = 1) -> Difference | None:
    """Returns None unless a side is sampled or pooled, both have an interval, and both are above zero."""
    sides = base, other
    if not (any(one.cell.summed_up.estimate for one in sides) and all(one.cell.interval for one in sides)):
        return None
    has_own_boots = base.boots.isdisjoint(other.boots)
    before, after = (_estimate_of(side, has_own_boots) for side in sides)
    if not (found := contrast(before, after, took_turns=not has_own_boots)):
        return None
    margin = found.margin(CLAIM_RISK / choices)
    return Difference(abs(found.shift) > margin, (found.shift - margin, found.shift + margin))


def between(base: Side, other: Side, choices: int = 1, seconds: float = math.inf) -> Difference | None:
    """Returns None if a side has no interval."""
    if not (base.cell.interval and other.cell.interval):
        return None
    return by_estimates(base, other, choices) or difference(base.samples, other.samples, choices, seconds)


def interval_in_words(found: Difference) -> str:
    if found.logs is None:
        return ""
    # Its ends would be of no use to a reader.
    if max(map(abs, found.logs)) > math.log(1000):
        return "; the 95% interval reaches beyond a factor of 1,000"
    low, high = (100 * math.expm1(end) for end in found.logs)
    return f"; 95% interval {low:+,.1f}% to {high:+,.1f}%"
