"""What only runs have: their testbeds and their figures."""

from typing import NamedTuple

from ...model.records import ENDS, Pair
from ...results.folder import RunFolder
from ..figures import figures_of
from ..measurements import Measurements, by_pair
from ..records import Section
from ..tables import figure_section
from .facts import differences, facts_of
from .matching import Pairing
from .sources import SampleRow


class Testbeds(NamedTuple):
    baseline: str
    candidate: str
    # The item, and each side's value.
    differences: list[tuple[str, str, str]]
    # The candidate's figures, laid over the baseline's.
    figures: list[Section]


class _Testbed(NamedTuple):
    folder: RunFolder
    pair: Pair

    def measurements(self) -> Measurements:
        return next(data for data in by_pair(self.folder) if data.pair == self.pair)

    def facts(self) -> dict[str, str]:
        initiator, target = (self.folder.host(self.pair[end]) for end in ENDS)
        return facts_of(initiator, "Initiator") | facts_of(target, "Target")


def _testbeds(side: list[SampleRow]) -> dict[str, _Testbed]:
    """Returns each run and pair on one side, under a name for both."""
    places = dict.fromkeys((row.source, row.cells.get("pair", "")) for row in side)
    return {
        f"{source.name}, {pair}": _Testbed(source.folder, source.folder.pairs[pair])
        for source, pair in places
        if source.folder and pair in source.folder.pairs
    }


def _overlays(old: Measurements, new: Measurements, pairing: Pairing) -> list[Section]:
    earlier = {
        (figure.suite, figure.sweep, figure.metric, curve.series, curve.direction): curve
        for figure in figures_of(old)
        for curve in figure.curves
    }
    figures = figures_of(new)
    for figure in figures:
        for curve in figure.curves:
            other = earlier.get((figure.suite, figure.sweep, figure.metric, curve.series, curve.direction))
            curve.beside = {x: cell for x, cell in other.cells.items() if x in curve.cells} if other else {}
        figure.beside_label = f"{pairing.baseline} (baseline)"
        figure.beside_note = (
            f"Solid: {pairing.candidate}. Hollow: {pairing.baseline}{' (emulated)' if old.emulated else ''}."
        )
    return [figure_section(figure, {}) for figure in figures if any(curve.beside for curve in figure.curves)]


def testbeds_of(pairing: Pairing, by: str) -> list[Testbeds]:
    """Holds each of the candidate's testbeds against the baseline's of the same pair, or else against its first.

    Of a history, the latest run is taken.
    """
    before, after = map(_testbeds, pairing.sides)
    has_figures = by in ("run", "pair") and all(len({row.source for row in side}) == 1 for side in pairing.sides)
    found = []
    for name, new in after.items() if before else ():
        same_pair = [key for key, old in before.items() if old.pair["name"] == new.pair["name"]]
        base = (same_pair or [*before])[-1 if pairing.against_history else 0]
        if base != name:
            figures = _overlays(before[base].measurements(), new.measurements(), pairing) if has_figures else []
            found.append(Testbeds(base, name, differences(before[base].facts(), new.facts()), figures))
    return found
