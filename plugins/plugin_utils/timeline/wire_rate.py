"""The rate that a NIC counted in the measured time, and how exactly its time line tells it."""

import math
import statistics
from typing import NamedTuple

from .counters import Tally
from .window import MeasuredTime, Span

# The counters of these drivers are up to this many seconds old.
SLOW_DRIVERS, REFRESH_SECONDS = ("bnxt", "i40e"), 1
# With samples this far apart, such a counter can rise between any two, just as one that is always current does.
LEAST_BLIND_INTERVAL = 0.75
# An interval with this many times the rise of both its neighbours may hold two refreshes.
DOUBLE_STEP = 1.8
# Samples come a little late, so equal steps seem to differ by up to this share.
STEP_NOISE = 0.04


class Counted(NamedTuple):
    """In bytes a second. The true rate is between `least` and `most`."""

    rate: float
    least: float
    most: float


def _largest_step(counter: Tally) -> float:
    return max(one.rate * (one.end - one.start) for one in counter.intervals())


def _has_double_step(traffic: Tally, active: Span) -> bool:
    rates = [one.rate for one in traffic.intervals()[:-1] if one.end > active[0] and one.start < active[1]]
    return any(
        rate > DOUBLE_STEP * max(before, after)
        for before, rate, after in zip(rates, rates[1:], rates[2:], strict=False)
    )


def _steady_rate(counter: Tally, window: Span) -> float | None:
    """Of the window's inner intervals, if each holds a whole number of equal steps.

    That is how an even load looks on a counter that is refreshed about as often as it is read. Such a counter has one
    age at the window's start and another at its end, so the window's own rate may be off.
    """
    whole = counter.within(*window)
    inner = whole[1:-1] if len(whole) > 3 else whole
    least = min((one.rate for one in inner), default=0)
    if len(inner) < 2 or not least or any(abs(math.remainder(one.rate / least, 1)) > STEP_NOISE for one in inner):
        return None
    return counter.rate(inner[0].start, inner[-1].end)


def _other_window(traffic: Tally, active: Span, measured: MeasuredTime, is_blind: bool) -> Span | None:
    """Traffic can be shorter than the tool says without a stall: it began late in the ramp, or is not yet counted."""
    first, last = active
    seconds = measured.seconds or last - first
    # The last sample comes when the process ends, and so out of step with the refreshes.
    end = min(last, traffic.times[-2]) if is_blind else last
    is_stall = last - first < seconds - (2 if is_blind else 0.5) * REFRESH_SECONDS
    if is_stall or (measured.goes_on and not is_blind):
        return None
    start = first + measured.lead if measured.goes_on else max(last - seconds, first)
    return (start, min(end, start + seconds)) if start < end else None


def counted_in(window: Span, counter: Tally, traffic: Tally, measured: MeasuredTime) -> Counted | None:
    """`counter` is all the `traffic`, or one way of it. Returns None if the time line does not bound the rate."""
    active, seconds = traffic.active(), measured.seconds or 0
    if not active:
        return Counted(0, 0, 0) if seconds >= REFRESH_SECONDS else None
    sharp = counter.sharpened(*active)
    rate = sharp.rate(*window)
    is_blind = statistics.median(one.end - one.start for one in traffic.intervals()) > LEAST_BLIND_INTERVAL
    steady = _steady_rate(counter, window)
    rates = [rate, sharp.rate(*(_other_window(traffic, active, measured, is_blind) or window))]
    if traffic.is_stepwise() or ((is_blind or steady) and _has_double_step(traffic, active)):
        # Either end of a window can be off by one step, whose size is known only if a whole one was seen.
        doubt = _largest_step(counter) / (window[1] - window[0])
        return Counted(rate, max(min(rates) - doubt, 0), max(rates) + doubt) if seconds >= 2 * REFRESH_SECONDS else None
    rates.append(steady or rate)
    return Counted(rate, min(rates), max(rates))
