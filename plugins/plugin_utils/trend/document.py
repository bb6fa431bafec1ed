"""Writes trend.html and trend.csv, and says what they show."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from matplotlib.figure import Figure as Canvas

from ...module_utils.base.problem import Problem
from ..model.metrics import HIGHER
from ..report import formatting
from ..report.charts import EMULATED
from ..report.document import require_ours
from ..report.pages import SIGNATURE, render
from ..report.svg import WIDTH, Chart, drawing, finish
from ..results.csv_writer import as_text
from ..results.folder import write_whole
from ..stats.steps import FEWEST_RUNS, LevelChange, can_tell
from .history import Track, Visit, changes_between

PAGE, TABLE = "trend.html", "trend.csv"
COLUMNS = (
    "started",
    "run",
    "note",
    "pair",
    "suite",
    "series",
    "sweep",
    "x_name",
    "x",
    "metric",
    "value",
    "unit",
    "step_percent",
    "emulated",
    "point",
)
MOST_CHARTS, MOST_TICKS, MOST_LISTED = 24, 8, 5


class Event(NamedTuple):
    """The steps between two runs, and what else changed there."""

    after: Visit
    before: Visit
    steps: list[str]
    changes: list[str]


def _percent(step: LevelChange) -> float:
    return 100 * (step.after / step.before - 1)


def _step_in_words(track: Track, step: LevelChange) -> str:
    is_better = (step.after > step.before) == (track.meaning.better == HIGHER)
    verdict = f", which is {'better' if is_better else 'worse'}" if track.meaning.better else ""
    levels = (
        f"{formatting.number(step.before)} to {formatting.number(step.after)} {formatting.unit(track.meaning.unit)}"
    )
    return f"{track.name}: {_percent(step):+.1f}% ({levels}){verdict}."


def events_of(tracks: list[Track]) -> list[Event]:
    found: dict[tuple[str, str, str], Event] = {}
    for track, step in sorted(
        ((one, step) for one in tracks for step in one.steps), key=lambda both: -abs(_percent(both[1]))
    ):
        before, after = track.visits[step.place - 1 : step.place + 1]
        event = found.setdefault(
            (track.pair, before.run, after.run), Event(after, before, [], changes_between(before, after))
        )
        event.steps.append(_step_in_words(track, step))
    return sorted(found.values(), key=lambda event: event.after.started)


def conclusion(tracks: list[Track]) -> str:
    tested, needs = (
        [track for track in tracks if can_tell(track.values)],
        f"{FEWEST_RUNS} runs of a point, with values above 0",
    )
    if not tested:
        return f"The data cannot tell a step from noise: that takes {needs}."
    runs, stepped = (
        len({visit.run for track in tested for visit in track.visits}),
        sum(bool(one.steps) for one in tested),
    )
    found = (
        f"Over {runs} runs, {stepped or 'none'} of {formatting.count(len(tested), 'track')} stepped beyond the "
        "noise between runs."
    )
    return (
        found
        if tested == tracks
        else f"{found} {len(tracks) - len(tested)} more cannot be tested, which takes {needs}."
    )


def _values_in_words(track: Track) -> str:
    last, least, most = map(formatting.number, (track.values[-1], min(track.values), max(track.values)))
    unit = formatting.unit(track.meaning.unit)
    return f"{track.name}: {last} {unit} in the latest of {len(track.values)} runs, which range from {least} to {most}."


def for_terminal(tracks: list[Track]) -> Iterator[str]:
    emulated = " (EMULATED)" if any(visit.emulated for track in tracks for visit in track.visits) else ""
    yield conclusion(tracks) + emulated
    if not any(track.steps for track in tracks):
        yield from (f"- {_values_in_words(track)}" for track in tracks[:MOST_LISTED])
        if len(tracks) > MOST_LISTED:
            yield f"- {TABLE} has all {len(tracks)} tracks."
    for event in events_of(tracks):
        yield f"Between {event.before.run} and {event.after.run}:"
        yield from (f"- {text}" for text in event.steps[:MOST_LISTED])
        yield from (f"- Changed: {text}" for text in event.changes[:MOST_LISTED] or ["nothing that the runs record"])
        if max(len(event.steps), len(event.changes)) > MOST_LISTED:
            yield "- The page lists more."


def _draw(track: Track) -> Chart:
    """The runs are evenly spaced, as they often come in bursts."""
    count = len(track.values)
    with drawing():
        canvas = Canvas((WIDTH, 3))
        axes = canvas.add_axes((0.11, 0.25, 0.85, 0.58))
        axes.plot(range(count), track.values, color="#0072b2", marker="o", linewidth=1)
        levels = [step.before for step in track.steps] + [step.after for step in track.steps[-1:]]
        for level, (start, end) in zip(
            levels, pairwise([0, *(step.place for step in track.steps), count]), strict=False
        ):
            axes.hlines(level, start - 0.5, end - 0.5, color="#888888", linewidth=1, linestyle=":")
        for step in track.steps:
            axes.axvline(step.place - 0.5, color="#d55e00", linewidth=1)
            axes.annotate(
                f" {_percent(step):+.0f}%",
                (step.place - 0.5, 1),
                xycoords=("data", "axes fraction"),
                va="top",
                color="#b34700",
            )
        ticks = range(0, count, -(-count // MOST_TICKS))
        axes.set_xticks(ticks, [f"{track.visits[at].started:%Y-%m-%d\n%H:%M}" for at in ticks])
        axes.set(ylabel=formatting.quantity_of(track.meaning), ylim=(0, 1.2 * max(track.values) or 1))
        axes.grid(axis="y")
        if any(visit.emulated for visit in track.visits):
            canvas.text(0.11, 0.02, EMULATED, fontsize=8, color="#8a3b00")
        return finish(canvas, track.name)


def _rows(track: Track) -> Iterator[list[object]]:
    use, steps = track.point["uses"][0], {step.place: round(_percent(step), 2) for step in track.steps}
    place = [track.pair, use["suite"], use["series"], use["sweep"], use["x_name"], use["x"], track.metric]
    for at, (visit, value) in enumerate(zip(track.visits, track.values, strict=True)):
        yield [
            visit.started.isoformat(),
            visit.run,
            visit.note,
            *place,
            value,
            track.meaning.unit,
            steps.get(at),
            visit.emulated,
            track.point["id"],
        ]


def write_trend(folder: Path, tracks: list[Track], strays: list[str]) -> Path:
    """The page is written first, so a table of ours has it beside it."""
    require_ours(folder / PAGE, SIGNATURE)
    if (folder / TABLE).exists() and not (folder / PAGE).exists():
        raise Problem(f"{folder / TABLE} exists, and is not from an earlier trend.", "Choose another testbed_run.")
    drawn = sorted(tracks, key=lambda track: -max((abs(_percent(step)) for step in track.steps), default=0))[
        :MOST_CHARTS
    ]
    visits = sorted(
        {visit.run: visit for track in tracks for visit in track.visits}.values(), key=lambda one: one.started
    )
    page = render(
        "trend.html.j2",
        conclusion=conclusion(tracks),
        events=events_of(tracks),
        charts=[(track.name, _draw(track)) for track in drawn],
        undrawn=len(tracks) - len(drawn),
        visits=visits,
        strays=strays,
        emulated=any(visit.emulated for visit in visits),
    )
    write_whole(folder / PAGE, page)
    write_whole(folder / TABLE, as_text(COLUMNS, (row for track in tracks for row in _rows(track))))
    return folder / PAGE
