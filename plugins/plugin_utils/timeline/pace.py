"""What the rates of a point's intervals say: whether it stalled or drifted, and how sure its mean is."""

import math
import statistics
from itertools import groupby, pairwise

from .counters import Interval, high_rate

# Below this share of the point's high rate, an interval is part of a stall.
STALLED = 0.1
LEAST_INTERVALS = 5
# A slope counts from this many standard errors on. Neighbouring intervals are alike, so two would be far too few.
SURE_SLOPE = 4
MOST_CORRELATION = 0.9
# Student's t for 95%, for 1 to 4 degrees of freedom.
STUDENT = (12.71, 4.30, 3.18, 2.78)


def longest_stall(intervals: list[Interval]) -> float:
    least = STALLED * high_rate(intervals)
    stalls = (list(some) for stalled, some in groupby(intervals, lambda one: one.rate <= least) if stalled)
    return max((some[-1].end - some[0].start for some in stalls), default=0)


def drift(intervals: list[Interval]) -> float | None:
    """The rise of a line through the last half of the intervals, as a share of their mean rate."""
    last = intervals[-max(len(intervals) // 2, LEAST_INTERVALS) :]
    times, rates = [(one.start + one.end) / 2 for one in last], [one.rate for one in last]
    if len(last) < LEAST_INTERVALS or not any(rates):
        return None
    slope, intercept = statistics.linear_regression(times, rates)
    scatter = sum((rate - intercept - slope * time) ** 2 for time, rate in zip(times, rates, strict=True))
    error = math.sqrt(scatter / (len(last) - 2) / (len(last) * statistics.pvariance(times)))
    return slope * (last[-1].end - last[0].start) / statistics.fmean(rates) if abs(slope) > SURE_SLOPE * error else 0


def _student(freedom: float) -> float:
    """SciPy would cost each worker a second or more. Beyond the table, this series is right to 1%."""
    if freedom < len(STUDENT) + 1:
        return STUDENT[max(int(freedom), 1) - 1]
    return 1.96 + 2.37 / freedom + 2.82 / freedom**2 + 2.56 / freedom**3


def margin(intervals: list[Interval]) -> float | None:
    """Half of the 95% interval of the mean rate, as a share of it.

    An interval's rate is taken to depend on the one before (an AR(1) process), which leaves fewer independent ones.
    """
    rates, count = [one.rate for one in intervals], len(intervals)
    if count < LEAST_INTERVALS or not any(rates):
        return None
    mean = statistics.fmean(rates)
    squares = sum((rate - mean) ** 2 for rate in rates)
    if not squares:
        return 0
    seen = sum((one - mean) * (other - mean) for one, other in pairwise(rates)) / squares
    # A short series shows less correlation than there is.
    correlation = min(max(seen + (1 + 4 * max(seen, 0)) / count, 0), MOST_CORRELATION)
    independent = max(count * (1 - correlation) / (1 + correlation), 2)
    return _student(independent - 1) * math.sqrt(squares / count / (independent - 1)) / mean
