"""What a check for findings looks at, and the walk over the measurements that most checks share."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from ...model.grouping import grouped
from ...model.sampling import is_sampled
from ...results.measurements import Measurement
from ..bounds import Bounds
from ..measurements import Measurements
from ..records import Curve, Figure
from ..reference import Reference


class Case(NamedTuple):
    text: str
    # The keys of the cells to mark.
    cells: list[tuple[str, ...]]
    # The measurement that it is about, if it is about one, and whether its time line shows it.
    of: Measurement | None = None
    has_sparks: bool = False


class CannotCheck(Exception):
    """The run lacks what the check needs. Without a reason, it has nothing of the kind that the check is about."""


class CheckContext(NamedTuple):
    data: Measurements
    figures: list[Figure]
    references: dict[str, Reference]
    bounds: Bounds

    def curves(self) -> Iterator[tuple[Figure, Curve]]:
        return ((figure, curve) for figure in self.figures for curve in figure.curves)


Check = Callable[[CheckContext], Iterator[Case]]
# Says what is amiss in one measurement. That is empty if nothing is, and None if the measurement cannot tell.
Look = Callable[[Measurements, Measurement], str | None]


def _in_most_repeats(found: list[tuple[Measurement, str | None]]) -> set[str]:
    """Returns the points in which something is amiss in more than half of the repeats that can tell."""
    told = grouped((item for item in found if item[1] is not None), lambda item: item[0].point["id"])
    return {point for point, some in told.items() if 2 * sum(bool(text) for _, text in some) > len(some)}


def of_each(look: Look, lack: str = "", with_sparks: bool = False, by_chance: bool = False) -> Check:
    """Returns a check that looks at each measurement. `lack` is the reason to give if none of them can tell.

    What may show `by_chance` in one of many short repeats counts only if most repeats of a sampled point show it. A
    probe is not outvoted, because it is long enough to show what the others cannot.
    """

    def check(context: CheckContext) -> Iterator[Case]:
        found = [(one, look(context.data, one)) for one in context.data.measured]
        if all(text is None for _, text in found):
            raise CannotCheck(lack)
        usual = _in_most_repeats(found)
        for one, text in found:
            is_short = is_sampled(one.point) and not one.result.get("probe")
            if text and not (by_chance and is_short and one.point["id"] not in usual):
                yield Case(f"{context.data.name_of(one)}: {text}", [(one.point["id"],)], one, with_sparks)

    return check


def folded(data: Measurements, cases: list[Case]) -> list[Case]:
    """A sampled point has many repeats. The first that shows something speaks for the others."""

    def key(case: Case) -> object:
        return tuple(case.cells) if case.of and is_sampled(case.of.point) else id(case)

    def first_of(first: Case, *others: Case) -> Case:
        if not (first.of and is_sampled(first.of.point)):
            return first
        return first._replace(
            text=f"{first.text} (in {1 + len(others)} of {len(data.repeats(first.of.point))} repeats)"
        )

    return [first_of(*same) for same in grouped(cases, key).values()]


def of_time_lines(look: Look, lack: str = "", by_chance: bool = False) -> Check:
    """Returns such a check, whose cases show their time lines. `lack` is its reason only if the run has any."""

    def check(context: CheckContext) -> Iterator[Case]:
        is_on = context.data.folder.manifest["settings"]["timeline"]
        reason = "no point was long enough, or had traffic" if is_on else "testbed_timeline was off"
        is_sampled = any("window" in one.result.get("timeline", {}) for one in context.data.measured)
        return of_each(look, lack if lack and is_sampled else reason, with_sparks=True, by_chance=by_chance)(context)

    return check
