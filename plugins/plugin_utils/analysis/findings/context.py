"""What a check for findings looks at, and what it answers."""

from collections.abc import Iterator
from typing import NamedTuple

from ...results.entries import Entry
from .. import formatting
from ..measurements import Measurements
from ..records import Curve, Figure
from ..reference import Reference


class Case(NamedTuple):
    text: str
    # The keys of the cells to mark.
    cells: list[tuple[str, ...]]
    # The measurement whose time line shows it, if one does.
    entry: Entry | None = None


class CannotCheck(Exception):
    """The run lacks what the check needs."""


class NotApplicable(Exception):
    """The run has nothing of the kind that the check is about."""


class CheckContext(NamedTuple):
    data: Measurements
    figures: list[Figure]
    references: dict[str, Reference]

    def curves(self) -> Iterator[tuple[Figure, Curve]]:
        return ((figure, curve) for figure in self.figures for curve in figure.curves)

    def name(self, entry: Entry) -> str:
        return formatting.point_name(entry.point) + (
            f", repeat {entry.repeat}" if len(self.data.folder.repeats) > 1 else ""
        )
