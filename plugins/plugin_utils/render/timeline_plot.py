"""A small plot of one measurement's time lines, for a finding. It is drawn by hand, as a report may have dozens."""

from collections.abc import Iterator

from markupsafe import Markup

from ...module_utils.base.problem import Problem
from ..analysis import formatting
from ..analysis.measurements import Measurements
from ..model.records import TARGET
from ..results.entries import Entry
from ..timeline.counters import Tally, Timeline
from ..tools.base import LOCAL
from ..tools.registry import find_tool

WIDTH, HEIGHT, MOST_STEPS = 240, 44, 240
PANEL = Markup(
    '<span class="spark"><svg viewBox="0 0 {width} {height}" role="img" aria-label="{label}">'
    '<rect x="{left:.1f}" width="{span:.1f}" height="{height}" fill="#e8f1f8"/>'
    '<polyline points="{steps}" fill="none" stroke="#0072b2" stroke-width="1.5"/></svg>'
    "<small>{label}</small></span>"
)


def _panel(tally: Tally, factor: float, what: str, window: list[float]) -> Markup:
    end, intervals = tally.times[-1], tally.intervals()
    if len(intervals) > MOST_STEPS:
        times = [end * step / MOST_STEPS for step in range(MOST_STEPS + 1)]
        intervals = Tally(times, list(map(tally.at, times))).intervals()
    top = max(one.rate for one in intervals)
    corners = ((time, one.rate) for one in intervals for time in (one.start, one.end))
    steps = " ".join(
        f"{WIDTH * time / end:.1f},{HEIGHT - 1 - (HEIGHT - 3) * rate / (top or 1):.1f}" for time, rate in corners
    )
    left, right = (WIDTH * time / end for time in window)
    label = f"{what.format(formatting.number(top * factor))}, over {end:.0f} s"
    return PANEL.format(width=WIDTH, height=HEIGHT, left=left, span=right - left, steps=steps, label=label)


def _panels(data: Measurements, entry: Entry) -> Iterator[Markup]:
    folder = data.folder.point_folder(entry.pair, entry.point["id"], entry.repeat)
    needs, window = find_tool(entry.point["tool"]).requirements(entry.parameters), entry.result["timeline"]["window"]
    for side, end in (
        (("client", needs.client), ("server", TARGET)) if needs.has_server else (("client", needs.client),)
    ):
        timeline = Timeline(folder.timeline(side).read_text(errors="replace"))
        if side == "client" and (progress := timeline.progress(needs.transport == LOCAL)):
            # A process's own count has some I/O twice, so it shows the pace and no more.
            yield _panel(
                progress, 8e-9, "The pace of its I/O" if needs.transport == LOCAL else "Traffic, up to {} Gb/s", window
            )
        if cpus := timeline.counter("user", "system", "interrupts"):
            yield _panel(cpus, 1, f"The {end}'s CPUs, up to {{}} cores", window if side == "client" else [0, 0])


def plot(data: Measurements, entry: Entry) -> Markup:
    """The measured time is shaded."""
    try:
        return Markup("").join(list(_panels(data, entry)))
    except (OSError, Problem) as error:
        data.unreadable[entry.point["id"]] = error.cause if isinstance(error, Problem) else f"{error.strerror}."
        return Markup("")
