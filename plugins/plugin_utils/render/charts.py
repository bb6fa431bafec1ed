"""Draws the charts of a page's sections as SVG."""

import math
import textwrap
from collections.abc import Iterable
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from ..analysis import formatting
from ..analysis.records import Cell, Curve, Figure, Rounds, RoundsPanel, Section
from ..model.metrics import LATENCIES, Meaning
from .svg import EMULATED, TITLE_HEIGHT, WIDTH, Chart, drawing, finish, short

# In inches.
PLOT_HEIGHT, LEGEND_WIDTH, LEGEND_ROW = 2.3, 1.8, 0.2
LEFT, BELOW, ABOVE = 0.95, 0.6, 0.1
PANEL_HEIGHT, FOOT = 1.9, 0.2
MOST_TICKS, PANELS_ACROSS = 12, 2
# Beyond this ratio of the greatest value to the least, a linear axis would flatten the lower curves.
LINEAR_RANGE = 100
HATCHES = {"^": "///", "v": "\\\\\\"}
DASHES: dict[str, Any] = {"^": (0, (6, 1.5)), "v": (0, (4, 1.5, 1, 1.5))}


def _plain(value: float, _position: int) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:g}"


def _logarithmic(axes: Axes, which: str, span: float) -> None:
    (axes.set_xscale if which == "x" else axes.set_yscale)("log")
    axis = axes.xaxis if which == "x" else axes.yaxis
    axis.set_major_locator(LogLocator(subs=(1, 2, 5) if span < 300 else (1,)))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(FuncFormatter(_plain))


def _positions(figure: Figure) -> dict[Any, float]:
    """Lines follow the numbers, on a logarithmic axis if those double rather than count up."""
    xs = figure.xs
    if figure.kind != "lines" or not all(type(x) is int and x > 0 for x in xs):
        return {x: float(place) for place, x in enumerate(xs)}
    doubling = xs[len(xs) // 2] - xs[0] < (xs[-1] - xs[0]) / 3
    return {x: math.log2(x) if doubling else float(x) for x in xs}


def _means(cells: dict[Any, Cell], xs: Iterable[Any]) -> list[float]:
    """NaN breaks a line, and leaves a bar out."""
    return [cells[x].mean if x in cells else math.nan for x in xs]


def _whiskers(axes: Axes, curve: Curve, at: list[float], color: str) -> None:
    known = [
        (place, cell.mean, cell.mean - interval.low, interval.high - cell.mean)
        for place, cell in zip(at, curve.cells.values(), strict=True)
        if (interval := cell.interval)
    ]
    if known:
        places, means, *margins = zip(*known, strict=True)
        axes.errorbar(places, means, margins, fmt="none", ecolor=color, elinewidth=0.9, capsize=2.5, alpha=0.8)


def _line(axes: Axes, curve: Curve, at: list[float], _width: float) -> None:
    color, marker = curve.style
    axes.plot(at, _means(curve.cells, curve.points), color=color, marker=marker, linestyle=DASHES.get(marker, "-"))
    _whiskers(axes, curve, at, color)


def _bars(axes: Axes, curve: Curve, at: list[float], width: float) -> None:
    bars = [(place, mean) for place, mean in zip(at, _means(curve.cells, curve.points), strict=True) if mean >= 0]
    if bars:
        places, means = zip(*bars, strict=True)
        axes.bar(places, means, 0.92 * width, **_fill(curve))
        _whiskers(axes, curve, at, "#222222")


def _box(cell: Cell) -> dict[str, Any]:
    (low, median, high), outliers = cell.quartiles, cell.outliers
    reached = [low, high, *(value for value in cell.values if value not in outliers)]
    return {"q1": low, "med": median, "q3": high, "whislo": min(reached), "whishi": max(reached), "fliers": outliers}


def _boxes(axes: Axes, curve: Curve, at: list[float], width: float) -> None:
    boxes = {place: _box(cell) for place, cell in zip(at, curve.cells.values(), strict=True) if cell.values}
    if boxes:
        color = curve.style.color
        axes.bxp(
            list(boxes.values()),
            positions=list(boxes),
            widths=0.8 * width,
            manage_ticks=False,
            patch_artist=True,
            boxprops={**_fill(curve), "facecolor": f"{color}55", "edgecolor": color},
            medianprops={"color": color, "linewidth": 2},
            whiskerprops={"color": color},
            capprops={"color": color},
            flierprops={"markeredgecolor": color, "marker": "x", "markersize": 4},
        )


def _beside(axes: Axes, curve: Curve, at: list[float], dashes: str) -> None:
    """What is laid over a curve has hollow marks, and lies behind it."""
    if curve.beside:
        color, marker = curve.style
        hollow: dict[str, Any] = {"marker": marker, "markerfacecolor": "white", "markersize": 6.5, "linewidth": 1}
        axes.plot(at, _means(curve.beside, curve.points), color=color, linestyle=dashes, **hollow, zorder=1.9)


def _fill(curve: Curve) -> dict[str, Any]:
    return {"facecolor": curve.style.color, "edgecolor": "white", "hatch": HATCHES.get(curve.style.marker)}


def _tick(text: str) -> str:
    return short(text, 14) if " " not in text else textwrap.fill(short(text, 22), 11, max_lines=2, placeholder="…")


def _over_x(axes: Axes, figure: Figure) -> None:
    positions, side_by_side = _positions(figure), figure.kind != "lines"
    width = min(0.8 / len(figure.curves), 0.3) if side_by_side else 0
    for index, curve in enumerate(figure.curves):
        at = [positions[x] + (index - (len(figure.curves) - 1) / 2) * width for x in curve.points]
        {"lines": _line, "bars": _bars, "box": _boxes}[figure.kind](axes, curve, at, width)
        _beside(axes, curve, at, "none" if side_by_side else ":")
    first, last = min(positions.values()), max(positions.values())
    edge = 0.5 if side_by_side or first == last else 0.04 * (last - first)
    axes.set_xlim(first - edge, last + edge)
    ticks: list[Any] = []
    for x, position in positions.items():
        if not ticks or position - positions[ticks[-1]] >= (last - first) / (1.3 * MOST_TICKS):
            ticks.append(x)
    axes.set_xticks([positions[x] for x in ticks], [_tick(formatting.tick(figure.x_name, x)) for x in ticks])
    axes.set_xlabel(short(formatting.axis(figure.x_name), 60))
    _y_axis(axes, figure)


def _over_a_metric(axes: Axes, figure: Figure, across: Meaning) -> None:
    for curve in figure.curves:
        at = _means(curve.across, curve.points)
        _line(axes, curve, at, 0)
        _beside(axes, curve, at, ":")
    axes.set_xlim(left=0)
    axes.xaxis.set_major_formatter(FuncFormatter(_plain))
    axes.set_xlabel(short(formatting.quantity_of(across), 60))
    _y_axis(axes, figure)


def _y_axis(axes: Axes, figure: Figure) -> None:
    means = [cell.mean for cell in figure.cells if cell.values]
    if figure.kind != "bars" and min(means) > 0 and max(means) > LINEAR_RANGE * min(means):
        _logarithmic(axes, "y", max(means) / min(means))
        if figure.kind == "lines":
            axes.set_ylim(min(means) / 1.5, max(means) * 1.5)
        axes.set_ylabel(f"{figure.quantity}\nlogarithmic")
    else:
        if figure.kind != "box" and max(means):
            # The interval of two repeats can be many times their mean.
            ends = [min(interval.high, 1.4 * max(means)) for cell in figure.cells if (interval := cell.interval)]
            axes.set_ylim(0, 1.06 * max(means + ends))
        axes.yaxis.set_major_formatter(FuncFormatter(_plain))
        axes.set_ylabel(figure.quantity)


def _histogram(axes: Axes, figure: Figure, x: Any, edges: list[float]) -> None:
    for curve in figure.curves:
        for cells, dashes in ((curve.cells, DASHES.get(curve.style.marker, "-")), (curve.beside, ":")):
            if x in cells and not cells[x].gap:
                axes.stairs(cells[x].shares(edges), edges, color=curve.style.color, linestyle=dashes, linewidth=1.4)
    if figure.metric == LATENCIES and axes.patches:
        # The tail is what such a chart is read for.
        _logarithmic(axes, "x", edges[-1] / (edges[0] or 1))
        _logarithmic(axes, "y", math.inf)
    axes.set_xlim(edges[0], edges[-1])
    axes.set_xlabel(f"{figure.quantity} at {short(figure.place(x), 30)}")
    axes.set_ylabel(f"% of {figure.counted}")


def _legend(figure: Figure) -> tuple[list[Any], list[str]]:
    def key(curve: Curve) -> Any:
        color, marker = curve.style
        if figure.kind in ("bars", "box"):
            return Patch(**_fill(curve))
        return Line2D(
            [], [], color=color, marker=(marker if figure.kind == "lines" else ""), linestyle=DASHES.get(marker, "-")
        )

    keys, labels = list(map(key, figure.curves)), [curve.label for curve in figure.curves]
    if figure.beside_label:
        keys.append(Line2D([], [], color="#555555", linestyle=":", linewidth=1, marker="o", markerfacecolor="white"))
        labels.append(figure.beside_label)
    return keys, [textwrap.fill(short(label, 40), 18) for label in labels]


def _footnote(canvas: Canvas, note: str) -> None:
    canvas.text(LEFT / WIDTH, 0.06 / canvas.get_figheight(), short(note, 140), fontsize=8, color="#8a3b00")


def _draw_figure(figure: Figure) -> Chart:
    panels = figure.xs if figure.kind == "histogram" else [None]
    note = f"{EMULATED} {figure.beside_note}" if figure.emulated else figure.beside_note
    with drawing():
        keys, labels = _legend(figure)
        legend_height = LEGEND_ROW * sum(1 + label.count("\n") for label in labels)
        plot = max(PLOT_HEIGHT if len(panels) == 1 else 1.5, legend_height / len(panels) - BELOW)
        foot = FOOT if note else 0
        height = TITLE_HEIGHT + len(panels) * (ABOVE + plot + BELOW) + foot
        canvas = Canvas((WIDTH, height))
        edges = figure.bin_edges(60 if figure.metric == LATENCIES else 12) if figure.kind == "histogram" else []
        for row, x in enumerate(reversed(panels)):
            bottom = foot + BELOW + row * (ABOVE + plot + BELOW)
            axes = canvas.add_axes((LEFT / WIDTH, bottom / height, 1 - (LEFT + LEGEND_WIDTH) / WIDTH, plot / height))
            axes.grid(axis="y")
            if edges:
                _histogram(axes, figure, x, edges)
            elif figure.across:
                _over_a_metric(axes, figure, figure.across)
            else:
                _over_x(axes, figure)
        corner = (1 - (LEGEND_WIDTH - 0.05) / WIDTH, 1 - TITLE_HEIGHT / height)
        canvas.legend(keys, labels, loc="upper left", bbox_to_anchor=corner, handlelength=2.6)
        _footnote(canvas, note)
        return finish(canvas, f"{figure.name}. {figure.title}")


def _rounds_panel(axes: Axes, panel: RoundsPanel, quantity: str) -> None:
    count = len(panel.rates)
    axes.plot(range(1, count + 1), panel.rates, color=panel.style.color, marker=panel.style.marker)
    if panel.window:
        ends, (low, high), line = panel.window
        axes.fill_between(ends, low, high, color="#dddddd", linewidth=0)
        axes.plot(ends, line, "--", color="#222222")
    axes.set_title(f"{short(panel.label, 40)}: {panel.verdict}", loc="left", fontsize=9)
    axes.set(xlabel="Round", ylabel=quantity, xlim=(0.5, count + 0.5), ylim=(0, 1.2 * max(panel.rates)))
    axes.grid(axis="y")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.yaxis.set_major_formatter(FuncFormatter(_plain))


def _draw_rounds(rounds: Rounds) -> Chart:
    rows, width = math.ceil(len(rounds.panels) / PANELS_ACROSS), WIDTH / PANELS_ACROSS
    height = TITLE_HEIGHT + rows * PANEL_HEIGHT + FOOT
    with drawing():
        canvas = Canvas((WIDTH, height))
        for index, panel in enumerate(rounds.panels):
            row, column = divmod(index, PANELS_ACROSS)
            left, bottom = column * width + LEFT, FOOT + (rows - 1 - row) * PANEL_HEIGHT + 0.45
            box = (left / WIDTH, bottom / height, (width - 1.1) / WIDTH, (PANEL_HEIGHT - 0.75) / height)
            _rounds_panel(canvas.add_axes(box), panel, rounds.quantity)
        _footnote(canvas, EMULATED if rounds.emulated else "")
        return finish(canvas, rounds.title)


def charts_of(sections: Iterable[Section]) -> dict[Section, Chart]:
    """It leaves out the sections that have nothing to draw."""
    charts = {}
    for section in sections:
        if isinstance(section.chart, Rounds):
            charts[section] = _draw_rounds(section.chart)
        elif section.chart and not section.chart.empty:
            charts[section] = _draw_figure(section.chart)
    return charts
