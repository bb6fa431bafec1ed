"""Sorts the folders among the results into runs, and those that cannot be read as one."""

from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from ...module_utils.base.problem import Problem
from .files import NewerFormat
from .folder import BEFORE_A_RUN, RunFolder

# What compare.yml, trend.yml, populations.yml and plan.yml leave in folders of their own.
OTHER_OUTPUT = ("comparison.html", "trend.html", "populations.html")
# What reading a record raises whose JSON is sound, and whose content is not.
GARBLED = (KeyError, TypeError, ValueError, AttributeError, IndexError)


class Shelf(NamedTuple):
    # In the order of their starts.
    runs: list[RunFolder]
    # A sentence for each folder that is left out.
    strays: list[str]


def started(folder: RunFolder) -> datetime:
    return datetime.fromisoformat(folder.manifest["started"][0]).astimezone()


def why_unreadable(path: Path, error: Exception) -> str:
    if isinstance(error, NewerFormat):
        return f"{path.name} is from a newer release: {error.cause} {error.remedy}"
    return f"{path.name} is damaged: {error.cause if isinstance(error, Problem) else repr(error)}"


def _is_other_output(path: Path) -> bool:
    names = {file.name for file in path.glob("[!.]*")}
    return bool(names and names <= BEFORE_A_RUN) or not names.isdisjoint(OTHER_OUTPUT)


def shelf_of(paths: Iterable[Path]) -> Shelf:
    runs, strays = [], []
    for path in paths:
        try:
            if (path / "manifest.json").exists():
                # A folder keeps what it has read, which for all runs at once would be gigabytes.
                runs.append((started(RunFolder(path)), path.name, RunFolder(path)))
            elif not _is_other_output(path):
                strays.append(f"{path.name} is not a run: it has no manifest.json.")
        except (Problem, OSError, *GARBLED) as error:
            strays.append(why_unreadable(path, error))
    return Shelf([folder for *_, folder in sorted(runs, key=lambda run: run[:2])], strays)


def folders_in(results: Path) -> list[Path]:
    return sorted(path for path in results.glob("[!.]*") if path.is_dir())
