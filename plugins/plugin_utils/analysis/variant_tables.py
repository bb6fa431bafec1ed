"""Tables that hold variants or series against each other, with the comparison's own test."""

import statistics
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..model.records import Point
from ..model.suite import Exhibit, Line
from ..states.variants import VARIANT, variant_name
from ..stats.welch import FALSE_DISCOVERY_RATE, Test, adjusted, welch_tests
from . import formatting
from .compare.sources import series_without
from .figures import in_order
from .measurements import Measurements
from .records import Marks, Row, Section, Shown
from .tables import in_parts

KINDS = ("variants", "series")
FACTORS = {"MiB/s": 1e9 / 8 / 2**20}
NOTE = (
    "Each cell has the two means, and below them Welch's 95% interval for the second less the first. The change in "
    "percent is given where it is significant among all cells of these tables. Samples that share a boot are "
    "averaged first, unless all do. A wide interval is taken on a logarithmic scale."
)


class Side(NamedTuple):
    samples: list[float]
    one_boot: bool
    marks: set[str]


class _VariantTable:
    def __init__(self, data: Measurements, declared: Exhibit, marks: Marks) -> None:
        self.data, self.declared, self.marks = data, declared, marks
        self.metric = declared.get("metric", "bw_avg")
        self.unit = declared.get("unit", "") if self.metric == "bw_avg" else ""
        # By the series' label and the variant.
        self.points: dict[tuple[str, str], dict[Any, Point]] = {}
        for line in declared["lines"]:
            if points := data.sweeps.get((declared["suite"], line["series"], declared["sweep"])):
                variant = variant_name(next(iter(points.values()))["state"])
                self.points[line["label"].removesuffix(f", {variant}"), variant] = points
        self.xs = in_order(data, declared, list({x: 0 for points in self.points.values() for x in points}))
        self.columns = dict(self._columns())
        # The two sides of each cell, and their test, by the x and the column.
        self.sides = {
            (x, column): (self._side(first, x), self._side(second, x))
            for x in self.xs
            for column, (first, second) in self.columns.items()
        }
        tests = welch_tests([(first.samples, second.samples) for first, second in self.sides.values()])
        self.tests = dict(zip(self.sides, tests, strict=True))

    def _columns(self) -> Iterator[tuple[str, tuple[tuple[str, str], tuple[str, str]]]]:
        first_label, first_variant = next(iter(self.points), ("", ""))
        for label, variant in self.points:
            if self.declared["kind"] == "variants" and variant != first_variant:
                yield f"{label}: {first_variant} / {variant}", ((label, first_variant), (label, variant))
            elif self.declared["kind"] == "series" and label != first_label:
                title = f"{variant}{': ' if variant else ''}{first_label} / {label}"
                yield title, ((first_label, variant), (label, variant))

    def _side(self, series: tuple[str, str], x: Any) -> Side:
        if (point := self.points.get(series, {}).get(x)) is None:
            return Side([], False, set())
        cell, factor = self.data.cell(point, self.metric), FACTORS.get(self.unit, 1)
        means = self.data.by_boot(point, cell)
        samples = [factor * value for value in (means.values() if means else cell.values)]
        return Side(samples, not means, {*self.marks.get((cell.point,), ()), *("S" if cell.few else "")})

    def section(self, highest_p: float) -> Section:
        declared, rows = self.declared, []
        for x in self.xs:
            cells = [_shown(*self.sides[x, column], self.tests[x, column], highest_p) for column in self.columns]
            rows.append(
                Row(formatting.place(self.data.x_names[declared["suite"], declared["sweep"]], x), "", "", cells)
            )
        tables = in_parts(formatting.quantity_of(self.data.meanings[self.metric], self.unit), list(self.columns), rows)
        return Section(declared["suite"], declared["title"], tables, f"{NOTE} {declared.get('note', '')}")


def _shown(first: Side, second: Side, test: Test | None, highest_p: float) -> Shown:
    if not (first.samples and second.samples):
        return Shown("not measured on both sides", gap=True)
    means = [statistics.fmean(side.samples) for side in (first, second)]
    detail = "no interval"
    if test:
        change = "not significant"
        if test.p <= highest_p and means[0]:
            change = f"[{100 * test.low / means[0]:+.2f}, {100 * test.high / means[0]:+.2f}]%"
        detail = f"[{formatting.number(test.low)}, {formatting.number(test.high)}] {change}"
    unit = "samples of one boot" if first.one_boot or second.one_boot else "boots"
    detail += f"; {len(first.samples)} / {len(second.samples)} {unit}"
    return Shown(" / ".join(map(formatting.number, means)), detail, "".join(sorted(first.marks | second.marks)))


def _declared(data: Measurements) -> list[Exhibit]:
    """A suite that has variants and no such table gets one for each sweep and main metric."""
    tables = [one for one in data.folder.plan["tables"] if one["kind"] in KINDS]
    covered = {one["suite"] for one in tables}
    for suite, sweep in (key for key in data.x_names if key[0] not in covered and key not in data.phases):
        own = data.series_in(suite, sweep)
        uses = (use for name in own if VARIANT in (use := data.uses[suite, name])["varied"])
        lines = [Line(label=series_without(VARIANT, use["base"], use["varied"]), series=use["series"]) for use in uses]
        points = [point for some in own.values() for point in some.values()]
        for metric in data.main_metrics(points):
            if lines and any(data.cell(point, metric).values for point in points):
                title = f"{formatting.capital(data.meanings[metric].label)}, variant against variant, sweep {sweep}"
                tables.append(
                    Exhibit(title=title, kind="variants", suite=suite, sweep=sweep, metric=metric, lines=lines)
                )
    return tables


def detail_sections(data: Measurements, marks: Marks) -> list[Section]:
    tables = [table for one in _declared(data) if (table := _VariantTable(data, one, marks)).columns]
    found = [test.p for table in tables for test in table.tests.values() if test]
    passed = [p for p, q in zip(found, adjusted(found), strict=True) if q <= FALSE_DISCOVERY_RATE]
    return [table.section(max(passed, default=-1)) for table in tables]
