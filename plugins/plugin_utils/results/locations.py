"""Where runs are kept: naming a new run's folder, and finding a stored one."""

import json
import re
from datetime import UTC, datetime
from pathlib import Path

from ...module_utils.base.problem import Problem
from ..inputs.choices import unknown
from ..model.records import Settings
from .damage import GARBLED
from .folder import RunFolder


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


def check_name(results: Path, name: str) -> None:
    """Refuse a name that would lead outside the results."""
    if results.exists() and not results.is_dir():
        raise Problem(f"{results} is not a folder.", "Choose another testbed_results_dir.")
    if name and not re.fullmatch(r"\w[\w .+=@:,-]{0,127}", name):
        raise Problem(f"{name!r} cannot name a run.", "Give testbed_run a plain name: letters, digits and ._-")


def _last_start(manifest: Path) -> float:
    """A run that cannot be read goes by its file's time. If it is the latest, it is refused and not passed over."""
    try:
        return datetime.fromisoformat(json.loads(manifest.read_bytes())["started"][-1]).timestamp()
    except (OSError, *GARBLED):
        return manifest.lstat().st_mtime


def find_run(results: Path, name: str, kind: str = "run") -> RunFolder:
    """Finds a run by its name or its folder's path. Without either, it finds the one last started or resumed."""
    runs = {path.parent.name: path for path in results.glob("*/manifest.json")}
    if name in runs:
        return RunFolder(runs[name].parent)
    if name and (Path(name).expanduser() / "manifest.json").exists():
        return RunFolder(Path(name).expanduser().absolute())
    if not runs:
        raise Problem(
            f"There is no {kind} {name!r}, and {results} holds no run." if name else f"{results} holds no run.",
            "Give a path that exists, or set testbed_results_dir.",
        )
    if name:
        raise unknown(kind, name, runs, ", or give a path")
    return RunFolder(max(sorted(runs.values()), key=_last_start).parent)


def new_folder(results: Path, prefix: str = "") -> Path:
    stamp = prefix + datetime.now(UTC).strftime("%Y%m%dT%H%M%SZ")
    suffix = 1
    while True:
        path = results / (stamp if suffix == 1 else f"{stamp}-{suffix}")
        try:
            path.mkdir(parents=True)
        except FileExistsError:
            suffix += 1
        except OSError as error:
            raise Problem(f"{path} cannot be made: {error.strerror}.", "Choose another testbed_results_dir.") from error
        else:
            return path


def place_of(settings: Settings) -> Path:
    results = Path(settings["results_dir"])
    check_name(results, settings["run"])
    return results / str(settings["run"]) if settings["run"] else new_folder(results)
