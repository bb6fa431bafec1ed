"""Reads a time line, and gives its counters at any moment."""

import bisect
import csv
import functools
import statistics
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import NamedTuple

from ...module_utils.base.problem import Problem
from ...module_utils.jobs.sampler import COLUMNS

# An interval with less than this share of the highest rate holds only the set-up of connections, or noise.
LEAST_TRAFFIC = 0.02
# So does all that comes before or after the load, if together it is less than this share of one busy interval.
MOST_CHATTER = 0.1
# A counter that stands still for this many seconds has stalled. For less, it may only be waiting for its refresh.
LEAST_STALL_SECONDS = 2


class Interval(NamedTuple):
    start: float
    end: float
    rate: float


@dataclass(frozen=True)
class Tally:
    """The readings of something that counts up. Between two of them it is taken to rise evenly."""

    times: list[float]
    values: list[float]

    def at(self, time: float) -> float:
        later = min(max(bisect.bisect(self.times, time), 1), len(self.times) - 1)
        (start, end), (low, high) = self.times[later - 1 : later + 1], self.values[later - 1 : later + 1]
        return low + (high - low) * min(max((time - start) / (end - start), 0), 1)

    def rate(self, start: float, end: float) -> float:
        return (self.at(end) - self.at(start)) / (end - start)

    def intervals(self) -> list[Interval]:
        return self._intervals

    @functools.cached_property
    def _intervals(self) -> list[Interval]:
        steps = pairwise(zip(self.times, self.values, strict=True))
        return [Interval(start, end, (high - low) / (end - start)) for (start, low), (end, high) in steps]

    def within(self, start: float, end: float) -> list[Interval]:
        return [one for one in self.intervals() if start <= one.start and one.end <= end]

    def active(self) -> tuple[float, float] | None:
        """When it began to rise, and when it stopped. Its first and last rise are taken to be as steep as the next."""
        return self._active

    @functools.cached_property
    def _active(self) -> tuple[float, float] | None:
        intervals = self.intervals()
        high = high_rate(intervals)
        chatter = MOST_CHATTER * high * statistics.median(one.end - one.start for one in intervals)
        busy = [
            one
            for one, (before, after) in zip(intervals, pairwise(self.values), strict=True)
            if one.rate > LEAST_TRAFFIC * high and min(after - self.values[0], self.values[-1] - before) > chatter
        ]
        if len(busy) < 3:
            return (busy[0].start, busy[-1].end) if busy else None
        first, last = busy[0], busy[-1]
        return (
            first.end - (first.end - first.start) * min(first.rate / busy[1].rate, 1),
            last.start + (last.end - last.start) * min(last.rate / busy[-2].rate, 1),
        )

    def is_stepwise(self) -> bool:
        """Whether it is refreshed less often than it was read. Broadcom's NICs refresh theirs once a second."""
        start, end = self.active() or (0, 0)
        load = [one for one in self.intervals() if one.end > start and one.start < end]
        rests = (list(some) for rose, some in groupby(load, lambda one: one.rate > 0) if not rose)
        return len(load) == 1 or any(some[-1].end - some[0].start < LEAST_STALL_SECONDS for some in rests)

    def sharpened(self, start: float, end: float) -> "Tally":
        """Returns it with the knowledge that it stood still just before `start`, and just after `end`."""
        readings = dict(zip(self.times, self.values, strict=True))
        before, after = bisect.bisect(self.times, start) - 1, bisect.bisect_left(self.times, end)
        readings |= {start: self.values[max(before, 0)], end: self.values[min(after, len(self.values) - 1)]}
        return Tally(sorted(readings), [readings[time] for time in sorted(readings)])


def high_rate(intervals: list[Interval]) -> float:
    """The rate when all goes well. Where there are enough intervals, a single burst does not set it."""
    rates = sorted((one.rate for one in intervals), reverse=True)
    return rates[0 if len(rates) < 5 else max(1, len(rates) // 20)] or rates[0]


class Timeline:
    def __init__(self, text: str) -> None:
        try:
            table = csv.DictReader(text.splitlines())
            # Released runs lack the last column.
            names = [name for name in COLUMNS.split(",") if name != "busiest" or name in (table.fieldnames or [])]
            rows = [{name: float(row[name]) for name in names if row[name] != ""} for row in table]
            # Two samples can fall within the clock's last digit.
            self.rows = list({row["seconds"]: row for row in rows}.values())
            self.end = self.rows[-1]["seconds"]
        except (KeyError, TypeError, ValueError, IndexError, csv.Error) as damage:
            raise Problem(f"The time line is cut or garbled: {damage!r}.") from damage
        # One reading of a time line asks for the same few counters many times.
        self.counter = functools.cache(self._counter)

    def _counter(self, *columns: str) -> Tally | None:
        """The sum of some columns. It is None if they were not read, or were set back meanwhile."""
        wanted = set(columns)
        rows = [row for row in self.rows if row.keys() >= wanted]
        values = [sum(map(row.__getitem__, columns)) for row in rows]
        if len(rows) < 2 or any(later < earlier for earlier, later in pairwise(values)):
            return None
        return Tally([row["seconds"] for row in rows], values)

    def traffic(self) -> Tally | None:
        return self.counter("tx_bytes", "rx_bytes")

    def progress(self, is_local: bool) -> Tally | None:
        """What shows the benchmark's pace: the bytes on the link, or without one those of its own I/O."""
        return self.counter("own_io_bytes") if is_local else self.traffic()
