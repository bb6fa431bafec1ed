"""What only runs have: their testbeds and their figures."""

from collections.abc import Iterator
from typing import NamedTuple

from ...model.host_facts import HostFacts
from ...render import hosts
from ...render.pages import RenderedFigure, render_figure
from ...render.tables import Marks
from ..figures import Figure, figures_of
from ..findings.checks import findings_of, marks_of
from ..findings.context import CheckContext
from ..measurements import Measurements, by_pair
from .matching import Pairing
from .samples import Sample


class Testbeds(NamedTuple):
    baseline: str
    candidate: str
    # The item, and each side's value.
    differences: list[tuple[str, str, str]]
    rendered_figures: list[RenderedFigure]


def _measurements(side: list[Sample]) -> dict[str, Measurements]:
    """Returns the measurements of each run and pair on one side, under a name for both."""
    found = {}
    for source in dict.fromkeys(row.source for row in side):
        pairs = {row.cells["pair"] for row in side if row.source is source} if source.folder else set()
        for data in by_pair(source.folder) if source.folder else ():
            if data.pair["name"] in pairs:
                found[f"{source.name}, {data.pair['name']}"] = data
    return found


def _described(host: HostFacts) -> hosts.Description:
    return {**hosts.describe(host), "Audit": {"Drift": "; ".join(hosts.drift(host)) or "none"}}


def _differences(old: Measurements, new: Measurements) -> Iterator[tuple[str, str, str]]:
    for end, before, after in (("Initiator", old.initiator, new.initiator), ("Target", old.target, new.target)):
        for section, rows in hosts.side_by_side(_described(before), _described(after)).items():
            yield from ((f"{end}, {section}: {label}", was, now) for label, was, now in rows if was != now)


def _few_samples(data: Measurements, figures: list[Figure]) -> Marks:
    return marks_of([one for one in findings_of(CheckContext(data, figures, {})) if one.letter == "S"])


def _overlays(old: Measurements, new: Measurements, pairing: Pairing) -> list[RenderedFigure]:
    old_figures = figures_of(old)
    earlier = {
        (figure.suite, figure.sweep, figure.metric, curve.series, curve.direction): curve
        for figure in old_figures
        for curve in figure.curves
    }
    figures = figures_of(new)
    marks, old_marks = _few_samples(new, figures), _few_samples(old, old_figures)
    for figure in figures:
        for curve in figure.curves:
            other = earlier.get((figure.suite, figure.sweep, figure.metric, curve.series, curve.direction))
            curve.beside = {x: cell for x, cell in other.cells.items() if x in curve.cells} if other else {}
            curve.beside_marks = {
                x: "S" for x, cell in curve.beside.items() if (cell.point, figure.metric, curve.direction) in old_marks
            }
        figure.beside_repeats = len(old.folder.repeats)
        figure.beside_label = f"{pairing.baseline} (baseline)"
        figure.beside_note = (
            f"Solid: {pairing.candidate}. Hollow: {pairing.baseline}{' (emulated)' if old.emulated else ''}."
        )
    shared = [figure for figure in figures if any(curve.beside for curve in figure.curves)]
    return [render_figure(figure, len(new.folder.repeats), marks) for figure in shared]


def testbeds_of(pairing: Pairing, by: str) -> list[Testbeds]:
    """Holds each of the candidate's testbeds against the baseline's of the same pair, or else against its first."""
    before, after = map(_measurements, pairing.sides)
    pooled = any(len({row.source for row in side}) > 1 for side in pairing.sides)
    found = []
    for name, new in after.items() if before else ():
        same_pair = [key for key, old in before.items() if old.pair["name"] == new.pair["name"]]
        base = next(iter(same_pair or before))
        if base != name:
            rendered_figures = _overlays(before[base], new, pairing) if by in ("run", "pair") and not pooled else []
            found.append(Testbeds(base, name, list(_differences(before[base], new)), rendered_figures))
    return found
