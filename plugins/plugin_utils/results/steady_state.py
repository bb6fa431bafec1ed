"""SNIA's rule for steady state."""

import statistics
from typing import NamedTuple

# As shares of the window's mean.
MOST_RANGE, MOST_DRIFT = 0.2, 0.1


class Window(NamedTuple):
    """The last rounds' values."""

    size: int
    mean: float
    # From the least to the greatest, and from the fitted line's start to its end, as shares of the mean.
    range: float
    drift: float

    @property
    def steady(self) -> bool:
        return self.range <= MOST_RANGE and abs(self.drift) <= MOST_DRIFT


def last_window(values: list[float], size: int) -> Window | None:
    if len(values) < size:
        return None
    last, mean = values[-size:], statistics.fmean(values[-size:])
    slope = statistics.linear_regression(range(size), last).slope
    return Window(size, mean, (max(last) - min(last)) / mean, slope * (size - 1) / mean)
