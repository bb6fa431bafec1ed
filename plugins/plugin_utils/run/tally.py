"""Keeps count of one pair's sampled points, and says how long the next repeat of each is to be."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from ..model.grouping import grouped
from ..model.records import Aim, HostState, Point, PointResult
from ..model.sampling import (
    LEAST_REPEATS,
    USUAL_PROBES,
    Repeat,
    is_sampled,
    pace_at,
    repeat_of,
    series_of,
    within_paces,
)
from ..results.folder import MEASURED
from ..stats.settling import LEAST_PROBES, Settling, can_probe, long_enough, settling_of
from .slots import Round, Slot


class Outlook(NamedTuple):
    """Where the sampled points stand, and what they will probably still take beyond the repeats that are chosen."""

    repeats: int = 0
    seconds: float = 0
    # The median half-width of the intervals, as a share of their means.
    margin: float | None = None
    # How many points are within the precision.
    precise: int = 0
    # What the median point can reach by its limit. It is known once the pilot's points have their repeats.
    reachable: float | None = None


@dataclass
class Tally:
    """All that sampling remembers of a pair. It follows from the plan and the results, and only saves reading them."""

    aim: Aim
    # The metrics that have to be precise.
    main: frozenset[str]
    seed: int
    # The host states that share a boot, in the order in which those groups are sampled.
    groups: list[list[HostState]]
    # When testbed_budget is spent, and how many turns of pairs share it.
    deadline: float | None = None
    turns: int = 1
    # The points that get no further repeat, because they cannot run or have failed for good.
    closed: set[str] = field(default_factory=set)
    # The measured repeats of each point by their numbers, and the highest number that each has been given.
    repeats: dict[str, dict[int, Repeat]] = field(default_factory=dict)
    last: dict[str, int] = field(default_factory=dict)
    # The verdicts of the series, as far as they have been worked out.
    series: dict[str, Settling] = field(default_factory=dict)
    round: Round = field(default_factory=lambda: Round(1, 1))
    outlook: Outlook = field(default_factory=Outlook)
    # Whether the user has been told that the hosts are too noisy.
    is_warned: bool = False


class Sampled:
    """The sampled points of a plan, with their tally."""

    def __init__(self, points: Mapping[str, Point], tally: Tally) -> None:
        self.points, self.tally = {name: one for name, one in points.items() if is_sampled(one)}, tally
        self.series = grouped(self.points.values(), series_of)

    def note(self, slot: Slot, result: PointResult | None) -> None:
        """Takes each repeat when it is chosen, and again when it has a result."""
        tally = self.tally
        if slot.point not in self.points:
            return
        tally.last[slot.point] = max(tally.last.get(slot.point, 0), slot.repeat)
        if result and result["status"] == MEASURED:
            repeat = repeat_of(result)
            values = {key: value for key, value in repeat.values.items() if key[1] in tally.main}
            tally.repeats.setdefault(slot.point, {})[slot.repeat] = repeat._replace(values=values)
            if repeat.is_probe:
                tally.series.pop(series_of(self.points[slot.point]), None)

    def _repeats(self, point: Point) -> list[Repeat]:
        return list(self.tally.repeats.get(point["id"], {}).values())

    def settling(self, point: Point) -> Settling:
        name, known = series_of(point), self.tally.series
        if name not in known:
            series = [(one, self._repeats(one)) for one in self.series[name]]
            known[name] = settling_of(series, self.tally.aim["precision"])
        return known[name]

    def counted(self, point: Point) -> list[Repeat]:
        """Returns its repeats, without those that its series' probes have shown to be too short."""
        return long_enough(point, self._repeats(point), self.settling(point).pace)

    def usual_seconds(self, point: Point) -> float:
        """The planned time of a repeat that is no probe."""
        return pace_at(point, self.settling(point).pace)["seconds"]

    def seconds_of_probes(self, most: Mapping[str, int]) -> float:
        """Returns what the probes that are still to come will probably add. Each takes the place of a repeat.

        `most` says how many each point has room for.
        """
        return sum(
            min(max(USUAL_PROBES - series.probes, 1), sum(most[one["id"]] for one in points))
            * (pace_at(points[-1], series.pace + 1)["seconds"] - self.usual_seconds(points[-1]))
            for points in self.series.values()
            if (series := self.settling(points[-1])).wants_probes
        )

    def has_just_slowed(self, point: Point) -> bool:
        """Whether its series has only probes at its pace. The results show a new pace only by a usual repeat at it."""
        pace, series = self.settling(point).pace, self.series[series_of(point)]
        return pace > 0 and all(one.is_probe or one.pace < pace for own in series for one in self._repeats(own))

    def _has_time_for_probes(self, point: Point) -> bool:
        """On noisy hosts a series asks for many probes, which must not spend a budget before it has intervals."""
        if self.tally.deadline is None or self.settling(point).probes < LEAST_PROBES:
            return True
        own = (one for one in self.series[series_of(point)] if one["id"] not in self.tally.closed)
        return all(len(self._repeats(one)) >= LEAST_REPEATS for one in own)

    def pace_of(self, point: Point) -> tuple[int, bool]:
        """Returns the pace of the point's next repeat, and whether that is a probe.

        A series is probed at whichever points come up until it has a verdict, and in any case at its last point, which
        as a rule has the heaviest load. Each probe of a point has a repeat to be held against.
        """
        series, paces = self.settling(point), [one.pace for one in self._repeats(point)]
        probes = paces.count(series.pace + 1)
        is_due = series.wants_probes or (not probes and point is self.series[series_of(point)][-1])
        is_probe = is_due and can_probe(point, series.pace) and paces.count(series.pace) > probes
        is_probe = is_probe and not self.has_just_slowed(point) and self._has_time_for_probes(point)
        return within_paces(point, series.pace + is_probe), is_probe
