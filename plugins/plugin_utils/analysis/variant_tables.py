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
from .tables import in_parts, marked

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
    letters: str


# The two sides of each cell of a table, by the row and the column.
Contests = dict[str, dict[str, tuple[Side, Side]]]
# A series' label, without its variant, and that variant.
Key = tuple[str, str]


def _columns(kind: str, keys: list[Key]) -> Iterator[tuple[str, Key, Key]]:
    """Each variant is held against the first variant, or each series against the first series."""
    for label, variant in keys:
        first_label, first_variant = keys[0]
        if kind == "variants" and variant != first_variant:
            yield f"{label}: {first_variant} / {variant}", (label, first_variant), (label, variant)
        elif kind == "series" and label != first_label:
            yield f"{variant}{': ' if variant else ''}{first_label} / {label}", (first_label, variant), (label, variant)


def _contests(data: Measurements, declared: Exhibit, marks: Marks) -> Contests:
    suite, sweep, factor = declared["suite"], declared["sweep"], FACTORS.get(declared.get("unit", ""), 1)
    points: dict[Key, dict[Any, Point]] = {}
    for line in declared["lines"]:
        if own := data.sweeps.get((suite, line["series"], sweep)):
            variant = variant_name(next(iter(own.values()))["state"])
            points[line["label"].removesuffix(f", {variant}"), variant] = own

    def side(key: Key, x: Any) -> Side:
        if (point := points.get(key, {}).get(x)) is None:
            return Side([], False, "")
        cell = data.cell(point, declared["metric"])
        samples, one_boot = data.by_boot(point, cell)
        return Side([factor * value for value in samples], one_boot, marked(cell, marks).marks)

    columns = list(_columns(declared["kind"], list(points)))
    return {
        data.place(suite, sweep, x): {title: (side(first, x), side(second, x)) for title, first, second in columns}
        for x in in_order(data, declared, list({x: 0 for own in points.values() for x in own}))
    }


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
    return Shown(" / ".join(map(formatting.number, means)), detail, "".join(sorted({*first.letters, *second.letters})))


def _declared(data: Measurements) -> Iterator[Exhibit]:
    """A suite that has variants and no such table gets one for each sweep and main metric."""
    tables = [one for one in data.folder.plan["tables"] if one["kind"] in KINDS]
    for one in tables:
        metric = one.get("metric", "bw_avg")
        yield one | {"metric": metric, "unit": one.get("unit", "") if metric == "bw_avg" else ""}
    for suite, sweep, own in data.own_sweeps(but=tables):
        uses = (use for name in own if VARIANT in (use := data.uses[suite, name])["varied"])
        lines = [Line(label=series_without(VARIANT, use["base"], use["varied"]), series=use["series"]) for use in uses]
        points = [point for some in own.values() for point in some]
        for metric in data.main_metrics(points):
            if lines and any(data.cell(point, metric).values for point in points):
                title = f"{formatting.capital(data.meanings[metric].label)}, variant against variant, sweep {sweep}"
                yield Exhibit(title=title, kind="variants", suite=suite, sweep=sweep, metric=metric, lines=lines)


def detail_sections(data: Measurements, marks: Marks) -> Iterator[Section]:
    tables = [(declared, _contests(data, declared, marks)) for declared in _declared(data)]
    every = [sides for _, contests in tables for row in contests.values() for sides in row.values()]
    tests = welch_tests([(first.samples, second.samples) for first, second in every])
    found = [test.p for test in tests if test]
    highest_p = max((p for p, q in zip(found, adjusted(found), strict=True) if q <= FALSE_DISCOVERY_RATE), default=-1)
    # The cells come in the order of the tables, their rows and their columns.
    cells = (_shown(*sides, test, highest_p) for sides, test in zip(every, tests, strict=True))
    for declared, contests in tables:
        if columns := list(next(iter(contests.values()), [])):
            rows = [Row(place, "", "", [next(cells) for _ in columns]) for place in contests]
            quantity = formatting.quantity_of(data.meanings[declared["metric"]], declared.get("unit", ""))
            note = f"{NOTE} {declared.get('note', '')}"
            yield Section(declared["suite"], declared["title"], in_parts(quantity, columns, rows), note)
