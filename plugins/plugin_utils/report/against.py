"""Tables that hold variants or series against each other, with the comparison's own test."""

import statistics
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..compare.boots import by_boot
from ..compare.welch import FALSE_DISCOVERY_RATE, Test, adjusted, welch
from ..series import Point
from ..variants import name_in, plain
from . import words
from .figures import in_order
from .measurements import Measurements
from .sheets import Sheet
from .tables import Marks, Row, Shown, in_parts

KINDS = ("variants", "series")
FACTORS = {"MiB/s": 1e9 / 8 / 2**20}
NOTE = (
    "Each cell has the two means, and below them Welch's 95% interval for the second less the first. The change in "
    "percent is given where it is significant among all cells of these tables. Samples that share a boot are "
    "averaged first, unless all do."
)


class Side(NamedTuple):
    samples: list[float]
    one_boot: bool
    marks: set[str]


class Duel(NamedTuple):
    first: Side
    second: Side
    test: Test | None


class _Table:
    def __init__(self, data: Measurements, declared: dict[str, Any], marks: Marks) -> None:
        self.data, self.declared, self.marks = data, declared, marks
        self.metric, self.x_name = declared.get("metric", "bw_avg"), data.x_names[declared["suite"], declared["sweep"]]
        self.unit = declared.get("unit", "") if self.metric == "bw_avg" else ""
        # By the series' label and the variant.
        self.points: dict[tuple[str, str], dict[Any, Point]] = {}
        for line in declared["lines"]:
            if points := data.sweeps.get((declared["suite"], line["series"], declared["sweep"])):
                variant = name_in(next(iter(points.values()))["state"])
                self.points[line["label"].removesuffix(f", {variant}"), variant] = points
        self.xs = in_order(data, declared, list({x: 0 for points in self.points.values() for x in points}))
        self.duels = {column: [self._duel(x, *keys) for x in self.xs] for column, keys in self._columns()}

    def _columns(self) -> Iterator[tuple[str, tuple[tuple[str, str], tuple[str, str]]]]:
        labels, variants = (list(dict.fromkeys(some)) for some in zip(*self.points, strict=True))
        for label, variant in self.points:
            if self.declared["kind"] == "variants" and variant != variants[0]:
                yield f"{label}: {variants[0]} / {variant}", ((label, variants[0]), (label, variant))
            elif self.declared["kind"] == "series" and label != labels[0]:
                yield f"{variant}{': ' * bool(variant)}{labels[0]} / {label}", ((labels[0], variant), (label, variant))

    def _side(self, point: Point | None) -> Side:
        if point is None:
            return Side([], False, set())
        cell, factor = self.data.cell(point, self.metric), FACTORS.get(self.unit, 1)
        boots = {one.repeat: one.result["conditions"].get("boot", "") for one in self.data.repeats(point)}
        means = by_boot((boots[repeat], value) for repeat, value in cell.by_repeat.items())
        samples = [factor * value for value in (means.values() if means else cell.values)]
        return Side(samples, not means, {*self.marks.get((cell.point,), ()), *"S" * cell.few})

    def _duel(self, x: Any, *keys: tuple[str, str]) -> Duel:
        first, second = (self._side(self.points.get(key, {}).get(x)) for key in keys)
        return Duel(first, second, welch(first.samples, second.samples))

    def sheet(self, highest_p: float) -> Sheet:
        rows = [
            Row(words.place(self.x_name, x), "", "", [_shown(duels[place], highest_p) for duels in self.duels.values()])
            for place, x in enumerate(self.xs)
        ]
        tables = in_parts(words.quantity(self.metric, self.unit), list(self.duels), rows)
        return Sheet(self.declared["suite"], self.declared["title"], tables, f"{NOTE} {self.declared.get('note', '')}")


def _shown(duel: Duel, highest_p: float) -> Shown:
    first, second, test = duel
    if not (first.samples and second.samples):
        return Shown("not measured on both sides", gap=True)
    means = [statistics.fmean(side.samples) for side in (first, second)]
    detail = "no interval"
    if test:
        change = "not significant"
        if test.p <= highest_p and means[0]:
            change = f"[{100 * test.low / means[0]:+.2f}, {100 * test.high / means[0]:+.2f}]%"
        detail = f"[{words.number(test.low)}, {words.number(test.high)}] {change}"
    unit = "samples of one boot" if first.one_boot or second.one_boot else "boots"
    detail += f"; {len(first.samples)} / {len(second.samples)} {unit}"
    return Shown(" / ".join(map(words.number, means)), detail, "".join(sorted(first.marks | second.marks)))


def _declared(data: Measurements) -> list[dict[str, Any]]:
    """A suite that has variants and no such table gets each sweep's latency and bandwidth."""
    tables = [one for one in data.folder.plan["tables"] if one["kind"] in KINDS]
    covered = {one["suite"] for one in tables}
    for suite, sweep in (key for key in data.x_names if key[0] not in covered and key not in data.phases):
        own = {key[1]: points for key, points in data.sweeps.items() if key[::2] == (suite, sweep)}
        lines = [{"label": plain(series), "series": series} for series in own if plain(series) != series]
        for metric, name in (("lat_avg", "Mean latency"), ("bw_avg", "Bandwidth")):
            if lines and any(data.cell(point, metric).values for points in own.values() for point in points.values()):
                place = {"suite": suite, "sweep": sweep, "metric": metric, "lines": lines}
                tables.append({"title": f"{name}, variant against variant, sweep {sweep}", "kind": "variants", **place})
    return tables


def sheets_of(data: Measurements, marks: Marks) -> list[Sheet]:
    tables = [table for one in _declared(data) if (table := _Table(data, one, marks)).duels]
    found = [duel.test.p for table in tables for duels in table.duels.values() for duel in duels if duel.test]
    passed = [p for p, q in zip(found, adjusted(found), strict=True) if q <= FALSE_DISCOVERY_RATE]
    return [table.sheet(max(passed, default=-1)) for table in tables]
