"""Tables that hold variants or series against each other, with the comparison's own test."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..model.records import Point
from ..model.suite import Exhibit, Line
from ..states.variants import VARIANT, variant_name
from ..stats.welch import FALSE_DISCOVERY_RATE, Test, adjusted, welch_tests
from . import formatting
from .claims import Difference, Side, by_estimates
from .compare.sources import series_without
from .figures import in_order
from .measurements import TOO_FEW, Measurements
from .records import Cell, Marks, Row, Section, Shown
from .tables import in_parts, marked

KINDS = ("variants", "series")
FACTORS = {"MiB/s": 1e9 / 8 / 2**20}
NOTE = (
    "Each cell has the two means, and below them Welch's 95% interval for the second less the first. The change in "
    "percent is given where it is significant among all cells of these tables. Samples that share a boot are "
    "averaged first, unless all do. A wide interval is taken on a logarithmic scale."
)


BY_RATIO = (
    "Each cell has the two means, and below them the interval for the second less the first. It allows for drift, and "
    "is as wide as those of the opening answer. The change in percent is given where that interval leaves out zero. "
    "Where nothing differs, up to 4 cells in 1,000 show a change."
)


class Entry(NamedTuple):
    side: Side
    one_boot: bool
    letters: str


# The two sides of each cell of a table, by the row and the column.
Contests = dict[str, dict[str, tuple[Entry, Entry]]]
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
    suite, sweep = declared["suite"], declared["sweep"]
    points: dict[Key, dict[Any, Point]] = {}
    for line in declared["lines"]:
        if own := data.sweeps.get((suite, line["series"], sweep)):
            variant = variant_name(next(iter(own.values()))["state"])
            points[line["label"].removesuffix(f", {variant}"), variant] = own

    def side(key: Key, x: Any) -> Entry:
        if (point := points.get(key, {}).get(x)) is None:
            return Entry(Side(Cell(), []), False, "")
        cell = data.cell(point, declared["metric"])
        samples, one_boot = data.by_boot(point, cell)
        return Entry(Side(cell, samples), one_boot, marked(cell, marks).marks)

    columns = list(_columns(declared["kind"], list(points)))
    return {
        data.place(suite, sweep, x): {title: (side(first, x), side(second, x)) for title, first, second in columns}
        for x in in_order(data, declared, list({x: 0 for own in points.values() for x in own}))
    }


def _needs_welch(first: Entry, second: Entry) -> bool:
    return bool(first.side.cell.interval and second.side.cell.interval) and not by_estimates(first.side, second.side)


def _in_words(low: float, high: float, base: float, is_shown: bool, otherwise: str = "not significant") -> str:
    change = f"[{100 * low / base:+.2f}, {100 * high / base:+.2f}]%" if is_shown and base else otherwise
    return f"[{formatting.number(low)}, {formatting.number(high)}] {change}"


def _of_ratio(found: Difference, base: float, margin: float) -> str:
    if not found.logs or found.logs[1] > math.log(1000):
        return "the interval reaches beyond a factor of 1,000"
    low, high = (base * math.expm1(end) for end in found.logs)
    if not found.is_within(margin):
        return _in_words(low, high, base, found.is_shown)
    within = f"within {100 * margin:g}%"
    return (
        f"{_in_words(low, high, base, True)}, {within}" if found.is_shown else _in_words(low, high, base, False, within)
    )


def _shown(entries: tuple[Entry, Entry], test: Test | None, highest_p: float, factor: float, margin: float) -> Shown:
    first, second = (one.side for one in entries)
    if not (first.samples and second.samples):
        is_few = TOO_FEW in (first.cell.gap, second.cell.gap)
        return Shown(TOO_FEW if is_few else "not measured on both sides", gap=True)
    means = [factor * side.mean for side in (first, second)]
    detail = "no interval"
    if found := by_estimates(first, second):
        detail = _of_ratio(found, means[0], margin)
    elif test:
        detail = _in_words(factor * test.low, factor * test.high, means[0], test.p <= highest_p)
    unit = "samples of one boot" if any(one.one_boot for one in entries) else "boots"
    detail += f"; {len(first.samples)} / {len(second.samples)} {unit}"
    letters = "".join(sorted({letter for one in entries for letter in one.letters}))
    return Shown(" / ".join(map(formatting.number, means)), detail, letters)


def _note(declared: Exhibit, contests: Contests) -> str:
    every = (sides for row in contests.values() for sides in row.values())
    notes = [
        NOTE if _needs_welch(*sides) else BY_RATIO for sides in every if all(one.side.cell.interval for one in sides)
    ]
    return f"{formatting.distinct(notes, ' For other cells: ') or NOTE} {declared.get('note', '')}"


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
    tests = welch_tests(
        [
            (first.side.samples, second.side.samples) if _needs_welch(first, second) else ([], [])
            for first, second in every
        ]
    )
    found = [test.p for test in tests if test]
    highest_p = max((p for p, q in zip(found, adjusted(found), strict=True) if q <= FALSE_DISCOVERY_RATE), default=-1)
    # The cells come in the order of the tables, their rows and their columns.
    cells = zip(every, tests, strict=True)
    for declared, contests in tables:
        if columns := list(next(iter(contests.values()), [])):
            factor = FACTORS.get(declared.get("unit", ""), 1)
            rows = [
                Row(place, "", "", [_shown(*next(cells), highest_p, factor, data.margin) for _ in columns])
                for place in contests
            ]
            quantity = formatting.quantity_of(data.meanings[declared["metric"]], declared.get("unit", ""))
            yield Section(
                declared["suite"], declared["title"], in_parts(quantity, columns, rows), _note(declared, contests)
            )
