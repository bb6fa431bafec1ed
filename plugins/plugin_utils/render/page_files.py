"""Writes a page with the files that go with it, and replaces nothing of anyone else's."""

from collections.abc import Sequence
from pathlib import Path

from ...module_utils.base.problem import Problem
from ..results.files import write_whole
from .pages import SIGNATURE


def require_earlier(kind: str, folder: Path, names: Sequence[str]) -> None:
    """The page is named and written first, so whatever an earlier one of this kind left has it beside it."""
    if folder.exists() and not folder.is_dir():
        raise Problem(f"{folder} is not a folder.", "Choose another testbed_run.")
    page, there = folder / names[0], [folder / name for name in names if (folder / name).exists()]
    if there and not (page.is_file() and SIGNATURE.encode() in page.read_bytes()):
        raise Problem(f"{there[0]} exists, and is not from an earlier {kind}.", "Choose another testbed_run.")


def write_page(kind: str, folder: Path, files: dict[str, str]) -> Path:
    """Returns the path of the page."""
    require_earlier(kind, folder, list(files))
    for name, text in files.items():
        write_whole(folder / name, text)
    return folder / next(iter(files))
