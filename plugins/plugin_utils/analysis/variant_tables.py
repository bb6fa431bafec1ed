"""Tables that hold variants or series against each other, with the comparison's own test."""

import statistics
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..model.records import Point
from ..model.suite import Exhibit, Line
from ..render.sections import DetailSection
from ..render.tables import Marks, Row, Shown, in_parts
from ..states.variants import variant_name, without_variant
from ..stats.boots import by_boot
from ..stats.welch import FALSE_DISCOVERY_RATE, Test, adjusted, welch_tests
from . import formatting
from .figures import in_order
from .measurements import Measurements

KINDS = ("variants", "series")
FACTORS = {"MiB/s": 1e9 / 8 / 2**20}
NOTE = (
    "Each cell has the two means, and below them Welch's 95% interval for the second less the first. The change in "
    "percent is given where it is significant among all cells of these tables. Samples that share a boot are "
    "averaged first, unless all do. A wide interval is taken on a logarithmic scale."
)


class SideSamples(NamedTuple):
    samples: list[float]
    one_boot: bool
    marks: set[str]


class SamplePair(NamedTuple):
    first: SideSamples
    second: SideSamples
    test: Test | None


class _VariantTable:
    def __init__(self, data: Measurements, declared: Exhibit, marks: Marks) -> None:
        self.data, self.declared, self.marks = data, declared, marks
        self.metric, self.x_name = declared.get("metric", "bw_avg"), data.x_names[declared["suite"], declared["sweep"]]
        self.unit = declared.get("unit", "") if self.metric == "bw_avg" else ""
        # By the series' label and the variant.
        self.points: dict[tuple[str, str], dict[Any, Point]] = {}
        for line in declared["lines"]:
            if points := data.sweeps.get((declared["suite"], line["series"], declared["sweep"])):
                variant = variant_name(next(iter(points.values()))["state"])
                self.points[line["label"].removesuffix(f", {variant}"), variant] = points
        self.xs = in_order(data, declared, list({x: 0 for points in self.points.values() for x in points}))
        self.sample_pairs = {column: [self._sample_pair(x, *keys) for x in self.xs] for column, keys in self._columns()}

    def _columns(self) -> Iterator[tuple[str, tuple[tuple[str, str], tuple[str, str]]]]:
        labels, variants = (list(dict.fromkeys(some)) for some in zip(*self.points, strict=True))
        for label, variant in self.points:
            if self.declared["kind"] == "variants" and variant != variants[0]:
                yield f"{label}: {variants[0]} / {variant}", ((label, variants[0]), (label, variant))
            elif self.declared["kind"] == "series" and label != labels[0]:
                yield (
                    f"{variant}{': ' if variant else ''}{labels[0]} / {label}",
                    ((labels[0], variant), (label, variant)),
                )

    def _side(self, point: Point | None) -> SideSamples:
        if point is None:
            return SideSamples([], False, set())
        cell, factor = self.data.cell(point, self.metric), FACTORS.get(self.unit, 1)
        boots = {one.repeat: one.result["conditions"].get("boot", "") for one in self.data.repeats(point)}
        means = by_boot((boots[repeat], value) for repeat, value in cell.by_repeat.items())
        samples = [factor * value for value in (means.values() if means else cell.values)]
        return SideSamples(samples, not means, {*self.marks.get((cell.point,), ()), *("S" if cell.few else "")})

    def _sample_pair(self, x: Any, *keys: tuple[str, str]) -> SamplePair:
        first, second = (self._side(self.points.get(key, {}).get(x)) for key in keys)
        return SamplePair(first, second, *welch_tests([(first.samples, second.samples)]))

    def section(self, highest_p: float) -> DetailSection:
        rows = [
            Row(
                formatting.place(self.x_name, x),
                "",
                "",
                [_shown(sample_pairs[place], highest_p) for sample_pairs in self.sample_pairs.values()],
            )
            for place, x in enumerate(self.xs)
        ]
        tables = in_parts(
            formatting.quantity_of(self.data.meanings[self.metric], self.unit), list(self.sample_pairs), rows
        )
        return DetailSection(
            self.declared["suite"], self.declared["title"], tables, f"{NOTE} {self.declared.get('note', '')}"
        )


def _shown(sample_pair: SamplePair, highest_p: float) -> Shown:
    first, second, test = sample_pair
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
        own = {key[1]: points for key, points in data.sweeps.items() if key[::2] == (suite, sweep)}
        lines = [Line(label=without_variant(name), series=name) for name in own if without_variant(name) != name]
        points = [point for some in own.values() for point in some.values()]
        for metric in data.main_metrics(points):
            if lines and any(data.cell(point, metric).values for point in points):
                title = f"{formatting.capital(data.meanings[metric].label)}, variant against variant, sweep {sweep}"
                tables.append(
                    Exhibit(title=title, kind="variants", suite=suite, sweep=sweep, metric=metric, lines=lines)
                )
    return tables


def detail_sections(data: Measurements, marks: Marks) -> list[DetailSection]:
    tables = [table for one in _declared(data) if (table := _VariantTable(data, one, marks)).sample_pairs]
    found = [
        sample_pair.test.p
        for table in tables
        for sample_pairs in table.sample_pairs.values()
        for sample_pair in sample_pairs
        if sample_pair.test
    ]
    passed = [p for p, q in zip(found, adjusted(found), strict=True) if q <= FALSE_DISCOVERY_RATE]
    return [table.section(max(passed, default=-1)) for table in tables]
