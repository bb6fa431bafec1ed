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
from ..analysis.records import Cell, Curve, Effects, Figure, OverTime, Rounds, RoundsPanel, Section
from ..model.metrics import LATENCIES, Meaning
from . import replays
from .svg import EMULATED, TITLE_HEIGHT, WIDTH, Chart, drawing, finish, short

# In inches.
PLOT_HEIGHT, LEGEND_WIDTH, LEGEND_ROW = 2.3, 1.8, 0.2
LEFT, BELOW, ABOVE = 0.95, 0.6, 0.1
PANEL_HEIGHT, FOOT, EFFECT_ROW = 1.9, 0.2, 0.28
MOST_TICKS, PANELS_ACROSS = 12, 2
# Beyond this ratio of the greatest value to the least, a linear axis would flatten the lower curves.
LINEAR_RANGE = 100
INK = "#222222"
# In points. The caps of an error bar reach beyond a marker, which would hide a narrow interval.
CAP = 4.5
MEAN: dict[str, Any] = {"marker": "D", "markersize": 3, "linestyle": "none"}
CEILING: dict[str, Any] = {"marker": "_", "markersize": 17, "markeredgewidth": 1.1, "linestyle": "none"}
VERDICTS = {"better": "#0072b2", "worse": "#d55e00"}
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


def _error_bars(axes: Axes, cells: Iterable[Cell], at: Iterable[float], color: str, along: str = "y") -> None:
    """Draws each cell's interval along one axis. `at` has their places on the other."""
    known = [
        (place, cell.mean, cell.mean - interval.low, interval.high - cell.mean)
        for place, cell in zip(at, cells, strict=True)
        if (interval := cell.interval) and not math.isnan(place)
    ]
    if known:
        places, means, *margins = zip(*known, strict=True)
        x, y = (places, means) if along == "y" else (means, places)
        look: dict[str, Any] = {f"{along}err": margins, "elinewidth": 0.9, "capsize": CAP, "zorder": 3}
        axes.errorbar(x, y, fmt="none", ecolor=color, **look)


def _means_with_error_bars(axes: Axes, cells: list[Cell], at: list[float], color: str, along: str = "y") -> None:
    """For a chart that shows the repeats, and so has no mark for their mean."""
    if known := [(place, cell.mean) for place, cell in zip(at, cells, strict=True) if cell.interval]:
        axes.plot(*list(zip(*known, strict=True))[:: 1 if along == "y" else -1], **MEAN, color=color, zorder=3)
        _error_bars(axes, cells, at, color, along)


def _line(axes: Axes, curve: Curve, at: list[float], _width: float) -> None:
    color, marker = curve.style
    axes.plot(at, _means(curve.cells, curve.points), color=color, marker=marker, linestyle=DASHES.get(marker, "-"))
    _error_bars(axes, curve.cells.values(), at, color)


def _bars(axes: Axes, curve: Curve, at: list[float], width: float) -> None:
    bars = [(place, mean) for place, mean in zip(at, _means(curve.cells, curve.points), strict=True) if mean >= 0]
    if bars:
        places, means = zip(*bars, strict=True)
        axes.bar(places, means, 0.92 * width, **_fill(curve))
        _error_bars(axes, curve.cells.values(), at, INK)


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
            widths=0.6 * width,
            manage_ticks=False,
            patch_artist=True,
            boxprops={**_fill(curve), "facecolor": f"{color}55", "edgecolor": color},
            medianprops={"color": color, "linewidth": 2},
            whiskerprops={"color": color},
            capprops={"color": color},
            flierprops={"markeredgecolor": color, "marker": "x", "markersize": 4},
        )
        # Beside the box, where they cannot be taken for its whiskers.
        _means_with_error_bars(axes, list(curve.cells.values()), [place + 0.42 * width for place in at], INK)


def _beside(axes: Axes, curve: Curve, at: list[float], dashes: str) -> None:
    """What is laid over a curve has hollow marks, and lies behind it."""
    if curve.beside:
        color, marker = curve.style
        hollow: dict[str, Any] = {"marker": marker, "markerfacecolor": "white", "markersize": 6.5, "linewidth": 1}
        axes.plot(at, _means(curve.beside, curve.points), color=color, linestyle=dashes, **hollow, zorder=1.9)
        _error_bars(axes, (curve.beside.get(x, Cell()) for x in curve.points), at, color)


def _ceilings(axes: Axes, curve: Curve, at: list[float], width: float) -> None:
    """A flat stroke above each point, so that it cannot be taken for a measured line."""
    known = [(place, curve.ceilings[x]) for place, x in zip(at, curve.points, strict=True) if x in curve.ceilings]
    if known:
        axes.plot(
            *zip(*known, strict=True), **CEILING, color=INK if width else curve.style.color, zorder=2.5, scaley=False
        )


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
        _ceilings(axes, curve, at, width)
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


def _top(cells: list[Cell]) -> float:
    """The end of a linear axis. The interval of two repeats can be many times their mean, and is then cut off."""
    most = max((cell.mean for cell in cells), default=0)
    return 1.06 * max([most, *(min(interval.high, 1.4 * most) for cell in cells if (interval := cell.interval))])


def _over_a_metric(axes: Axes, figure: Figure, across: Meaning) -> None:
    for curve in figure.curves:
        at = _means(curve.across, curve.points)
        _line(axes, curve, at, 0)
        _error_bars(axes, curve.across.values(), _means(curve.cells, curve.points), curve.style.color, "x")
        _beside(axes, curve, at, ":")
    rates = [cell for curve in figure.curves for cell in curve.across.values() if cell.values]
    axes.set_xlim(0, _top(rates) or None)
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
            top = _top([cell for cell in figure.cells if cell.values])
            near = [1.04 * one for curve in figure.curves for one in curve.ceilings.values() if one < 1.5 * top]
            axes.set_ylim(0, max([top, *near]))
        axes.yaxis.set_major_formatter(FuncFormatter(_plain))
        axes.set_ylabel(figure.quantity)


def _errors_of_histogram(axes: Axes, curves: list[Curve], x: Any, edges: list[float]) -> None:
    """Operations get a band around their bins, and repeats get their mean with its error bar above them."""
    # The band of a bin that few operations fell into would stretch the axis over many decades.
    bottom, top = axes.get_ylim()
    axes.set_ylim(bottom, top)
    for row, curve in enumerate(curves):
        cell, color = curve.cells[x], curve.style.color
        if intervals := cell.intervals_of_shares(edges):
            lows, highs = [one.low for one in intervals], [one.high for one in intervals]
            axes.stairs(highs, edges, baseline=lows, fill=True, color=color, alpha=0.25, linewidth=0)
        elif cell.interval:
            _means_with_error_bars(axes, [cell], [top * (1.05 + 0.1 * row)], color, "x")
            axes.set_ylim(bottom, top * (1.15 + 0.1 * row))


def _histogram(axes: Axes, figure: Figure, x: Any, edges: list[float]) -> None:
    for curve in figure.curves:
        for cells, dashes in ((curve.cells, DASHES.get(curve.style.marker, "-")), (curve.beside, ":")):
            if x in cells and not cells[x].gap:
                axes.stairs(cells[x].shares(edges), edges, color=curve.style.color, linestyle=dashes, linewidth=1.4)
    if figure.metric == LATENCIES and axes.patches:
        # The tail is what such a chart is read for.
        _logarithmic(axes, "x", edges[-1] / (edges[0] or 1))
        _logarithmic(axes, "y", math.inf)
    _errors_of_histogram(axes, [curve for curve in figure.curves if x in curve.cells], x, edges)
    ends = [end for cell in figure.cells if (interval := cell.interval) for end in interval[:2]]
    axes.set_xlim(min([edges[0], *ends]), min(max([edges[-1], *ends]), 1.4 * edges[-1]))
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
    if figure.kind in ("box", "histogram") and any(cell.interval for cell in figure.cells):
        keys.append(Line2D([], [], color=INK, **MEAN))
        labels.append("mean and its interval")
    if any(len(cell.histograms) > 1 for cell in figure.cells):
        keys.append(Patch(facecolor=INK, alpha=0.25))
        labels.append("95% interval")
    if any(curve.ceilings for curve in figure.curves):
        keys.append(Line2D([], [], color=INK, **CEILING))
        labels.append("ceiling")
    if figure.beside_label:
        keys.append(Line2D([], [], color="#555555", linestyle=":", linewidth=1, marker="o", markerfacecolor="white"))
        labels.append(figure.beside_label)
    return keys, [textwrap.fill(short(label, 40), 15) for label in labels]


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
        axes.plot(ends, line, "--", color=INK)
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


def _draw_effects(effects: Effects) -> Chart:
    plot, left = EFFECT_ROW * (len(effects.factors) + 0.5), 2.5
    height = TITLE_HEIGHT + ABOVE + plot + BELOW + FOOT
    with drawing():
        canvas = Canvas((WIDTH, height))
        axes = canvas.add_axes((left / WIDTH, (BELOW + FOOT) / height, 1 - (left + 0.3) / WIDTH, plot / height))
        axes.axvspan(-effects.margin, effects.margin, color="#eeeeee", linewidth=0)
        axes.axvline(0, color="#666666", linewidth=0.8)
        for row, (_, percent, low, high, verdict) in enumerate(effects.factors):
            color = VERDICTS.get(verdict, "#666666")
            axes.errorbar(percent, row, xerr=[[percent - low], [high - percent]], fmt="o", color=color, capsize=CAP)
        names = [short(name.rpartition("/")[2], 30) for name, *_ in effects.factors]
        axes.set_yticks(range(len(names)), names)
        axes.set(
            ylim=(len(effects.factors) - 0.4, -0.6),
            xlabel=f"{effects.quantity}. Within the grey band, none is worth having.",
        )
        _footnote(canvas, EMULATED if effects.emulated else "")
        return finish(canvas, effects.title)


def charts_of(sections: Iterable[Section]) -> dict[Section, Chart]:
    """It leaves out the sections that have nothing to draw."""
    charts = {}
    for section in sections:
        if isinstance(section.chart, Rounds):
            charts[section] = _draw_rounds(section.chart)
        elif isinstance(section.chart, OverTime):
            charts[section] = replays.draw(section.chart)
        elif isinstance(section.chart, Effects):
            charts[section] = _draw_effects(section.chart)
        elif section.chart and not section.chart.empty:
            charts[section] = _draw_figure(section.chart)
    return charts
