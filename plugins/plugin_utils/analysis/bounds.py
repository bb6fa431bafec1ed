"""Which of its ceilings bounds a point, and what would lift it."""

import math
from typing import NamedTuple

from ..model.bounds import CPUS, LINK, MEDIUM, OFFER, PCIE, ROUND_TRIP, UNEXPLAINED
from ..model.labels import LOCAL
from ..model.records import Point
from . import formatting
from .ceilings import Ceiling, Ceilings, in_flight
from .measurements import Measurements

# A ceiling explains a point that is within this share of it.
NEAR = 0.15
# A link, a medium or a CPU that is this full is the cause. The round trip, which it lengthens, is then only its effect.
FULL = 0.9
# No point can be above a rate that the hardware states or that was offered, except by the tools' rounding.
STATED, ABOVE_STATED = (LINK, PCIE, OFFER), 0.05
NEXT = {LINK: "fill the link", PCIE: "fill the PCIe link", MEDIUM: "fill the medium", OFFER: "reach the offered rate"}
LIFTS = {
    LINK: "Only a faster link, or more rails, would lift it.",
    PCIE: "A slot with more lanes or of a later generation would lift it.",
    MEDIUM: "A faster medium, or more modules or drives side by side, would lift it.",
    OFFER: "A higher offered rate would lift it.",
    **dict.fromkeys(CPUS.values(), "Less other load on that CPU, larger blocks or more CPUs would lift it."),
}


class Bound(NamedTuple):
    gbps: float
    # The lowest comes first.
    ceilings: list[Ceiling]

    def share_of(self, ceiling: Ceiling) -> float:
        return self.gbps / ceiling.gbps

    @property
    def exceeded(self) -> list[Ceiling]:
        """Such a ceiling is wrong, or else the number is."""
        return [one for one in self.ceilings if self.share_of(one) > 1 + (ABOVE_STATED if one.kind in STATED else NEAR)]

    @property
    def holding(self) -> list[Ceiling]:
        return [one for one in self.ceilings if one not in self.exceeded]

    @property
    def ceiling(self) -> Ceiling | None:
        """The one that explains the point. A CPU can also be kept busy by a link that is full, so it comes second."""
        near = [one for one in self.holding if self.share_of(one) >= 1 - NEAR]
        full = [one for one in near if self.share_of(one) >= FULL and one.kind != ROUND_TRIP]
        return next(iter(sorted(full, key=lambda one: one.kind in CPUS.values()) or near), None)

    @property
    def kind(self) -> str:
        return self.ceiling.kind if self.ceiling else UNEXPLAINED

    @property
    def percent(self) -> float | None:
        """For an unexplained point it is of the lowest ceiling."""
        ceiling = self.ceiling or next(iter(self.ceilings), None)
        return round(100 * self.share_of(ceiling), 1) if ceiling else None


class Bounds:
    """Those of one pair's points."""

    def __init__(self, data: Measurements) -> None:
        self.data, self.ceilings = data, Ceilings(data)
        self._known: dict[str, Bound | None] = {}

    def of(self, point: Point) -> Bound | None:
        """It is None for a point that has no bandwidth."""
        if point["id"] not in self._known:
            cell = self.data.cell(point, "bw_avg") if "bw_avg" in self.data.meanings else None
            self._known[point["id"]] = Bound(cell.mean, self.ceilings.of(point)) if cell and cell.values else None
        return self._known[point["id"]]

    def _lift(self, point: Point, bound: Bound, ceiling: Ceiling) -> str:
        one = self.data.repeats(point)[0]
        if ceiling.kind == LINK and "`" in ceiling.what:
            return "Removing that queueing discipline would lift it."
        if ceiling.kind != ROUND_TRIP and (ceiling.kind, one.transport) != (MEDIUM, LOCAL):
            return LIFTS[ceiling.kind]
        following = next((other for other in bound.holding if other.kind in NEXT and other.gbps > ceiling.gbps), None)
        if not following:
            return "More operations in flight would lift it."
        needed = math.ceil(in_flight(one) * following.gbps / ceiling.gbps)
        return f"About {needed:,} operations in flight would {NEXT[following.kind]}."

    def in_words(self, point: Point, findings: list[str]) -> str:
        """Returns the rest of a sentence whose subject is the point, and what follows from it."""
        bound = self.of(point)
        assert bound
        if ceiling := bound.ceiling:
            return f"is limited by {ceiling.what}. {self._lift(point, bound, ceiling)}"
        if bound.exceeded:
            return f"exceeds the ceiling of {bound.exceeded[0].what}. Either that or the number is wrong."
        lowest = [f": it reaches {bound.percent:.0f}% of the lowest, which is {one.what}" for one in bound.ceilings[:1]]
        hints = [f"These findings may bear on it: {formatting.listing(findings)}."] if findings else []
        return " ".join(
            [f"is not explained by any known ceiling{''.join(lowest)}.", *self.ceilings.why_lacking(point), *hints]
        )
