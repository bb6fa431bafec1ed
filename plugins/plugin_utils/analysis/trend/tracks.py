"""A track is one metric of one point on one pair, with a value for each run."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from ...model.grouping import grouped
from ...model.metrics import Meaning
from ...stats.steps import Course, can_tell, courses_of


class Visit(NamedTuple):
    """One point of one pair in one run."""

    run: str
    # A CSV file need not say when.
    started: datetime | None
    note: str
    emulated: bool
    # Each fact of its testbed, by name.
    testbed: dict[str, str]


@dataclass
class Track:
    name: str
    # The cells of trend.csv that say what is followed, such as the pair and the metric.
    cells: dict[str, object]
    meaning: Meaning
    visits: list[Visit] = field(default_factory=list)
    # Each run's mean over its repeats.
    values: list[float] = field(default_factory=list)
    course: Course = field(default_factory=Course)

    @property
    def emulated(self) -> bool:
        return any(visit.emulated for visit in self.visits)


def in_order(visits: Iterable[Visit]) -> list[Visit]:
    """By their starts, or as they are given if a start is unknown."""
    given = list(visits)
    dated = [(visit.started, place) for place, visit in enumerate(given) if visit.started]
    return [given[place] for _, place in sorted(dated)] if len(dated) == len(given) else given


def followed(tracks: Iterable[Track]) -> list[Track]:
    """Returns the tracks that have several runs, each with its course."""
    kept = [track for track in tracks if len(track.values) > 1]
    tested = [track for track in kept if can_tell(track.values)]
    for some in grouped(tested, lambda track: track.cells["metric"]).values():
        for track, course in zip(some, courses_of([one.values for one in some], len(tested)), strict=True):
            track.course = course
    return kept
