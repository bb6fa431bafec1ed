"""Runs that were made with different memory populations or link types, as one figure and table by population."""

from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from ....module_utils.base.problem import Problem
from ....module_utils.base.units import show_size
from ...model.host_facts import HostFacts, required
from ...model.metrics import TOTAL
from ...render.pages import SIGNATURE, RenderedFigure, render, render_figure
from ...render.report import require_ours
from ...render.svg import CREATOR
from ...render.tables import Row, Table, shown
from ...results.folder import RunFolder, write_whole
from .. import formatting
from ..figures import Curve, Figure, figures_of
from ..measurements import Cell, Measurements, by_pair

PAGE = "populations.html"
# The slot and the size of each DRAM module.
Modules = tuple[tuple[str, int], ...]


class Population(NamedTuple):
    target: Modules
    initiator: Modules


def _modules(host: HostFacts) -> Modules:
    slots = (host["system"] and host["system"].get("dimms")) or []
    return tuple((slot["slot"], slot["bytes"]) for slot in slots if slot["kind"].startswith("DRAM"))


def _verdicts(host: HostFacts) -> str:
    return ", ".join(f"{name} {one['verdict']}" for name, one in required(host["system"]).get("population", {}).items())


def _described(host: HostFacts) -> str:
    return ", ".join(f"{slot} ({show_size(size)})" for slot, size in _modules(host))


class Populations:
    def __init__(self, folders: list[RunFolder]) -> None:
        found: dict[Population, list[Measurements]] = {}
        for data in (data for folder in folders for data in by_pair(folder)):
            population = Population(_modules(data.target), _modules(data.initiator))
            if not all(population):
                raise Problem(f"The run {data.folder.path.name} does not know its hosts' DIMMs.", "Leave it out.")
            found.setdefault(population, []).append(data)
        counts, seen = Counter(len(one.target) for one in found), Counter[int]()
        self.runs: dict[str, list[Measurements]] = {}
        for population in sorted(found, key=lambda one: (len(one.target), one)):
            count = len(population.target)
            seen[count] += 1
            self.runs[f"{count} ({seen[count]})" if counts[count] > 1 else str(count)] = found[population]
        self.links = {_link_of(data) for runs in self.runs.values() for data in runs}
        self.notes: list[str] = []

    def _label(self, data: Measurements, figure: Figure, curve: Curve, x: Any) -> str:
        over_ip = curve.condition("transport") <= {"TCP", "UDP"} and len(self.links) > 1
        return (
            curve.label
            + (f" over {_link_of(data)}" if over_ip else "")
            + (f", {formatting.place(figure.x_name, x)}" if len(figure.xs) > 1 else "")
        )

    def _add(self, whole: Curve, population: str, curve: Curve, x: Any) -> None:
        point, cell = curve.points[x], whole.cells.setdefault(population, Cell())
        if any(one["id"] != point["id"] for one in whole.points.values()):
            raise Problem(f"The runs measured {whole.label} in different ways.", "Give runs of one profile and suite.")
        if cell.values:
            self.notes.append(f"{population} DIMMs, {whole.label}: the repeats of several runs or pairs are pooled.")
        whole.points[population] = point
        whole.conditions_at.setdefault(population, []).extend(curve.conditions_at[x])
        cell.by_repeat = dict(enumerate([*cell.values, *curve.cells[x].values], start=1))

    def figures(self) -> list[Figure]:
        """Returns a figure for each box plot of the suites."""
        figures: dict[str, Figure] = {}
        curves: dict[tuple[str, str], Curve] = {}
        each = ((name, data, one) for name, runs in self.runs.items() for data in runs for one in figures_of(data))
        for population, data, one in (item for item in each if item[2].kind == "box"):
            place = (one.suite, one.number, one.name, f"{one.title} by population", "box", one.sweep, one.metric)
            figure = figures.setdefault(one.id, Figure(*place, "population", list(self.runs), []))
            for curve, x in ((own, x) for own in one.curves for x in own.points if not own.cells[x].gap):
                label = self._label(data, one, curve, x)
                if (one.id, label) not in curves:
                    style = curve.style
                    if any(other.style.color == style.color for other in figure.curves):
                        style = style._replace(marker="^")
                    curves[one.id, label] = Curve(label, curve.series, TOTAL, style, {}, {}, {}, False)
                    figure.curves.append(curves[one.id, label])
                self._add(curves[one.id, label], population, curve, x)
        if not any(figure.curves for figure in figures.values()):
            raise Problem("These runs have no measured box plot.", "Give runs of the suite network.")
        return [figure for figure in figures.values() if figure.curves]

    def _medians(self, figure: Figure) -> Table:
        rows = []
        for name, runs in self.runs.items():
            cells = [shown(curve.cells.get(name), 0, as_box=True) for curve in figure.curves]
            sizes = [len(curve.cells[name].values) if name in curve.cells else 0 for curve in figure.curves]
            counted = [
                one._replace(detail=f"{one.detail} (n={size})") if size else one
                for one, size in zip(cells, sizes, strict=True)
            ]
            verdicts = formatting.distinct((_verdicts(runs[-1].target), _verdicts(runs[-1].initiator)), "; initiator: ")
            rows.append(Row(name, verdicts, "", counted))
        return Table(
            f"DIMMs. {figure.quantity}: median and quartiles",
            [one.label for one in figure.curves],
            rows,
        )

    def rendered_figures(self) -> list[RenderedFigure]:
        return [render_figure(figure, 1, {})._replace(tables=[self._medians(figure)]) for figure in self.figures()]

    def sources(self) -> list[tuple[str, str, str]]:
        return [
            (
                name,
                formatting.distinct((_described(runs[0].target), _described(runs[0].initiator)), "; initiator: "),
                formatting.distinct(f"{data.folder.path.name} ({len(data.measured)} measurements)" for data in runs),
            )
            for name, runs in self.runs.items()
        ]


def _link_of(data: Measurements) -> str:
    link = data.target.get("link")
    return "InfiniBand" if link and link["transport"] == "InfiniBand" else "Ethernet"


def files_of(folders: list[RunFolder]) -> dict[str, str]:
    populations = Populations(folders)
    rendered_figures = populations.rendered_figures()
    emulated = any(rendered.figure.emulated for rendered in rendered_figures)
    page = render(
        "populations.html.j2",
        rendered_figures=rendered_figures,
        sources=populations.sources(),
        notes=populations.notes,
        emulated=emulated,
    )
    return {
        PAGE: page,
        **{
            f"populations-{rendered.figure.id}.svg": rendered.chart.svg
            for rendered in rendered_figures
            if rendered.chart
        },
    }


def write_files(folder: Path, files: dict[str, str]) -> Path:
    for name in files:
        require_ours(folder / name, SIGNATURE if name == PAGE else f"<dc:title>{CREATOR}</dc:title>")
    for name, text in files.items():
        write_whole(folder / name, text)
    return folder / PAGE
