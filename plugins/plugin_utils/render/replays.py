"""The chart of a replay over time, and the table of its steps."""

from collections.abc import Iterator

from matplotlib.figure import Figure as Canvas
from matplotlib.ticker import EngFormatter

from ..analysis.records import OverTime
from ..model.emulation import is_emulated
from ..results.csv_writer import as_text
from ..results.measurements import Measurement
from .svg import EMULATED, TITLE_HEIGHT, WIDTH, Chart, drawing, finish, short

TABLE = "steps.csv"
COLUMNS = [
    *("pair", "series", "x", "point", "repeat", "step"),
    *("start", "seconds", "depth_asked", "depth", "iops", "lat_avg", "emulated"),
]
PANELS = {"iops": "IOPS", "usec": "Mean response\ntime (µs)", "depth": "Depth"}
LONG_UNITS = ((3600, "hours"), (60, "minutes"))
# In inches.
HEIGHT, LEFT, RIGHT, BELOW = 5.0, 0.95, 2.3, 0.75


def draw(replay: OverTime) -> Chart:
    unit, name = next((one for one in LONG_UNITS if replay.edges[-1] > 3 * one[0]), (1, "seconds"))
    edges = [one / unit for one in replay.edges]
    margins = {
        "left": LEFT / WIDTH,
        "right": 1 - RIGHT / WIDTH,
        "bottom": BELOW / HEIGHT,
        "top": 1 - (TITLE_HEIGHT + 0.1) / HEIGHT,
    }
    with drawing():
        canvas = Canvas((WIDTH, HEIGHT))
        panels = canvas.subplots(len(PANELS), sharex=True, gridspec_kw=margins)
        panels[-1].stairs(replay.asked, edges, fill=True, color="#dddddd", label="depth asked for")
        for axes, (key, quantity) in zip(panels, PANELS.items(), strict=True):
            for one in replay.traces:
                look = {"color": one.style.color, "linewidth": 1, "label": short(one.label, 22)}
                axes.stairs(getattr(one, key), edges, baseline=None, **look)
            axes.set(ylabel=quantity, xlim=(0, edges[-1]), ylim=(0, 1.05 * axes.get_ylim()[1]))
            axes.yaxis.set_major_formatter(EngFormatter(sep="") if key != "depth" else "{x:g}")
            axes.grid(axis="y")
        panels[-1].set_xlabel(f"Time ({name})")
        corner = (margins["right"], margins["top"])
        canvas.legend(*panels[-1].get_legend_handles_labels(), loc="upper left", bbox_to_anchor=corner)
        canvas.text(LEFT / WIDTH, 0.06 / HEIGHT, EMULATED if replay.emulated else "", fontsize=8, color="#8a3b00")
        return finish(canvas, replay.title)


def _rows(one: Measurement) -> Iterator[list[object]]:
    steps, use, start = one.result["steps"], one.point["uses"][-1], 0.0
    whose = [one.pair, use["series"], use["x"], one.point["id"], one.repeat]
    emulated = is_emulated(one.result["conditions"])
    for number, (seconds, depth, count, usec) in enumerate(
        zip(steps["seconds"], steps["depth"], steps["completed"], steps["usec"], strict=True), 1
    ):
        measured = [
            round(usec / 1e6 / seconds, 3),
            round(count / seconds, 3),
            round(usec / count, 3) if count else None,
        ]
        yield [*whose, number, round(start, 3), seconds, depth, *measured, emulated]
        start += seconds


def files_of(measurements: list[Measurement]) -> dict[str, str | None]:
    rows = [row for one in measurements if "steps" in one.result for row in _rows(one)]
    return {TABLE: as_text(COLUMNS, rows)} if rows else {}
