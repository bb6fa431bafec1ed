"""Runs that were made with different memory populations or link types, as one figure and table by population."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from ....module_utils.base.problem import Problem
from ....module_utils.base.units import show_size
from ...model.flows import ports_of
from ...model.host_facts import HostFacts, required
from ...model.metrics import TOTAL
from ...model.records import Point
from ...results.folder import RunFolder
from .. import formatting
from ..figures import figures_of
from ..measurements import Measurements, by_pair
from ..records import Cell, Curve, Figure, Row, Section, Table
from ..summaries import plain
from ..tables import figure_section, means_row, shown

# The slot and the size of each DRAM module.
Modules = tuple[tuple[str, int], ...]
# What was measured with each population, by its name.
Runs = dict[str, list[Measurements]]


class Populations(NamedTuple):
    sections: list[Section]
    # Each population's name, slots and runs.
    sources: list[tuple[str, str, str]]
    notes: list[str]
    emulated: bool


def _modules(host: HostFacts) -> Modules:
    slots = (host["system"] and host["system"].get("dimms")) or []
    return tuple((slot["slot"], slot["bytes"]) for slot in slots if slot["kind"].startswith("DRAM"))


def _balance(host: HostFacts) -> str:
    return ", ".join(f"{name} {one['verdict']}" for name, one in required(host["system"]).get("population", {}).items())


def _slots(host: HostFacts) -> str:
    return ", ".join(f"{slot} ({show_size(size)})" for slot, size in _modules(host))


def _of_both(data: Measurements, words: Callable[[HostFacts], str]) -> str:
    return formatting.distinct(map(words, (data.target, data.initiator)), "; initiator: ")


def _link_of(data: Measurements) -> str:
    return "InfiniBand" if any(port["transport"] == "InfiniBand" for port in ports_of(data.target)) else "Ethernet"


def _by_processors(folders: list[RunFolder]) -> dict[str, list[Measurements]]:
    """A run that did not count its target's processors goes with one that had the same CPUs."""
    cpus = [(data, required(data.target["system"])["cpu"]) for folder in folders for data in by_pair(folder)]
    counts = {(cpu["model"], cpu["online"]): count for _, cpu in cpus if (count := cpu.get("sockets"))}
    found: dict[str, list[Measurements]] = {}
    for data, cpu in cpus:
        count = cpu.get("sockets") or counts.get((cpu["model"], cpu["online"]))
        name = formatting.count(int(count), "processor") if count else f"the CPUs {cpu['online']}"
        found.setdefault(name, []).append(data)
    return dict(sorted(found.items()))


def _by_population(measured: list[Measurements]) -> Runs:
    """A population is named by the number of the target's DIMMs, and numbered if several have as many."""
    found: dict[tuple[Modules, Modules], list[Measurements]] = {}
    for data in measured:
        population = _modules(data.target), _modules(data.initiator)
        if not all(population):
            raise Problem(f"The run {data.folder.path.name} does not know its hosts' DIMMs.", "Leave it out.")
        found.setdefault(population, []).append(data)
    counts, seen, runs = Counter(len(target) for target, _ in found), Counter[int](), {}
    for population in sorted(found, key=lambda one: (len(one[0]), one)):
        count = len(population[0])
        seen[count] += 1
        runs[f"{count} ({seen[count]})" if counts[count] > 1 else str(count)] = found[population]
    return runs


def _curve_in(figure: Figure, label: str, like: Curve) -> Curve:
    """Returns the figure's curve with that label, and adds it if it is new."""
    for curve in figure.curves:
        if curve.label == label:
            return curve
    is_taken = any(curve.style.color == like.style.color for curve in figure.curves)
    figure.curves.append(Curve(label, like.series, TOTAL, like.style._replace(marker="^") if is_taken else like.style))
    return figure.curves[-1]


def _pooled(cells: list[Cell]) -> Cell:
    """Each run counts once in the mean and its interval, however many repeats it has, because those share their day."""
    if len(cells) == 1:
        return cells[0]
    values = (value for cell in cells for value in cell.values)
    conditions = [one for cell in cells for one in cell.conditions]
    return Cell("", dict(enumerate(values, start=1)), plain([cell.mean for cell in cells]), conditions=conditions)


def _add(whole: Curve, population: str, point: Point, cells: list[Cell], notes: list[str]) -> None:
    """`cells` are those of all runs so far."""
    if any(one["id"] != point["id"] for one in whole.points.values()):
        raise Problem(f"The runs measured {whole.label} in different ways.", "Give runs of one profile and suite.")
    if len(cells) > 1:
        notes.append(f"{population} DIMMs, {whole.label}: the repeats of several runs or pairs are pooled.")
    whole.points[population], whole.cells[population] = point, replace(_pooled(cells), planned=0)


def _figures(runs: Runs, notes: list[str]) -> list[Figure]:
    """Returns a figure for each box plot of the suites."""
    figures: dict[str, Figure] = {}
    cells: dict[tuple[str, str, str], list[Cell]] = {}
    links_differ = len({_link_of(data) for some in runs.values() for data in some}) > 1
    each = ((name, data, one) for name, some in runs.items() for data in some for one in figures_of(data))
    for population, data, one in (item for item in each if item[2].kind == "box"):
        title = f"{one.title} by population"
        blank = replace(one, title=title, x_name="population", xs=list(runs), curves=[], across=None, note="")
        figure = figures.setdefault(one.id, blank)
        for curve, x in ((own, x) for own in one.curves for x in own.points if not own.cells[x].gap):
            label = curve.label
            over_any = (found["transport"] in ("TCP", "UDP") and "link_type" not in found for found in curve.conditions)
            if links_differ and all(over_any):
                label += f" over {_link_of(data)}"
            if len(one.xs) > 1:
                label += f", {one.place(x)}"
            own = cells.setdefault((one.id, label, population), [])
            own.append(curve.cells[x])
            _add(_curve_in(figure, label, curve), population, curve.points[x], own, notes)
    return [figure for figure in figures.values() if figure.curves]


def _medians(figure: Figure, runs: Runs) -> Table:
    rows = []
    for name, some in runs.items():
        cells = [curve.cells.get(name) for curve in figure.curves]
        row = [shown(cell, as_box=True).plus(f"(n={len(cell.values)})" if cell else "") for cell in cells]
        rows.append(Row(name, _of_both(some[-1], _balance), "", row))
        rows += means_row(cells)
    return Table(f"DIMMs. {figure.quantity}: median and quartiles", [one.label for one in figure.curves], rows)


def _names(runs: list[Measurements]) -> str:
    return formatting.distinct(f"{data.folder.path.name} ({len(data.measured)} measurements)" for data in runs)


def _renamed(figure: Figure, kind: str, number: int) -> Figure:
    return replace(figure, number=number, name=f"Figure {number}", title=figure.title + kind)


def populations_of(folders: list[RunFolder]) -> Populations:
    servers, found, emulated = _by_processors(folders), Populations([], [], [], False), False
    for processors, measured in servers.items():
        runs, kind = _by_population(measured), f", with {processors}" if len(servers) > 1 else ""
        for one in _figures(runs, found.notes):
            figure = _renamed(one, kind, len(found.sections) + 1) if kind else one
            found.sections.append(replace(figure_section(figure, {}), tables=[_medians(figure, runs)]))
            emulated |= figure.emulated
        found.sources.extend((name + kind, _of_both(some[0], _slots), _names(some)) for name, some in runs.items())
    if not found.sections:
        raise Problem("These runs have no measured box plot.", "Give runs of the suite network.")
    return found._replace(emulated=emulated)
