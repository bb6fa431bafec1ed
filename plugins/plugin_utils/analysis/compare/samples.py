"""Turns runs and CSV files into one list of samples."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ....module_utils.base.problem import Problem
from ...inputs import variables
from ...inputs.choices import unknown
from ...model.grouping import grouped
from ...model.metrics import with_other_names
from ...results.folder import RunFolder
from ...results.locations import find_run
from ...results.shelf import copy_of, read_once
from ...results.tidy import MOST_ROWS, Reading, read_table
from .originals import Originals
from .sources import SampleRow, Source, folded, keep_default_metrics, keep_means, of_file, of_run, put_on_side


@dataclass
class Samples:
    rows: list[SampleRow]
    notes: list[str]
    reading: Reading = field(default_factory=Reading)
    # A sentence for each run that is left out because it cannot be read.
    unreadable: list[str] = field(default_factory=list)
    # The rows of files that have no value.
    blank: list[SampleRow] = field(default_factory=list)

    def columns(self, purpose: str) -> list[str]:
        """Returns all columns. Those that the user has named must be among them."""
        columns = list(dict.fromkeys(name for row in self.rows for name in row.cells))
        for name in (self.reading.by, *self.reading.ignored) if columns else ():
            if name not in columns or name in ("metric", "unit"):
                raise unknown(f"column to {purpose} or to ignore named", name, set(columns) - {"metric", "unit"})
        return columns


def _locate(given: str, results: Path) -> Path:
    """A folder whose manifest is gone is named later, as a run that cannot be read."""
    path = Path(given).expanduser()
    if path.is_file():
        return path
    folders = [one.absolute() for one in (results / given, path) if one.is_dir()]
    if folders and not any((one / "manifest.json").exists() for one in folders):
        return folders[0]
    return find_run(results, given, "run or file").path


def _listed(given: Any, results: Path) -> list[str]:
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


def located(given: Any, results: Path) -> dict[str, list[Path]]:
    """`given` lists runs and files, or maps labels to such lists. Returns their paths by label, which may be empty."""
    labels = given if isinstance(given, dict) else {"": given}
    return {str(label): [_locate(name, results) for name in _listed(one, results)] for label, one in labels.items()}


def names_of(paths: list[Path]) -> dict[Path, str]:
    """Each gets the short name of its file or folder, unless another has that too."""
    short = {path: path.stem if path.is_file() else path.resolve().name for path in paths}
    uses = Counter({path.resolve(): name.casefold() for path, name in short.items()}.values())
    return {path: name if uses[name.casefold()] == 1 else str(path) for path, name in short.items()}


def require_metrics(metrics: Sequence[str], known: set[str]) -> None:
    for metric in metrics:
        if set(with_other_names(metric.casefold())).isdisjoint(map(str.casefold, known)):
            raise unknown("metric", metric, known)


def _spell_alike(rows: list[SampleRow]) -> None:
    """Gives cells that differ only in case one spelling. Units are left alone, because Mb is not MB."""
    spellings: dict[tuple[str, str], str] = {}
    for row in rows:
        for column, cell in row.cells.items():
            if column != "unit":
                row.cells[column] = spellings.setdefault((column, folded(cell)), cell)


def _require_distinct_runs(rows: list[SampleRow]) -> None:
    first: dict[str, Source] = {}
    for row in (row for row in rows if row.source.ours):
        other = first.setdefault(row.cells["run"], row.source)
        if other is not row.source:
            raise Problem(
                f"{other.name} and {row.source.name} both hold a run named {row.cells['run']!r}.",
                """Name it once. If they are two runs, label them: {"testbed_samples": {"old": ..., "new": ...}}""",
            )


def _numbers_repeats(rows: list[SampleRow]) -> bool:
    """Whether several files each count their runs from the start, and have the same metrics and keys.

    To pool those would mix the file from before a change with the one from after it.
    """
    if any(row.source.ours or not re.fullmatch("(run)?[ _-]?[0-9]{1,3}", row.run) for row in rows):
        return False
    firsts = (row for row in rows if re.fullmatch("[^0-9]*0*1", row.run))
    alike = grouped(firsts, lambda row: frozenset(row.cells.items()))
    return any(len({row.source for row in some}) > 1 for some in alike.values())


class _Reader:
    """Gathers the samples of runs and files, and leaves out copies and the runs that cannot be read."""

    def __init__(self, paths: list[Path], reading: Reading):
        self.names, self.reading, self.originals, self.count = names_of(paths), reading, Originals(), 0
        self.samples = Samples([], [], reading)

    def _source(self, path: Path, folder: RunFolder | None = None, is_one_of_many: bool = False) -> Source:
        name = self.names[path]
        if self.count > MOST_ROWS:
            # All of it will be refused, so no further memory is spent.
            return Source(name)
        is_wanted = self.reading.names if self.reading.metrics else bool
        source = of_run(folder, name, is_wanted) if folder else of_file(read_table(path, self.reading), name)
        if source.ours and not self.reading.metrics:
            keep_default_metrics(source)
        if is_one_of_many:
            keep_means(source)
        self.count += len(source.rows)
        return source

    def read_side(self, label: str, paths: list[Path]) -> None:
        samples = self.samples
        folders = list(filter(Path.is_dir, paths))
        many = len(folders) > 1 and self.reading.by == "run"
        runs, copies, unreadable = read_once(folders, lambda run: self._source(run.path, run, many))
        samples.notes += [*unreadable, *copies]
        samples.unreadable += unreadable
        sources = [runs.get(path) if path.is_dir() else self._source(path) for path in paths]
        if many and len(folders) == len(paths):
            # A history is read in the order of time.
            sources = [*runs.values()]
        if self.count > MOST_ROWS:
            raise Problem(
                f"The runs and files have more than {MOST_ROWS:,} samples.",
                "Compare fewer, or choose some with compare_metrics.",
            )
        for source in filter(None, sources):
            if original := self.originals.of(source, paths[0]):
                samples.notes.append(copy_of(source.name, original))
                continue
            put_on_side(source, label, self.reading.by)
            samples.notes += source.notes
            samples.rows += source.rows
            samples.blank += source.blank
        # Otherwise the next side would become the baseline.
        if not samples.rows:
            raise Problem(
                " ".join([f"{label or paths[0].name} has no samples.", *samples.unreadable]),
                "Restore or resume it, or leave it out of testbed_samples.",
            )


def load_samples(labels: dict[str, list[Path]], reading: Reading) -> Samples:
    paths = [path for some in labels.values() for path in some]
    if not paths:
        raise Problem(
            "testbed_samples names nothing to compare.", "Give runs or CSV files: -e testbed_samples=before,after"
        )
    twice = [path for path, uses in Counter(path.resolve() for path in paths).items() if uses > 1]
    if twice:
        raise Problem(f"testbed_samples has {twice[0]} twice, and its samples would count twice.", "Name it once.")
    reader, is_each_a_side = _Reader(paths, reading), "" in labels and reading.by == "run"
    for label, some in [("", [path]) for path in paths] if is_each_a_side else labels.items():
        reader.read_side(label, some)
    samples = reader.samples
    if "" in labels and _numbers_repeats(samples.rows):
        samples.notes.append("Each file numbers its own runs, so a file counts as a run, and those as its repeats.")
        for row in samples.rows + samples.blank:
            row.cells |= {"run": row.source.name, "repeat": f"{row.run} {row.cells.get('repeat', '')}"}
            row.run = folded(row.source.name)
    _spell_alike(samples.rows + samples.blank)
    if "" in labels:
        _require_distinct_runs(samples.rows)
    if reading.metrics:
        require_metrics(reading.metrics, {row.cells["metric"].casefold() for row in samples.rows})
        samples.rows = [row for row in samples.rows if reading.names(row.cells["metric"])]
        samples.blank = [row for row in samples.blank if reading.names(row.cells["metric"])]
    return samples
