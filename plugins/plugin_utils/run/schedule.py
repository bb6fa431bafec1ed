"""Chooses one pair's next measurement from its results so far. It reaches no host, and knows no file.

A pass is one try at the points of a host state, and the hosts are set up before it. It ends when they must be set up
again, or when only points are left that have failed in it.
"""

import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TypedDict

from ..model.records import HostState, Parameters, Point, PointResult, expected_seconds
from ..model.sampling import is_sampled, planned_seconds
from ..results.folder import MEASURED
from ..states.registry import fixtures_in, switched_in
from ..states.variants import BOOT, POINT, VARIANT
from .procedures import Procedures
from .slots import Results, Round, Slot, is_wanted
from .tally import Outlook, Sampled, Tally

# What can happen to a host during a point.
REBOOTED, LOST = "rebooted", "lost"
OUT_OF_TIME = "The next point would not have ended by testbed_stop_by."
MOST_REBOOTS = 5
# Sampling may take much longer than was foreseen, and only a new pass renews the lease.
LONGEST_SAMPLED_PASS = 1800


class Limits(TypedDict):
    """When a pair stops trying."""

    attempts: int
    give_up_after: int
    stop_by: float | None


# Each measurement is tried once, whatever has become of the others.
NO_LIMITS = Limits(attempts=1, give_up_after=sys.maxsize, stop_by=None)


@dataclass
class Pass:
    state: HostState
    round: Round
    # Whether it goes on into the following rounds, for as long as they have the same state.
    spans_repeats: bool
    began: float = 0
    failed: set[Slot] = field(default_factory=set)


@dataclass
class Progress:
    """How a pair has fared since the run was last started. It is all that a scheduler has to remember."""

    # All the pair's measurements, and those that are still to be made. Each of these is mapped to its number.
    order: list[Slot] = field(default_factory=list)
    left: dict[Slot, int] = field(default_factory=dict)
    repeats: int = 0
    # The round of each measurement that sampling has added.
    rounds: dict[Slot, Round] = field(default_factory=dict)
    tally: Tally | None = None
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
        self.sampled = self.progress.tally and Sampled(points, self.progress.tally)

    def start(self, slots: Iterable[Slot], tally: Tally | None) -> None:
        """Takes the measurements that are planned or stored. With a tally, sampled points get more as they need."""
        self.progress.tally, self.sampled = tally, tally and Sampled(self.points, tally)
        self.add(slots)
        self._review()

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
            if self.sampled:
                self.sampled.note(slot, result)

    def take_stock(self) -> None:
        """Looks at all results anew, because some have been set aside."""
        progress = self.progress
        order, progress.order, progress.left = progress.order, [], {}
        self.add(order)
        for slot in progress.failures.keys() & progress.left.keys():
            self._drop_if_out_of_attempts(slot)

    def round_of(self, slot: Slot) -> Round:
        return self.progress.rounds.get(slot) or Round(0, slot.repeat)

    @property
    def outlook(self) -> Outlook:
        return self.progress.tally.outlook if self.progress.tally else Outlook()

    def planned_seconds(self) -> list[float]:
        """Returns the time of each measurement that is chosen, and is expected to be made."""
        points = (self.points[slot.point] for slot in self.progress.left)
        times = (
            self.sampled.usual_seconds(one) if self.sampled and is_sampled(one) else expected_seconds(one)
            for one in points
        )
        return list(filter(None, times))

    def seconds_left(self) -> float:
        return sum(self.planned_seconds()) + self.outlook.seconds

    def first(self) -> Slot | None:
        """Returns the measurement with which a new pass would begin, or None if the pair is done or has stopped."""
        return self._if_in_time(next(iter(self.progress.left), None))

    def begin_pass(self, may_span_repeats: bool = False) -> Pass | None:
        """Returns None if the pair is done or has stopped. `first` and `next` look at the clock, and this does not."""
        self.end_pass()
        if not self.progress.halt and (slot := next(iter(self.progress.left), None)):
            state = self.points[slot.point]["state"]
            began = self.clock() if self.sampled else 0
            # Each repeat gets its own fixtures, and its own boot or dropped caches.
            is_plain = not fixtures_in(state) and not state.keys() & {VARIANT, BOOT}
            self.progress.this_pass = Pass(state, self.round_of(slot), may_span_repeats and is_plain, began)
        return self.progress.this_pass

    def end_pass(self) -> None:
        self.progress.this_pass = None

    def upcoming(self) -> Iterator[Slot]:
        """Yields what is left of this pass, if nothing fails and no procedure ends early."""
        this, waiting = self.progress.this_pass, set[Slot]()
        if not this or self.progress.halt:
            return
        for slot in self.progress.left:
            is_in_reach = self.round_of(slot) == this.round or (this.spans_repeats and not waiting)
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
        """Returns the parameters that the plan had to leave to earlier results, such as an offered load or a pace."""
        point, pace = self.points[slot.point], self._pace(slot)
        of_pace = point["paces"][pace["pace"]]["parameters"] if pace else {}
        return self.procedures.decided(slot, self.progress.repeats) | of_pace

    def note(self, slot: Slot, result: PointResult) -> PointResult:
        """Stores the result of what `next` has chosen, and returns it as it reads back, which may be as damaged."""
        progress, this = self.progress, self.progress.this_pass
        assert this
        self.results[slot] = result | self._pace(slot)
        result, this.round = self.results[slot], self.round_of(slot)
        if result["status"] == MEASURED:
            progress.streak = 0
            for done in (slot, *self.procedures.settle(slot)):
                progress.left.pop(done, None)
        else:
            this.failed.add(slot)
            self._note_failure(slot, result)
        if this.state.get(BOOT) == POINT or (result["status"] != MEASURED and self._needs_setting_up(this, result)):
            self.end_pass()
        if self.sampled:
            self.sampled.note(slot, result)
            self._go_on_sampling(this, slot)
        return result

    def note_together(self, results: Mapping[Slot, PointResult]) -> dict[Slot, PointResult]:
        """As `note`, for measurements that were made at the same time. Their failures count once in a streak."""
        progress, noted, goes_on = self.progress, {}, True
        this, streak = progress.this_pass, progress.streak
        for slot in sorted(results, key=lambda slot: results[slot]["status"] != MEASURED):
            progress.this_pass, progress.streak = this, min(progress.streak, streak)
            noted[slot] = self.note(slot, results[slot])
            streak, goes_on = min(progress.streak, streak), goes_on and progress.this_pass is this
        if not goes_on:
            self.end_pass()
        return {slot: noted[slot] for slot in results}

    def _pace(self, slot: Slot) -> PointResult:
        """Returns what the result of a sampled point's next repeat is to say of its length."""
        if not (self.sampled and is_sampled(self.points[slot.point])):
            return {}
        pace, is_probe = self.sampled.pace_of(self.points[slot.point])
        return {"pace": pace, "probe": True} if is_probe else {"pace": pace}

    def _seconds(self, slot: Slot) -> float:
        return planned_seconds(self.points[slot.point], self._pace(slot))

    def _go_on_sampling(self, this: Pass, last: Slot) -> None:
        following = next(iter(self.progress.left), None)
        if not following or self.round_of(following) != this.round:
            self._review()
        self._keep_to_budget()
        if is_sampled(self.points[last.point]) and self.clock() > this.began + LONGEST_SAMPLED_PASS:
            self.end_pass()

    def _review(self) -> None:
        if not self.sampled:
            return
        # SciPy is slow to load, and most of Ansible's tasks need no estimate.
        from .rounds import review

        slots = review(self.sampled, self.progress.left, self.clock())
        self.progress.rounds |= dict.fromkeys(slots, self.sampled.tally.round)
        self.add(slots)

    def _keep_to_budget(self) -> None:
        """A round can take longer than was foreseen, such as through probes. What no longer fits is not begun."""
        progress, tally = self.progress, self.progress.tally
        if not (tally and tally.deadline):
            return
        unbegun = (slot for slot in progress.left if not self.procedures.has_begun(slot))
        following = next(unbegun, None)
        if not (following and 0 < self.round_of(following).part <= len(tally.groups)):
            return
        if self.clock() + self._seconds(following) > tally.deadline:
            dropped = {following, *unbegun}
            progress.order = [slot for slot in progress.order if slot not in dropped]
            progress.left = {slot: number for slot, number in progress.left.items() if slot not in dropped}
            tally.last |= {slot.point: slot.repeat - 1 for slot in dropped}
            tally.round = Round(len(tally.groups) + 1, 1)
            self._review()

    def _if_in_time(self, slot: Slot | None) -> Slot | None:
        progress, stop_by = self.progress, self.limits["stop_by"]
        if slot and stop_by and self.clock() + self._seconds(slot) > stop_by:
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
        """The rest of its procedure depends on it, and goes too. So do the later repeats of a sampled point."""
        progress, tally = self.progress, self.progress.tally
        if progress.failures[slot] < self.limits["attempts"]:
            return
        for one in self.procedures.from_here(slot):
            progress.left.pop(one, None)
            if tally and is_sampled(self.points[one.point]):
                tally.closed.add(one.point)
                for repeat in range(one.repeat, tally.last[one.point]):
                    progress.left.pop(Slot(one.point, repeat + 1), None)

    def _needs_setting_up(self, this: Pass, failed: PointResult) -> bool:
        """A reboot undoes the hosts' state, and a fixture or a temporary state may be the cause of a failure."""
        has_temporary = any(kind.temporary for kind in switched_in(self.points.values()))
        return failed.get("upset") == REBOOTED or bool(fixtures_in(this.state)) or has_temporary
