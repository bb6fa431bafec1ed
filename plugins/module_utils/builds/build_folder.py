"""The folder of a build. It is named after the build's inputs, and is complete once it has its record."""

import json
import shutil
import tempfile
from pathlib import Path
from typing import Any, Callable, Dict

from ..base.host import Host
from ..base.locking import locked

RECORD = "build.json"


def record_of(host: Host, folder: Path) -> Dict[str, Any]:
    """What the build says of itself. It is empty if there is no complete build."""
    return host.read_record(folder / RECORD, "Remove it, and run provision.yml.")


def is_complete(folder: Path, program: str) -> bool:
    return (folder / RECORD).exists() and (folder / program).exists()


def make(host: Host, folder: Path, program: str, fill: Callable[[Path], Dict[str, Any]]) -> None:
    """Starts from an empty folder. `fill` is given a scratch directory, builds `program`, and returns the record."""
    # Two hosts of an inventory can be one machine.
    with locked(folder.parent / "lock"):
        if is_complete(folder, program):
            return
        if folder.exists():
            shutil.rmtree(folder)
        folder.mkdir()
        with tempfile.TemporaryDirectory(dir=str(folder.parent)) as scratch:
            host.write_whole(folder / RECORD, json.dumps(fill(Path(scratch)), indent=2))


def copy_parts(prefix: Path, folder: Path, patterns: Dict[str, str]) -> None:
    """Fills each named directory of the build with the files of unpacked packages that match its pattern."""
    for directory, pattern in patterns.items():
        (folder / directory).mkdir()
        for path in prefix.glob(pattern):
            shutil.copy2(path, folder / directory, follow_symlinks=False)
