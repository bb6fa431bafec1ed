"""Splits samples into sides, and matches the baseline's with each candidate's by their keys."""

import math
import statistics
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from ....module_utils.base.problem import Problem
from ...inputs import variables
from ...inputs.choices import unknown
from ...model.grouping import grouped
from ...model.metrics import SAME_RATE
from ...results.columns import CONDITIONS, PARAMETERS
from ...results.sample_columns import NOT_KEYS
from ...stats.boots import by_boot
from ..summaries import over_boots
from .changes import Change, Values
from .facts import differences
from .samples import Samples
from .sources import TEMPORARY, SampleRow, estimate_of, folded, mean_of, meaning_of, place_of

MOST_VALUES_SHOWN = 4
# A side with this label is the baseline, wherever it stands.
HISTORY = "history"
# Of the columns of a run, these are not worth suggesting as sides.
NO_SIDES = ("point", "sweep", "x_name", "x", "boot", "started", "combined", "pace")
# Each takes a test, and a row in the page.
MOST_KEYS = 50_000
Sides = tuple[list[SampleRow], list[SampleRow]]
# The cells of the key columns, and then the metric.
Key = tuple[str, ...]
# A side's rows of each key, by what tells them apart.
ByKey = dict[Key, dict[object, SampleRow]]


class NoMatch(Problem):
    """Two sides have no key in common."""


class Gap(NamedTuple):
    """Something that should have been compared, and could not be."""

    name: str
    cause: str
    remedy: str
    keys: dict[str, str] | None = None
    metric: str = ""
    # The side that lacks a key.
    side: str = ""


class Pairing(NamedTuple):
    """The baseline against one candidate."""

    baseline: str
    candidate: str
    sides: Sides
    columns: list[str]
    ours: bool
    keys: list[Change]
    series: list[Change]
    notes: list[str]
    # The keys that the baseline has and the candidate lacks, and those whose rows in a file have no values.
    lost: list[Gap]
    # The points that failed, the runs that cannot be read, and the sides that match nothing.
    failed: list[Gap]
    # Whether a side has several runs, so that each run's mean is one sample.
    runs_are_samples: bool
    # Whether the sides are two runs, of whose difference as such the samples say nothing.
    one_run_a_side: bool
    # Whether the candidate is one run and the baseline has several, and the other way round.
    against_history: bool
    lone_baseline: bool

    @property
    def changes(self) -> list[Change]:
        return self.keys + self.series


def _values_of(rows: list[SampleRow], column: str) -> list[str]:
    return list(dict.fromkeys(row.cells.get(column, "") for row in rows))


def _key(row: SampleRow, columns: list[str], by: str) -> Key:
    # Compared by bs, the x of a sweep over bs differs between the sides as a matter of course.
    swept = row.source.ours and row.cells["x_name"] == by
    return (*("" if swept and name == "x" else row.cells.get(name, "") for name in columns), row.cells["metric"])


def _own_keys(sides: Sides, by: str) -> list[str]:
    """Most columns of a run follow from the series. So take the fewest that keep each side's points apart."""

    def shared(column: str) -> bool:
        return bool(set(_values_of(sides[0], column)) & set(_values_of(sides[1], column)))

    def groups(columns: list[str]) -> int:
        return sum(len({_key(row, columns, by) for row in side}) for side in sides)

    several_pairs = any(len(_values_of(side, "pair")) > 1 for side in sides)
    series = ["suite", "series"] if shared("series") else []
    columns = [
        name
        for name in (*(["pair"] if several_pairs else []), *series, "sweep", "x_name", "x", "direction")
        if name != by
    ]
    columns += ["part"] if any(row.cells["part"] for side in sides for row in side) else []
    for name in () if series else ("tool", "rw", "flush", "medium", "ddio", "device", "path", "series"):
        if name != by and groups([*columns, name]) > groups(columns):
            columns.append(name)
    return columns


def _samples(rows: list[SampleRow], runs_are_samples: bool) -> Values:
    if runs_are_samples:
        return {(run,): mean_of(some) for run, some in grouped(rows, lambda row: row.run).items()}
    boots = by_boot((row.cells.get("boot", ""), row.value) for row in rows if row.source.ours)
    if boots and "" not in boots:
        return {(boot,): mean for boot, mean in boots.items()}
    values: Values = {}
    taken: Counter[tuple[str, ...]] = Counter()
    for row in rows:
        for repeat, value in (row.repeats or {row.cells.get("repeat", ""): row.value}).items():
            label = (row.source.name, row.cells["run"], repeat)
            taken[label] += 1
            values[*label, str(taken[label])] = value
    return values


def _count_repeats(change: Change, before: list[SampleRow], after: list[SampleRow]) -> None:
    """A lone run that has fewer repeats than any of the others, as after an early stop, varies more than they do."""
    counts = (
        [sum(len(row.repeats) or 1 for row in rows) for rows in grouped(side, lambda row: row.run).values()]
        for side in (before, after)
    )
    lone, others = sorted(counts, key=len)
    change.lone_repeats = lone[0]
    if lone[0] < min(others):
        change.roughness = statistics.harmonic_mean(others) / lone[0]


def _add_estimates(change: Change, before: list[SampleRow], after: list[SampleRow]) -> None:
    """A side has one if its samples are the repeats of one sampled point, or the means of its boots."""
    base, other = (
        estimate and over_boots(estimate, [*values.values()])
        for estimate, values in zip(map(estimate_of, (before, after)), (change.baseline, change.candidate), strict=True)
    )
    change.estimates, meaning = (base, other), meaning_of(after)
    change.raced = bool(base and other and before[0].source is after[0].source and meaning.main)


def _no_match(sides: Sides, labels: tuple[str, str], columns: list[str]) -> Problem:
    """Names all columns at once of whose values the sides share less than half, so that one more try is enough."""
    apart = {}
    for column in (*columns, "metric"):
        values = [_values_of(side, column) for side in sides]
        if 2 * len(set(values[0]) & set(values[1])) < min(map(len, values)):
            shown = (", ".join(map(repr, one[:MOST_VALUES_SHOWN])) for one in values)
            apart[column] = " and ".join(f"{one} in {label}" for one, label in zip(shown, labels, strict=True))
    remedy = "Give samples of the same things."
    if not apart:
        return NoMatch(f"{' and '.join(labels)} have no combination of keys in common.", remedy)
    if ignorable := [name for name in apart if name != "metric"]:
        remedy += f" If these columns are no keys, add them to compare_ignore: {','.join(ignorable)}"
    causes = "; ".join(f"the column {column} has {values}" for column, values in apart.items())
    return NoMatch(f"Nothing can be compared: {causes}.", remedy)


def _differences(old: SampleRow, new: SampleRow, by: str) -> list[tuple[str, str, str]]:
    """The name, and each side's value, of what else differs between two measurements of ours."""
    sides = [{name: row.cells[name] for name in (*PARAMETERS, *CONDITIONS, "profile")} for row in (old, new)]
    for name in (name for name in TEMPORARY if old.cells.get(name) and new.cells.get(name)):
        sides[0][name], sides[1][name] = old.cells[name], new.cells[name]
    if by == "run" and sides[0]["profile"] == sides[1]["profile"]:
        loads = [row.source.folder.points[row.cells["point"]]["parameters"] for row in (old, new) if row.source.folder]
        if len(loads) == 2:
            sides = [
                {name: variables.text(value) for name, value in load.items()} | side
                for load, side in zip(loads, sides, strict=True)
            ]
        elif sides[0] == sides[1]:
            sides = [{"point": row.cells["point"]} for row in (old, new)]
    return [difference for difference in differences(*sides) if difference[0] != by]


def _unlike(before: list[SampleRow], after: list[SampleRow], by: str) -> str:
    """A load in percent of the peak is another rate in each run."""
    old, new = (statistics.fmean(row.offered for row in side) for side in (before, after))
    if by.startswith("offered") or math.isclose(old, new, rel_tol=SAME_RATE):
        return ""
    return f"The sides were offered different rates: {old:,.0f} and {new:,.0f} operations a second."


def _lost(columns: list[str], key: Key, side: str) -> Gap:
    keys, metric = dict(zip(columns, key, strict=False)), key[-1]
    name = " ".join(filter(None, keys.values()))
    remedy = (
        "Give both sides the same series under the same names. "
        "If the candidate leaves some out on purpose, set compare_allow_missing=true."
    )
    return Gap(name, f"{side} has no number for {name} {metric}.", remedy, keys, metric, side)


def _failed(sides: Sides, against_history: bool) -> list[Gap]:
    """A repeat of the candidate may have failed because it was slow, so the others do not speak for it.

    In a history, the other runs do speak for one that lacks a point.
    """
    baseline, candidate = (dict.fromkeys(row.source for row in side) for side in sides)
    remedy = "Resume the run, so that every point is measured."
    return [
        Gap(f"{source.name}: {point}", f"In {source.name}, {point} failed or was not measured.", remedy)
        for source in (candidate if against_history else baseline | candidate)
        for point, has_number in source.failed.items()
        if source in candidate or not has_number
    ]


def _by_key(side: list[SampleRow], columns: list[str], by: str, ours: bool) -> ByKey:
    keyed: ByKey = {}
    for number, row in enumerate(side):
        # A point that suites or sweeps share is one measurement, however often it is listed.
        identity: object = (row.source, row.cells["run"], row.place) if ours else number
        keyed.setdefault(_key(row, columns, by), {}).setdefault(identity, row)
    return keyed


def _add_matches(pairing: Pairing, old: ByKey, new: ByKey, by: str) -> None:
    seen, others = set(), Counter[tuple[str, ...]]()
    for key in (key for key in old if key in new):
        before, after = list(old[key].values()), list(new[key].values())
        if pairing.ours:
            identity = (frozenset(old[key]), frozenset(new[key]))
            if identity in seen or identity[0] & identity[1]:
                continue
            seen.add(identity)
            others.update(_differences(before[0], after[0], by))
        keys = dict(zip(pairing.columns, key, strict=False))
        values = (_samples(before, pairing.runs_are_samples), _samples(after, pairing.runs_are_samples))
        meaning, unlike = meaning_of(before + after), _unlike(before, after, by)
        examples = after[:1], before[:1] if before[0].source is after[0].source else []
        change = Change(keys, key[-1], meaning.unit, meaning.better, *values, *examples, unlike)
        if pairing.against_history or pairing.lone_baseline:
            _count_repeats(change, before, after)
        elif not pairing.runs_are_samples:
            _add_estimates(change, before, after)
        pairing.keys.append(change)
    for (name, was, now), count in others.items():
        both = f"{now} for {pairing.candidate}, and {was} for {pairing.baseline}"
        pairing.notes.append(f"{name} differs too, in {count} of the comparisons: {both}.")
    files = ({label[0] for label in side} for one in pairing.keys for side in (one.baseline, one.candidate))
    if not pairing.runs_are_samples and any(len(some) > 1 for some in files):
        pairing.notes.append("Samples of the same key from several files are pooled, as if they were repeats.")


def _add_lone_keys(pairing: Pairing, old: ByKey, new: ByKey) -> None:
    # A percentile that has too few operations on one side is compared on neither. A mix's total is not missed, as it
    # only follows from directions that are.
    thin = {place for source in {row.source for row in pairing.sides[1]} for place in source.thin}
    for key, rows in old.items():
        cells = next(iter(rows.values())).cells
        if key not in new and not (pairing.ours and (place_of(cells) in thin or cells.get("combined") == "true")):
            pairing.lost.append(_lost(pairing.columns, key, pairing.candidate))
    for own, other, label in ((old, new, pairing.baseline), (new, old, pairing.candidate)):
        if alone := [key for key in own if key not in other]:
            pairing.notes.append(f"Only in {label}, and not compared: {len(alone)} keys, such as {' '.join(alone[0])}.")


def _add_keys_without_history(pairing: Pairing, old: ByKey, new: ByKey) -> None:
    """A point that failed in every earlier run has nothing to be held against, and must not pass unseen."""
    failed = {point for source in {row.source for row in pairing.sides[0]} for point in source.failed}
    known = {(row.cells["pair"], row.cells["point"]) for row in pairing.sides[0]}
    for key, rows in new.items() if failed else ():
        cells = next(iter(rows.values())).cells
        if key not in old and (cells["pair"], cells["point"]) not in known:
            remedy = "Later runs will have this one to go by. Until then, set compare_allow_missing=true."
            pairing.lost.append(_lost(pairing.columns, key, pairing.baseline)._replace(remedy=remedy))


def _add_blanks(pairing: Pairing, old: ByKey, new: ByKey, blank: list[SampleRow], by: str) -> None:
    """A row without a value stands for a measurement that failed, and counts as one of a run does."""
    places = ((row.cells.get(by, ""), _key(row, pairing.columns, by)) for row in blank)
    for label, key in dict.fromkeys(place for place in places if place[0] in (pairing.baseline, pairing.candidate)):
        gap = _lost(pairing.columns, key, label)
        if label == pairing.candidate and key in new:
            cause = f"In {label}, a row of {gap.name} {gap.metric} has no value."
            pairing.failed.append(gap._replace(cause=cause, remedy="Measure it again, or remove the row."))
        elif key not in old:
            remedy = "Measure it again. If those cells are empty on purpose, set compare_allow_missing=true."
            pairing.lost.append(gap._replace(remedy=remedy))


def _pair_up(samples: Samples, sides: Sides, labels: tuple[str, str], all_columns: list[str]) -> Pairing:
    by, ours = samples.reading.by, all(row.source.ours for side in sides for row in side)
    keys = _own_keys(sides, by) if ours else [name for name in all_columns if name not in (*NOT_KEYS, by)]
    columns = [name for name in keys if name not in samples.reading.ignored]
    old, new = (_by_key(side, columns, by, ours) for side in sides)
    if len(old.keys() & new.keys()) > MOST_KEYS:
        raise Problem(
            f"The sides have more than {MOST_KEYS:,} keys in common.",
            "If a column is no key, name it in compare_ignore. Or choose fewer metrics with compare_metrics.",
        )
    runs = [{row.run for row in side} for side in sides]
    whole_runs = any(len(some) > 1 for some in runs)
    one_run = not whole_runs and runs[0] != runs[1]
    lone = whole_runs and len(runs[1]) == 1, whole_runs and len(runs[0]) == 1
    pairing = Pairing(
        *labels, sides, columns, ours, [], [], [], [], _failed(sides, lone[0]), whole_runs, one_run, *lone
    )
    _add_matches(pairing, old, new, by)
    if not pairing.keys:
        raise _no_match(sides, labels, columns)
    _add_lone_keys(pairing, old, new)
    _add_blanks(pairing, old, new, samples.blank, by)
    if pairing.against_history and ours:
        _add_keys_without_history(pairing, old, new)
    if pairing.lone_baseline:
        pairing.notes.append(f"{labels[0]} is the baseline. To judge that one run, set testbed_baseline={labels[1]}.")
    return pairing


def _baseline(given: Any, labels: list[str], by: str) -> str:
    name = variables.text(given).strip()
    if not name:
        return next((label for label in labels if folded(label) == HISTORY), labels[0])
    spellings = [name]
    if isinstance(given, bool):
        # YAML reads a bare on or off as a boolean.
        spellings += variables.TRUE if given else variables.FALSE
    elif by == "run":
        # As it stands in testbed_samples.
        spellings += [Path(name).name, Path(name).stem]
    spelt = {folded(label): label for label in labels}
    found = [spelt[folded(one)] for one in spellings if folded(one) in spelt]
    if not found:
        raise unknown(f"{by} to take as testbed_baseline named", name, labels)
    return found[0]


def _only_one_side(samples: Samples, columns: list[str], labels: list[str]) -> Problem:
    useless = (*NOT_KEYS, *(NO_SIDES if samples.rows[0].source.ours else ()))
    others = [name for name in columns if name not in useless and len(_values_of(samples.rows, name)) > 1]
    return Problem(
        f"There is nothing to compare: the column {samples.reading.by} has only "
        f"{', '.join(map(repr, labels)) or 'empty cells'}."
        + "".join(f"\n{note}" for note in samples.notes[-MOST_VALUES_SHOWN:]),
        f"Add to testbed_samples{', or set testbed_compare_by to one of ' if others else ''}{', '.join(others)}.",
    )


def pairings_of(samples: Samples, baseline: Any = "") -> list[Pairing]:
    by, columns = samples.reading.by, samples.columns("compare by")
    if len({row.cells.get("boot") for row in samples.rows if row.source.ours} - {"", None}) == 1:
        samples.notes.append("All samples of the variants are from one boot, so another boot may differ by more.")
    sides = grouped(samples.rows, lambda row: row.cells.get(by, ""))
    blank = sides.pop("", [])
    if blank:
        samples.notes.append(f"{len(blank)} samples have no {by}, and are left out.")
    if len(sides) < 2:
        raise _only_one_side(samples, columns, list(sides))
    first = _baseline(baseline, list(sides), by)

    pairings = []
    left_out = [Gap(note, note, "Restore it, or leave it out of testbed_samples.") for note in samples.unreadable]
    for label in (label for label in sides if label != first):
        try:
            pairings.append(_pair_up(samples, (sides[first], sides[label]), (first, label), columns))
        except NoMatch as problem:
            if len(sides) == 2:
                raise
            samples.notes.append(f"{label}: {problem.cause}")
            left_out.append(Gap(label, samples.notes[-1], problem.remedy))
    if not pairings:
        raise Problem(f"No other {by} has any key in common with {first}.", "Choose another testbed_baseline.")
    pairings[0].failed.extend(left_out)
    return pairings
