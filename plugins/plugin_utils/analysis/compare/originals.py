"""Tells by their numbers which runs and files are copies of earlier ones."""

import math
from typing import NamedTuple

from ...model.grouping import grouped
from ...results.shelf import origin
from .sources import Source

# Two files whose values take fewer characters than this may well agree by chance.
FEWEST_DIGITS = 6


class _Run(NamedTuple):
    source: Source
    values: dict[tuple[str, ...], float]

    def is_copy_of(self, other: "_Run") -> bool:
        """A copy that was resumed has more numbers.

        One whose raw files were read again to other numbers is no copy, so that the two readings can be compared.
        """
        if self.source.folder and other.source.folder and origin(self.source.folder) != origin(other.source.folder):
            return False
        shared = self.values.keys() & other.values.keys()
        return bool(shared) and all(math.isclose(self.values[key], other.values[key]) for key in shared)


class Originals:
    def __init__(self) -> None:
        # By the run's name, and for a folder also by its origin, as a copy that is resumed takes its folder's name.
        self.runs: dict[object, list[_Run]] = {}
        self.files: dict[object, str] = {}

    def of(self, source: Source, side: object) -> str:
        """Returns the name of the source's original, if it has one. Otherwise it is taken for an original itself."""
        if not source.ours:
            return self._of_file(source, side)
        runs = grouped(source.rows, lambda row: row.cells["run"]).items()
        values = {name: {place: one for row in rows for place, one in row.measured.items()} for name, rows in runs}
        originals = [self._of_run(name, _Run(source, some)) for name, some in values.items()]
        # A results.csv may hold several runs, and is no copy of one of them.
        return originals[0] if originals and all(originals) else ""

    def _of_run(self, name: str, run: _Run) -> str:
        identities: list[object] = [name, origin(run.source.folder)] if run.source.folder else [name]
        for known in (known for identity in identities for known in self.runs.get(identity, [])):
            if run.is_copy_of(known):
                return known.source.name
        for identity in identities:
            self.runs.setdefault(identity, []).append(run)
        return ""

    def _of_file(self, source: Source, side: object) -> str:
        """Two sides may be two files that happen to agree."""
        if len("".join(f"{value:.15g}" for value in {row.value for row in source.rows})) < FEWEST_DIGITS:
            return ""
        content = hash(tuple((frozenset(row.cells.items()), row.value) for row in source.rows))
        original = self.files.setdefault((side, content), source.name)
        return "" if original == source.name else original
