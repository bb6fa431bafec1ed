"""A replay over time: the rate, the response time and the depth of each step, beside the depth that was asked for."""

import math
from collections.abc import Iterator
from itertools import accumulate

import numpy as np

from ...model.grouping import grouped
from ...model.records import ReplaySteps
from .. import formatting
from ..measurements import Measurements
from ..records import OverTime, Row, Section, Shown, Table, Trace
from .procedures import MeasuredProcedure, ProcedureGroup

COLUMNS = ["Steps", "Least IOPS", "Most IOPS", "Longest mean response time (µs)", "Depth reached"]
NOTE = (
    "The depth is the mean number of I/Os in flight. It stays below the one that was asked for (grey) where a device "
    "ends an I/O before the next can be issued. Repeats are averaged, and steps.csv has each."
)


def _steps(one: MeasuredProcedure) -> list[ReplaySteps]:
    return [own.result["steps"] for own in one.data.repeats(one.points[-1]) if "steps" in own.result]


def _trace(one: MeasuredProcedure) -> Trace:
    repeats = _steps(one)
    completed, usec = (np.mean([steps[key] for steps in repeats], axis=0) for key in ("completed", "usec"))
    seconds = np.array(repeats[0]["seconds"])
    each = [float(time / count) if count else math.nan for time, count in zip(usec, completed, strict=True)]
    return Trace(one.label, one.style, (completed / seconds).tolist(), each, (usec / 1e6 / seconds).tolist())


def _row(trace: Trace, steps: ReplaySteps) -> Row:
    extremes = (min(trace.iops), max(trace.iops), max((one for one in trace.usec if not math.isnan(one)), default=0))
    reached = np.dot(trace.depth, steps["seconds"]) / np.dot(steps["depth"], steps["seconds"])
    cells = [f"{len(trace.iops):,}", *map(formatting.number, extremes), f"{reached:.0%}"]
    return Row(trace.label, "", trace.style.color, list(map(Shown, cells)))


def detail_sections(data: Measurements, group: ProcedureGroup) -> Iterator[Section]:
    replays = (one for one in group.all if _steps(one))
    for some in grouped(replays, lambda one: one.points[-1]["parameters"]["steps"]).values():
        asked, traces = _steps(some[0])[0], list(map(_trace, some))
        title = f"The replay over time, {group.name}" + (" (synthetic)" * some[0].points[-1]["traits"]["synthetic"])
        chart = OverTime(title, [0, *accumulate(asked["seconds"])], asked["depth"], traces, data.emulated)
        yield Section(group.suite, title, [Table("", COLUMNS, [_row(one, asked) for one in traces])], NOTE, chart)
