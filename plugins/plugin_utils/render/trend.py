"""Writes trend.html and trend.csv, and says what they show."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from matplotlib.figure import Figure as Canvas

from ..analysis import formatting
from ..analysis.trend.tracks import Track
from ..analysis.trend.words import Trend
from ..results.csv_writer import as_text
from .page_files import write_page
from .pages import render
from .svg import EMULATED, WIDTH, Chart, drawing, finish, short

COLUMNS = (
    *("started", "run", "note", "pair", "suite", "series", "sweep", "x_name", "x", "metric", "value", "unit"),
    *("step_percent", "emulated", "point", "odd_percent", "direction"),
)
MOST_CHARTS, MOST_TICKS, TICK_LETTERS = 24, 8, 12
MOST_LISTED = 5


def _draw(track: Track) -> Chart:
    """The runs are evenly spaced, as they often come in bursts."""
    count, steps = len(track.values), track.course.steps
    with drawing():
        canvas = Canvas((WIDTH, 3))
        axes = canvas.add_axes((0.11, 0.25, 0.85, 0.58))
        axes.plot(range(count), track.values, color="#0072b2", marker="o", linewidth=1)
        levels = [step.before for step in steps] + [step.after for step in steps[-1:]]
        for level, (start, end) in zip(levels, pairwise([0, *(step.place for step in steps), count]), strict=False):
            axes.hlines(level, start - 0.5, end - 0.5, color="#888888", linewidth=1, linestyle=":")
        for step in steps:
            axes.axvline(step.place - 0.5, color="#d55e00", linewidth=1)
            axes.annotate(
                f" {step.percent:+.0f}%",
                (step.place - 0.5, 1),
                xycoords=("data", "axes fraction"),
                va="top",
                color="#b34700",
            )
        for odd in track.course.odd_runs:
            axes.plot(odd.place, odd.after, color="#d55e00", marker="o", markersize=12, fillstyle="none")
        ticks = range(0, count, -(-count // MOST_TICKS))
        visits = (track.visits[at] for at in ticks)
        axes.set_xticks(
            ticks, [f"{one.started:%Y-%m-%d\n%H:%M}" if one.started else short(one.run, TICK_LETTERS) for one in visits]
        )
        limits = 1.2 * min(0, *track.values), 1.2 * max(0, *track.values)
        axes.set(ylabel=formatting.quantity_of(track.meaning), ylim=limits if any(limits) else (0, 1))
        axes.grid(axis="y")
        if track.emulated:
            canvas.text(0.11, 0.02, EMULATED, fontsize=8, color="#8a3b00")
        return finish(canvas, track.name)


def _rows(track: Track) -> Iterator[list[object]]:
    steps, odd = (
        {one.place: round(one.percent, 2) for one in some} for some in (track.course.steps, track.course.odd_runs)
    )
    for at, (visit, value) in enumerate(zip(track.visits, track.values, strict=True)):
        cells = track.cells | visit._asdict() | {"started": visit.started and visit.started.isoformat()}
        cells |= {"value": value, "unit": track.meaning.unit, "step_percent": steps.get(at), "odd_percent": odd.get(at)}
        yield [cells.get(column) for column in COLUMNS]


def write_trend(folder: Path, trend: Trend) -> Path:
    charts = [(track.name, _draw(track)) for track in trend.by_interest[:MOST_CHARTS]]
    page = render("trend.html.j2", **trend._asdict(), charts=charts, undrawn=len(trend.tracks) - len(charts))
    table = as_text(COLUMNS, (row for track in trend.tracks for row in _rows(track)))
    return write_page("trend", folder, {"trend.html": page, "trend.csv": table})


def _values_in_words(track: Track) -> str:
    last, least, most = map(formatting.number, (track.values[-1], min(track.values), max(track.values)))
    latest = f"{last} {formatting.unit(track.meaning.unit)}".strip()
    return f"{track.name}: {latest} in the latest of {len(track.values)} runs, which range from {least} to {most}."


def for_terminal(trend: Trend) -> Iterator[str]:
    yield from trend.notes
    yield trend.conclusion + (" (EMULATED)" if trend.emulated else "")
    listed = [track for track in trend.by_interest if track.course.is_open or not trend.events]
    yield from (f"- {_values_in_words(track)}" for track in listed[:MOST_LISTED])
    if len(listed) > MOST_LISTED:
        yield f"- trend.csv has all {len(trend.tracks)} tracks."
    for event in trend.events:
        yield f"{event.title}:"
        yield from (f"- {text}" for text in event.findings[:MOST_LISTED])
        yield from (f"- Changed: {text}" for text in event.changes[:MOST_LISTED] or ["nothing that the runs record"])
        if max(len(event.findings), len(event.changes)) > MOST_LISTED:
            yield "- The page lists more."
