"""Keeps the run loop's variables while Ansible acts, because each of its tasks runs in a process of its own.

They lie in a private temporary folder, and end with the playbook. A resumed run needs none of them.
"""

import contextlib
import pickle
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

from ..model.records import Pair, hosts_of
from ..results.files import write_whole
from ..results.folder import RunFolder
from .schedule import Limits, Scheduler
from .slots import StoredResults
from .stages import scheduler_for


def _save(file: Path, value: object) -> None:
    """A full disk leaves the earlier value, with which the run can still be closed."""
    content = pickle.dumps(value)
    if not file.exists() or file.read_bytes() != content:
        write_whole(file, content)


@dataclass
class Course:
    """One playbook's way through a plan, which is the run's own or that of a preflight."""

    path: Path
    # The arguments of its RunFolder.
    place: tuple[Path, str, str]
    turns: list[list[Pair]]
    limits: Limits
    has_hooks: bool = False
    has_variants: bool = False
    # The planned time of what follows it, for which the hosts are leased too.
    seconds_after: float = 0
    # What batches.py has chosen last.
    batch: Any = None

    @classmethod
    def load(cls, path: str) -> "Course":
        return cast(Course, pickle.loads(Path(path, "course").read_bytes()))

    def save(self) -> str:
        """Returns what `load` takes."""
        _save(self.path / "course", self)
        return str(self.path)

    @property
    def pairs(self) -> list[Pair]:
        return [pair for turn in self.turns for pair in turn]

    def folder(self) -> RunFolder:
        return RunFolder(*self.place)

    def _file_of(self, pair: Pair) -> Path:
        return self.path / "pairs" / pair["name"]

    def scheduler(self, folder: RunFolder, pair: Pair) -> Scheduler:
        """Returns a pair's scheduler as it was left. Only the first of a course has to read all results."""
        file = self._file_of(pair)
        if not file.exists():
            return scheduler_for(folder, pair, self.limits)
        return Scheduler(
            folder.points, StoredResults(folder, pair["name"]), self.limits, pickle.loads(file.read_bytes())
        )

    @contextlib.contextmanager
    def scheduling(self, folder: RunFolder, pair: Pair) -> Iterator[Scheduler]:
        """Lends a pair's scheduler, and keeps what becomes of it."""
        scheduler = self.scheduler(folder, pair)
        try:
            yield scheduler
        finally:
            _save(self._file_of(pair), scheduler.progress)


def why_stopped(scheduler: Scheduler, pair: Pair, halts: Mapping[str, str]) -> str:
    """It is empty while the pair goes on.

    `halts` has every host that is still in the play, with the error of the task that stopped it, if any.
    """
    causes = (f"On {host}: {halt}" for host in hosts_of(pair) if (halt := halts.get(host, "It failed, or was lost.")))
    return scheduler.progress.halt or next(causes, "")
