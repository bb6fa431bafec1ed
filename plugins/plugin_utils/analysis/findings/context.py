"""What a check for findings looks at, and the walk over the measurements that most checks share."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from ...results.measurements import Measurement
from ..measurements import Measurements
from ..records import Curve, Figure
from ..reference import Reference


class Case(NamedTuple):
    text: str
    # The keys of the cells to mark.
    cells: list[tuple[str, ...]]
    # The measurement whose time line shows it, if one does.
    shown_by: Measurement | None = None


class CannotCheck(Exception):
    """The run lacks what the check needs. Without a reason, it has nothing of the kind that the check is about."""


class CheckContext(NamedTuple):
    data: Measurements
    figures: list[Figure]
    references: dict[str, Reference]

    def curves(self) -> Iterator[tuple[Figure, Curve]]:
        return ((figure, curve) for figure in self.figures for curve in figure.curves)


Check = Callable[[CheckContext], Iterator[Case]]
# Says what is amiss in one measurement. That is empty if nothing is, and None if the measurement cannot tell.
Look = Callable[[Measurements, Measurement], str | None]


def of_each(look: Look, lack: str = "", with_sparks: bool = False) -> Check:
    """Returns a check that looks at each measurement. `lack` is the reason to give if none of them can tell."""

    def check(context: CheckContext) -> Iterator[Case]:
        found = [(one, look(context.data, one)) for one in context.data.measured]
        if all(text is None for _, text in found):
            raise CannotCheck(lack)
        for one, text in found:
            if text:
                yield Case(f"{context.data.name_of(one)}: {text}", [(one.point["id"],)], one if with_sparks else None)

    return check


def of_time_lines(look: Look, lack: str = "") -> Check:
    """Returns such a check, whose cases show their time lines. `lack` is its reason only if the run has any."""

    def check(context: CheckContext) -> Iterator[Case]:
        is_on = context.data.folder.manifest["settings"]["timeline"]
        reason = "no point was long enough, or had traffic" if is_on else "testbed_timeline was off"
        is_sampled = any("window" in one.result.get("timeline", {}) for one in context.data.measured)
        return of_each(look, lack if lack and is_sampled else reason, with_sparks=True)(context)

    return check
