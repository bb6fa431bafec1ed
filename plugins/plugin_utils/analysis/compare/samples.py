"""Turns runs and CSV files into one list of samples."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ....module_utils.base.problem import Problem
from ...inputs import variables
from ...inputs.choices import unknown
from ...inputs.csv_files import CsvRow
from ...results.columns import COLUMNS
from ...results.copies import Originals, copy_of, read_once
from ...results.folder import RunFolder
from ...results.locations import find_run
from ...results.tidy import MOST_ROWS, SampleTable, read_table
from ...tools.registry import MEANINGS, meanings_of
from ..latency_names import named_apart, with_other_names
from .sources import (
    OFFERED,
    Source,
    default_metrics_only,
    folded,
    lacking_repeats,
    of_run,
    place_of,
    with_offered_rates,
)


class Sample(NamedTuple):
    cells: dict[str, str]
    value: float
    source: Source
    # The run that it is from. The cell `run` may hold a side's label instead.
    run: str = ""
    # The operations a second that were offered, if the load was held to a rate.
    offered: float = 0


class Samples(NamedTuple):
    rows: list[Sample]
    notes: list[str]
    # A sentence for each run that is left out because it cannot be read.
    unreadable: tuple[str, ...] = ()
    # The rows of files that have no value.
    blank: tuple[Sample, ...] = ()


def _locate(given: str, results: Path) -> Path:
    """A folder whose manifest is gone is named later, as a run that cannot be read."""
    path = Path(given).expanduser()
    if path.is_file():
        return path
    folders = [one.absolute() for one in (results / given, path) if one.is_dir()]
    if folders and not any((one / "manifest.json").exists() for one in folders):
        return folders[0]
    return find_run(results, given, "run or file").path


def listed(given: Any, results: Path) -> list[str]:
    """The name of a run or a file may itself have commas. The longest one that exists is taken."""
    if isinstance(given, list):
        return variables.names(given)
    parts, names = variables.text(given).split(","), []
    while parts:
        joined = (",".join(parts[:end]).strip() for end in range(len(parts), 1, -1))
        name = next(
            (one for one in joined if os.path.lexists(results / Path(one).expanduser()) or os.path.lexists(one)),
            parts[0],
        )
        names.append(name)
        del parts[: name.count(",") + 1]
    return variables.names(names)


def _names(paths: list[Path]) -> list[str]:
    short = [path.stem if path.is_file() else path.resolve().name for path in paths]
    uses = Counter(name.casefold() for name in short)
    return [name if uses[name.casefold()] == 1 else str(path) for name, path in zip(short, paths, strict=True)]


def _spell_alike(rows: list[Sample]) -> None:
    """Gives cells that differ only in case one spelling. Units are left alone, because Mb is not MB."""
    spellings: dict[tuple[str, str], str] = {}
    for row in rows:
        for column, cell in row.cells.items():
            if column != "unit":
                row.cells[column] = spellings.setdefault((column, folded(cell)), cell)


def _require_distinct_runs(rows: list[Sample]) -> None:
    first: dict[str, Source] = {}
    for row in (row for row in rows if row.source.ours):
        other = first.setdefault(row.cells["run"], row.source)
        if other is not row.source:
            raise Problem(
                f"{other.name} and {row.source.name} both hold a run named {row.cells['run']!r}.",
                """Name it once. If they are two runs, label them: {"testbed_samples": {"old": ..., "new": ...}}""",
            )


def _sample(row: CsvRow, source: Source, label: str) -> Sample:
    value, offered = row.pop("value"), row.pop(OFFERED, 0)
    run = (not source.folder and row.get("run")) or source.name
    own = f"{source.name}: {run}" if label else folded(run)
    return Sample({**row, "run": label or run}, value, source, own, offered)


def _numbers_repeats(rows: list[Sample]) -> bool:
    """Whether several files each count their runs from the start, and have the same metrics and keys.

    To pool those would mix the file from before a change with the one from after it.
    """
    if any(row.source.ours or not re.fullmatch("(run)?[ _-]?[0-9]{1,3}", row.run) for row in rows):
        return False
    firsts: dict[frozenset[tuple[str, str]], set[Source]] = {}
    for row in (row for row in rows if re.fullmatch("[^0-9]*0*1", row.run)):
        firsts.setdefault(frozenset(row.cells.items()), set()).add(row.source)
    return any(len(sources) > 1 for sources in firsts.values())


def _as_repeat(row: Sample) -> Sample:
    cells = {**row.cells, "run": row.source.name, "repeat": f"{row.run} {row.cells.get('repeat', '')}"}
    return row._replace(cells=cells, run=folded(row.source.name))


class _Reader:
    """Gathers the samples of runs and files, and leaves out copies and the runs that cannot be read."""

    def __init__(self, names: dict[Path, str], decimal_mark: str, metrics: list[str], by: str, ignored: list[str]):
        self.names, self.decimal_mark, self.metrics, self.by, self.ignored = names, decimal_mark, metrics, by, ignored
        self.rows, self.notes, self.unreadable = list[Sample](), list[str](), list[str]()
        self.blank, self.originals, self.count = list[Sample](), Originals(), 0

    def _counted(self, source: Source, table: SampleTable) -> tuple[Source, SampleTable]:
        if source.ours:
            table = table._replace(rows=with_offered_rates(named_apart(table.rows)))
        if source.ours and not self.metrics:
            kept, thin = default_metrics_only(table.rows)
            source.thin = set(map(place_of, thin))
            note = f"{source.name}: percentiles with fewer than ten operations beyond them are left out."
            table = table._replace(rows=kept, notes=[*table.notes, note] if thin else table.notes)
        self.count += len(table.rows)
        return source, table

    def _run(self, folder: RunFolder) -> tuple[Source, SampleTable] | None:
        return self._counted(*of_run(folder, self.names[folder.path])) if self.count <= MOST_ROWS else None

    def _file(self, path: Path) -> tuple[Source, SampleTable]:
        table = read_table(path, self.decimal_mark, self.metrics, self.by, self.ignored)
        ours = set(table.rows[0]) >= set(COLUMNS)
        return self._counted(Source(self.names[path], None, ours, lacking_repeats(table.rows) if ours else {}), table)

    def _tables(self, paths: list[Path]) -> Iterator[tuple[Source, SampleTable]]:
        runs, copies, unreadable = read_once([path for path in paths if path.is_dir()], self._run)
        self.notes += [*unreadable, *copies]
        self.unreadable += unreadable
        of_runs = {folder.path: found for folder, found in runs}
        for path in paths:
            found = of_runs.get(path) if path.is_dir() else self._file(path)
            if self.count > MOST_ROWS:
                raise Problem(
                    f"The runs and files have more than {MOST_ROWS:,} samples.",
                    "Compare fewer, or choose some with compare_metrics.",
                )
            if found:
                yield found

    def read_side(self, label: str, paths: list[Path]) -> None:
        for source, (rows, notes, blank) in self._tables(paths):
            if source.ours:
                original = self.originals.of_run(source.name, source.folder, rows)
            else:
                original = self.originals.of_file(source.name, paths[0], rows)
            if original:
                self.notes.append(copy_of(source.name, original))
                continue
            self.notes += notes
            self.rows += (_sample(row, source, label) for row in rows)
            self.blank += (_sample(row, source, label) for row in blank)


def load_samples(
    given: Any,
    results: Path,
    decimal_mark: str = "auto",
    metrics: list[str] | None = None,
    by: str = "run",
    ignored: Iterable[str] = (),
) -> Samples:
    """`given` lists runs and files, or maps labels to such lists. The column `by` will split the samples into sides."""
    labels = given if isinstance(given, dict) else {"": given}
    sides = [(str(label), [_locate(name, results) for name in listed(one, results)]) for label, one in labels.items()]
    paths = [path for _, some in sides for path in some]
    if not paths:
        raise Problem(
            "testbed_samples names nothing to compare.", "Give runs or CSV files: -e testbed_samples=before,after"
        )
    twice = [path for path, uses in Counter(path.resolve() for path in paths).items() if uses > 1]
    if twice:
        raise Problem(f"testbed_samples has {twice[0]} twice, and its samples would count twice.", "Name it once.")
    if "" in labels and by == "run":
        sides = [("", [path]) for path in paths]

    reader = _Reader(dict(zip(paths, _names(paths), strict=True)), decimal_mark, metrics or [], by, list(ignored))
    for label, some in sides:
        reader.read_side(label, some)
        # Otherwise the next side would become the baseline.
        if not reader.rows:
            raise Problem(
                " ".join([f"{label or some[0].name} has no samples.", *reader.unreadable]),
                "Restore or resume it, or leave it out of testbed_samples.",
            )
    rows, blank = reader.rows, reader.blank
    if "" in labels and _numbers_repeats(rows):
        reader.notes.append("Each file numbers its own runs, so a file counts as a run, and those as its repeats.")
        rows, blank = list(map(_as_repeat, rows)), list(map(_as_repeat, blank))
    _spell_alike(rows + blank)
    if "" in labels:
        _require_distinct_runs(rows)
    if metrics:
        known = {row.cells["metric"].casefold() for row in rows}
        for metric in (one for one in metrics if not known & with_other_names(one.casefold())):
            raise unknown("metric", metric, known)
        wanted = {name for one in metrics for name in with_other_names(one.casefold())}
        rows, blank = ([row for row in some if row.cells["metric"].casefold() in wanted] for some in (rows, blank))
    return Samples(rows, reader.notes, tuple(reader.unreadable), tuple(blank))


def unit_of(rows: list[Sample]) -> str:
    units = {row.cells["unit"]: row.source.name for row in rows if row.cells.get("unit")}
    if len(units) > 1:
        where = " and ".join(f"in {unit!r} in {source}" for unit, source in units.items())
        raise Problem(f"{rows[0].cells['metric']} is {where}.", "Convert the values to one unit.")
    blank = next((row for row in rows if not row.cells.get("unit")), None)
    if units and blank:
        raise Problem(
            f"{rows[0].cells['metric']} is in {next(iter(units))!r} in some samples, and has no unit in others, "
            f"as in the run {blank.cells['run']} of {blank.source.name}.",
            "Fill in the unit in every row, or in none.",
        )
    return next(iter(units), "")


def declared_directions(samples: Samples) -> dict[str, str]:
    """Whether higher or lower is better, for the metrics that the runs' suites define."""
    folders = (source.folder for source in dict.fromkeys(row.source for row in samples.rows) if source.folder)
    found = (item for folder in folders for item in meanings_of(folder.plan["points"]).items())
    return {name: meaning.better for name, meaning in found if meaning.better and name not in MEANINGS}
