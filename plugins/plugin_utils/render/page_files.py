"""Writes a page with the files that go with it, and replaces nothing of anyone else's."""

from collections.abc import Sequence
from pathlib import Path

from ...module_utils.base.problem import Problem
from ..results.files import require_ours, write_whole
from .pages import SIGNATURE


def require_earlier(kind: str, folder: Path, names: Sequence[str]) -> None:
    """The first name is that of the page."""
    if folder.exists() and not folder.is_dir():
        raise Problem(f"{folder} is not a folder.", "Choose another testbed_run.")
    require_ours([folder / name for name in names], SIGNATURE, kind, "Choose another testbed_run.")


def write_page(kind: str, folder: Path, files: dict[str, str]) -> Path:
    """Returns the path of the page."""
    require_earlier(kind, folder, list(files))
    for name, text in files.items():
        write_whole(folder / name, text)
    return folder / next(iter(files))
