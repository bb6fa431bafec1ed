"""One measurement's time lines as small plots, which a finding shows."""

from collections.abc import Iterator

from ...module_utils.base.problem import Problem
from ..model.labels import LOCAL
from ..model.records import TARGET
from ..results.measurements import Measurement
from ..timeline.counters import Tally, Timeline
from . import formatting
from .measurements import Measurements
from .records import Spark

MOST_STEPS = 240


def _spark(tally: Tally, factor: float, what: str, window: list[float]) -> Spark:
    end, intervals = tally.times[-1], tally.intervals()
    if len(intervals) > MOST_STEPS:
        times = [end * step / MOST_STEPS for step in range(MOST_STEPS + 1)]
        intervals = Tally(times, list(map(tally.at, times))).intervals()
    top = max(one.rate for one in intervals)
    corners = [(time / end, one.rate / (top or 1)) for one in intervals for time in (one.start, one.end)]
    label = f"{what.format(formatting.number(top * factor))}, over {end:.0f} s"
    return Spark(label, corners, [time / end for time in window])


def _sparks(data: Measurements, one: Measurement) -> Iterator[Spark]:
    traits, window, is_local = one.point["traits"], one.result["timeline"]["window"], one.transport == LOCAL
    for side, end in [("client", traits["client"]), *([("server", TARGET)] if traits["has_server"] else [])]:
        timeline = Timeline(one.place_in(data.folder).timeline(side).read_text(errors="replace"))
        if side == "client" and (progress := timeline.progress(is_local)):
            # A process's own count has some I/O twice, so it shows the pace and no more.
            yield _spark(progress, 8e-9, "The pace of its I/O" if is_local else "Traffic, up to {} Gb/s", window)
        if cpus := timeline.counter("user", "system", "interrupts"):
            yield _spark(cpus, 1, f"The {end}'s CPUs, up to {{}} cores", window if side == "client" else [0, 0])


def sparks_of(data: Measurements, one: Measurement) -> list[Spark]:
    try:
        return list(_sparks(data, one))
    except (OSError, Problem) as error:
        data.unreadable[one.point["id"]] = error.cause if isinstance(error, Problem) else f"{error.strerror}."
        return []
