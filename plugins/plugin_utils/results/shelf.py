"""Reads many runs at once, and says which folders are copies or cannot be read."""

from collections.abc import Callable, Iterable
from datetime import datetime
from pathlib import Path
from typing import TypeVar

from ...module_utils.base.problem import Problem
from .damage import GARBLED
from .files import NewerFormat
from .folder import BEFORE_A_RUN, RunFolder

Content = TypeVar("Content")
# What compare.yml, trend.yml, populations.yml and plan.yml leave in folders of their own.
OTHER_OUTPUT = ("comparison.html", "trend.html", "populations.html")


def folders_in(results: Path) -> list[Path]:
    return sorted(path for path in results.glob("[!.]*") if path.is_dir())


def started(folder: RunFolder) -> datetime:
    return datetime.fromisoformat(folder.manifest["started"][0]).astimezone()


def origin(folder: RunFolder) -> tuple[str, ...]:
    """Returns what all copies of a run share, even after one of them was resumed or read again."""
    return folder.manifest["started"][0], *sorted(pair["name"] for pair in folder.manifest["pairs"])


def copy_of(copy: str, original: str) -> str:
    return f"{copy} is a copy of {original}, which counts once."


def _is_other_output(path: Path) -> bool:
    names = {file.name for file in path.glob("[!.]*")}
    return bool(names and names <= BEFORE_A_RUN) or not names.isdisjoint(OTHER_OUTPUT)


def read_each(paths: Iterable[Path], read: Callable[[RunFolder], Content]) -> tuple[dict[Path, Content], list[str]]:
    """Returns what `read` makes of each run in the order of their starts, and a sentence for each other folder.

    The folders themselves are not kept. They hold what they have read, which for all runs would be gigabytes.
    """
    runs, unreadable = [], []
    for path in paths:
        try:
            if (path / "manifest.json").exists():
                runs.append((started(folder := RunFolder(path)), path, read(folder)))
            elif not _is_other_output(path):
                unreadable.append(f"{path.name} is not a run: it has no manifest.json.")
        except NewerFormat as error:
            unreadable.append(f"{path.name} is from a newer release: {error.cause} {error.remedy}")
        except (Problem, OSError, *GARBLED) as error:
            unreadable.append(f"{path.name} is damaged: {error.cause if isinstance(error, Problem) else repr(error)}")
    runs.sort(key=lambda run: (run[0], run[1].name))
    return {path: content for _, path, content in runs}, unreadable


def _precedence(folder: RunFolder) -> tuple[int, bool, bool]:
    """The folder that got furthest comes first, and among equals the one that still has the run's name."""
    manifest = folder.manifest
    return -len(manifest["started"]), not manifest["finished"], folder.path.name != manifest["run"]


def read_once(
    paths: Iterable[Path], read: Callable[[RunFolder], Content]
) -> tuple[dict[Path, Content], list[str], list[str]]:
    """Does the same, but takes each run from the best of its copies that can be read.

    Returns the contents, a sentence for each further copy, and one for each folder that cannot be read.
    """
    originals, contents, copies = dict[tuple[str, ...], Path](), dict[Path, Content](), []

    def read_unless_copied(folder: RunFolder) -> None:
        if original := originals.get(origin(folder)):
            copies.append(copy_of(folder.path.name, original.name))
        else:
            contents[folder.path] = read(folder)
            originals[origin(folder)] = folder.path

    ranks, strays = read_each(paths, _precedence)
    _, damaged = read_each(sorted(ranks, key=ranks.__getitem__), read_unless_copied)
    return {path: contents[path] for path in ranks if path in contents}, copies, [*strays, *damaged]
