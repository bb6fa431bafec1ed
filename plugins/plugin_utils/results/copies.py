"""Reads many runs so that each counts once."""

from collections.abc import Callable, Iterable
from pathlib import Path

from . import shelf
from .folder import RunFolder


def read_once(
    paths: Iterable[Path], read: Callable[[RunFolder], object]
) -> tuple[list[tuple[RunFolder, object]], list[str], list[str]]:
    runs, copies, unreadable = shelf.read_once(paths, read)
    return [(RunFolder(path), content) for path, content in runs.items()], copies, unreadable
