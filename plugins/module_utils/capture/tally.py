"""Counts a device's requests by stream and by step of time, in memory that has a limit."""

from collections import Counter
from typing import Any, Dict, Iterable, List, Tuple

SECTOR = 512
# Beyond this, neighbouring steps are joined.
MOST_STEPS = 1800
# In sectors. Sizes above the first are rounded, by up to 3%, and the second is the largest that can be replayed.
LARGEST_EXACT, LARGEST = 128, 32768
# For how many requests the end of one is remembered. Long memories would take chance neighbours for a sequence, so
# only a sequence that has begun is waited for long. For a request of the same size, only such requests count.
RANDOM_PATIENCE, SEQUENCE_PATIENCE = 32, 1024
MOST_PENDING = 65536
# An event, in words as both the kernel and blkparse print them: the seconds, something if the request is queued and
# nothing if it is completed, its flags such as WS, its first sector, and its number of sectors.
Event = Tuple[str, str, str, str, str]
Kind = Tuple[bool, int]


class Step:
    def __init__(self) -> None:
        # By whether the requests were sequential, their sectors, and whether they wrote.
        self.streams: Counter[Tuple[bool, int, bool]] = Counter()
        self.timed, self.waited = 0, 0.0

    def join(self, other: "Step") -> None:
        self.streams.update(other.streams)
        self.timed, self.waited = self.timed + other.timed, self.waited + other.waited


def _rounded(sectors: int) -> int:
    grain = 1 << (sectors.bit_length() - 5)
    return min((sectors + grain // 2) // grain * grain, LARGEST)


class Tally:
    def __init__(self) -> None:
        self.steps: List[Step] = []
        self.step_seconds, self.first, self.last = 1, 0.0, 0.0
        self.requests, self.others = 0, 0
        # A kind is a direction with a size.
        self._of_kind: Counter[Kind] = Counter()
        # By direction and sector: the last request that may continue there, and the last of its own kind.
        self._ends: Dict[Tuple[bool, int], Tuple[int, Kind, int]] = {}
        # By first sector: when the request was queued, and its sectors.
        self._pending: Dict[int, Tuple[float, int]] = {}

    def _step_at(self, seconds: float) -> Step:
        number = int(max(seconds - self.first, 0) / self.step_seconds)
        while number >= MOST_STEPS:
            for early, late in zip(self.steps[::2], self.steps[1::2]):
                early.join(late)
            self.steps, self.step_seconds, number = self.steps[::2], 2 * self.step_seconds, number // 2
        while number >= len(self.steps):
            self.steps.append(Step())
        return self.steps[number]

    def _forget(self) -> None:
        ends = self._ends.items()
        self._ends = {at: one for at, one in ends if one[0] >= self.requests or one[2] >= self._of_kind[one[1]]}
        if len(self._pending) > MOST_PENDING:
            self._pending.clear()

    def _queue(self, seconds: float, writes: bool, sector: int, sectors: int) -> None:
        if not self.requests:
            self.first = self.last = seconds
        self.requests = number = self.requests + 1
        if not number % SEQUENCE_PATIENCE:
            self._forget()
        size = sectors if sectors <= LARGEST_EXACT else _rounded(sectors)
        kind = writes, size
        self._of_kind[kind] = like = self._of_kind[kind] + 1
        end = self._ends.pop((writes, sector), None)
        continues = end is not None and (end[0] >= number or (end[1] == kind and end[2] >= like))
        patience = SEQUENCE_PATIENCE if continues else RANDOM_PATIENCE
        self._ends[writes, sector + sectors] = number + patience, kind, like + RANDOM_PATIENCE
        self._pending[sector] = seconds, sectors
        self.last = max(self.last, seconds)
        self._step_at(seconds).streams[continues, size, writes] += 1

    def _complete(self, seconds: float, sector: int, end: int) -> None:
        """One completion covers all the requests that the kernel has merged."""
        while sector < end and sector in self._pending:
            queued, sectors = self._pending.pop(sector)
            step = self._step_at(queued)
            step.timed += 1
            step.waited += seconds - queued
            sector += sectors

    def add(self, events: Iterable[Event]) -> None:
        for seconds, is_queued, flags, sector, sectors in events:
            if sectors in ("", "0") or not ("W" in flags or "R" in flags):
                self.others += bool(is_queued)
            elif is_queued:
                self._queue(float(seconds), "W" in flags, int(sector), int(sectors))
            else:
                self._complete(float(seconds), int(sector), int(sector) + int(sectors))

    def summary(self) -> Dict[str, Any]:
        """Returns the steps that had a request. Each stream is its pattern, bytes, direction and number of requests."""
        steps = [
            {
                "start": number * self.step_seconds,
                "seconds": min(self.step_seconds, max(self.last - self.first - number * self.step_seconds, 0.001)),
                "response_seconds": step.waited / step.timed if step.timed else None,
                "streams": [
                    ["seq" if continues else "rand", SECTOR * sectors, "write" if writes else "read", count]
                    for (continues, sectors, writes), count in step.streams.items()
                ],
            }
            for number, step in enumerate(self.steps)
            if step.streams
        ]
        return {"steps": steps, "idle_steps": len(self.steps) - len(steps), "others": self.others}
