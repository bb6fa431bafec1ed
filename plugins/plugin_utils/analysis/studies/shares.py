"""What each of several initiators got, and what the NICs counted meanwhile."""

from collections.abc import Iterator
from dataclasses import replace

from ...model.records import INITIATORS, Point
from ..measurements import Measurements
from ..records import Cell, Marks, Row, Section, Shown
from ..tables import in_parts, marked, shown

COUNTED = ("pauses", "pauses_initiator", "congestion", "congestion_initiator")
OF_THE_WHOLE = ("bw_avg", "fairness", "overlap", *COUNTED)
NOT_COUNTED = Shown("no such counter is on record", gap=True)
NOTE = (
    "The fairness index is Jain's: 1 if all initiators get the same, and 1/n if one of n gets all. A point counts only "
    "if all were measuring for 95% of the time, by clocks whose offsets were measured."
)


def _of_one(data: Measurements, point: Point, name: str, metric: str) -> Cell:
    own = [sample for sample in data.samples([point]) if (sample.part, sample.metric) == (name, metric)]
    cell = data.cell_of(point, [one for one in own if one.combined] or own)
    return cell if own else replace(cell, gap="–")


def _rows(data: Measurements, points: list[Point], marks: Marks) -> Iterator[Row]:
    measured = (one for point in points for one in data.repeats(point))
    for name in dict.fromkeys(name for one in measured for name in data.initiators_of(one)):
        cells = [(_of_one(data, point, name, "bw_avg"), _of_one(data, point, name, "share")) for point in points]
        row = [marked(own, marks).plus(f"{share.mean:.1f}%") for own, share in cells]
        yield Row(name, "Gb/s, and its share", "", row)
    for metric in OF_THE_WHOLE:
        row = [shown(data.cell(point, metric)) for point in points]
        if metric in COUNTED:
            row = [NOT_COUNTED if one.text == "not recorded" else one for one in row]
        yield Row("Sum (Gb/s)" if metric == "bw_avg" else data.quantity(metric), "", "", row, beside=True)


def detail_sections(data: Measurements, marks: Marks) -> Iterator[Section]:
    for (suite, series, sweep), points in data.sweeps.items() if "initiators" in data.pair else ():
        xs = [x for x, point in points.items() if INITIATORS in point["parameters"] and data.repeats(point)]
        if xs:
            columns = [data.place(suite, sweep, x) for x in xs]
            tables = in_parts("Initiator", columns, list(_rows(data, [points[x] for x in xs], marks)))
            yield Section(suite, f"Each initiator's share: {series}, sweep {sweep}", tables, NOTE)
