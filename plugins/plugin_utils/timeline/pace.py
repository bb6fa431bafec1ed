"""What the rates of a point's intervals say: whether it stalled or drifted."""

import math
import statistics
from itertools import groupby

from .counters import LEAST_STALL_SECONDS, Interval, high_rate
from .wire_rate import REFRESH_SECONDS

# Below this share of the point's high rate, an interval is part of a stall.
STALLED = 0.1
LEAST_INTERVALS = 5
# A slope counts from this many standard errors on. Neighbouring intervals are alike, so two would be far too few.
SURE_SLOPE = 4


def least_stall(measured_seconds: float) -> float:
    """The seconds from which a stall counts. In a short time that is half of it, if no counter can lag as much."""
    return min(LEAST_STALL_SECONDS, max(measured_seconds / 2, 1.1 * REFRESH_SECONDS))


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
    middle = statistics.fmean(times)
    error = math.sqrt(scatter / (len(last) - 2) / sum((time - middle) ** 2 for time in times))
    # A few intervals fall on a line by chance more often than many do.
    is_sure = abs(slope) > SURE_SLOPE * error * len(last) / (len(last) - 2)
    return slope * (last[-1].end - last[0].start) / statistics.fmean(rates) if is_sure else 0
