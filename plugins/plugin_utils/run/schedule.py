"""Chooses one pair's next measurement from its results so far. It reaches no host, and knows no file.

A pass is one try at the points of a host state, and the hosts are set up before it. It ends when they must be set up
again, or when only points are left that have failed in it.
"""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TypedDict

from ..model.records import HostState, Parameters, Point, PointResult
from ..results.folder import MEASURED
from ..states.registry import fixtures_in, switched_in
from ..states.variants import BOOT, POINT, VARIANT
from .procedures import Procedures
from .slots import Results, Slot, is_wanted

# What can happen to a host during a point.
REBOOTED, LOST = "rebooted", "lost"
OUT_OF_TIME = "The next point would not have ended by testbed_stop_by."
MOST_REBOOTS = 5


class Limits(TypedDict):
    """When a pair stops trying."""

    attempts: int
    give_up_after: int
    stop_by: float | None


@dataclass
class Pass:
    state: HostState
    repeat: int
    # Whether it goes on into the following repeats, for as long as they have the same state.
    spans_repeats: bool
    failed: set[Slot] = field(default_factory=set)


@dataclass
class Progress:
    """How a pair has fared since the run was last started. It is all that a scheduler has to remember."""

    # All the pair's measurements, and those that are still to be made. Each of these is mapped to its number.
    order: list[Slot] = field(default_factory=list)
    left: dict[Slot, int] = field(default_factory=dict)
    repeats: int = 0
    this_pass: Pass | None = None
    failures: Counter[Slot] = field(default_factory=Counter)
    # What had failed before this start of the run.
    failed_earlier: set[Slot] = field(default_factory=set)
    # How many points in a row have failed at their first try.
    streak: int = 0
    reboots: int = 0
    # Why the pair has stopped. It is empty while the pair goes on.
    halt: str = ""


class Scheduler:
    def __init__(
        self,
        points: Mapping[str, Point],
        results: Results,
        limits: Limits,
        progress: Progress | None = None,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self.points, self.results, self.limits, self.clock = points, results, limits, clock
        self.procedures = Procedures(points, results)
        self.progress = progress or Progress()

    def add(self, slots: Iterable[Slot]) -> None:
        """Wants these measurements after all others, unless they have a result. So to start and to resume are the same.

        More can be added at any time.
        """
        progress = self.progress
        for slot in slots:
            progress.order.append(slot)
            progress.repeats = max(progress.repeats, slot.repeat)
            if is_wanted(result := self.results.get(slot)):
                progress.left[slot] = len(progress.order)
                if result:
                    progress.failed_earlier.add(slot)

    def take_stock(self) -> None:
        """Looks at all results anew, because some have been set aside."""
        progress = self.progress
        order, progress.order, progress.left = progress.order, [], {}
        self.add(order)
        for slot in progress.failures.keys() & progress.left.keys():
            self._drop_if_out_of_attempts(slot)

    def first(self) -> Slot | None:
        """Returns the measurement with which a new pass would begin, or None if the pair is done or has stopped."""
        return self._if_in_time(next(iter(self.progress.left), None))

    def begin_pass(self, may_span_repeats: bool = False) -> Pass | None:
        """Returns None if the pair is done or has stopped. `first` and `next` look at the clock, and this does not."""
        self.end_pass()
        if not self.progress.halt and (slot := next(iter(self.progress.left), None)):
            state = self.points[slot.point]["state"]
            # Each repeat gets its own fixtures, and its own boot or dropped caches.
            is_plain = not fixtures_in(state) and not state.keys() & {VARIANT, BOOT}
            self.progress.this_pass = Pass(state, slot.repeat, may_span_repeats and is_plain)
        return self.progress.this_pass

    def end_pass(self) -> None:
        self.progress.this_pass = None

    def upcoming(self) -> Iterator[Slot]:
        """Yields what is left of this pass, if nothing fails and no procedure ends early."""
        this, waiting = self.progress.this_pass, set[Slot]()
        if not this or self.progress.halt:
            return
        for slot in self.progress.left:
            is_in_reach = slot.repeat == this.repeat or (this.spans_repeats and not waiting)
            if self.points[slot.point]["state"] != this.state or not is_in_reach:
                return
            if slot in this.failed:
                waiting.update(self.procedures.from_here(slot))
            elif slot not in waiting:
                yield slot
                if this.state.get(BOOT) == POINT:
                    return

    def next(self) -> Slot | None:
        """Returns what is to be measured now, or None if the pass is over."""
        return self._if_in_time(next(self.upcoming(), None))

    def decided(self, slot: Slot) -> Parameters:
        """Returns the parameters that the plan had to leave to earlier results, such as an offered load."""
        return self.procedures.decided(slot, self.progress.repeats)

    def note(self, slot: Slot, result: PointResult) -> PointResult:
        """Stores the result of what `next` has chosen, and returns it as it reads back, which may be as damaged."""
        progress, this = self.progress, self.progress.this_pass
        assert this
        self.results[slot] = result
        result, this.repeat = self.results[slot], slot.repeat
        if result["status"] == MEASURED:
            progress.streak = 0
            for done in (slot, *self.procedures.settle(slot)):
                progress.left.pop(done, None)
        else:
            this.failed.add(slot)
            self._note_failure(slot, result)
        if this.state.get(BOOT) == POINT or (result["status"] != MEASURED and self._needs_setting_up(this, result)):
            self.end_pass()
        return result

    def _if_in_time(self, slot: Slot | None) -> Slot | None:
        progress, stop_by = self.progress, self.limits["stop_by"]
        if slot and stop_by and self.clock() + self.points[slot.point]["estimated_seconds"] > stop_by:
            progress.halt = progress.halt or OUT_OF_TIME
        return None if progress.halt else slot

    def _note_failure(self, slot: Slot, result: PointResult) -> None:
        progress, upset = self.progress, result.get("upset")
        # Points that have failed before are tried one after another, so only first failures make a streak.
        if slot not in progress.failures and slot not in progress.failed_earlier:
            progress.streak += 1
        progress.failures[slot] += 1
        self._drop_if_out_of_attempts(slot)
        if upset == REBOOTED:
            progress.reboots += 1
        if upset == LOST:
            progress.halt = result["cause"]
        elif progress.streak >= self.limits["give_up_after"]:
            progress.halt = f"{progress.streak} points in a row failed (testbed_give_up_after)."
        elif progress.reboots >= MOST_REBOOTS:
            progress.halt = f"Its hosts rebooted {MOST_REBOOTS} times without being asked to."

    def _drop_if_out_of_attempts(self, slot: Slot) -> None:
        """The rest of its procedure depends on it, and goes too."""
        if self.progress.failures[slot] >= self.limits["attempts"]:
            for one in self.procedures.from_here(slot):
                self.progress.left.pop(one, None)

    def _needs_setting_up(self, this: Pass, failed: PointResult) -> bool:
        """A reboot undoes the hosts' state, and a fixture or a temporary state may be the cause of a failure."""
        has_temporary = any(kind.temporary for kind in switched_in(self.points.values()))
        return failed.get("upset") == REBOOTED or bool(fixtures_in(this.state)) or has_temporary
