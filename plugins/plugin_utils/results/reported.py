"""Says of which state of its run a report is. A run whose report is of its last end needs no new one."""

from collections.abc import Iterable
from typing import cast

from ...module_utils.base.problem import Problem
from ..model.records import FORMAT, Reported
from . import upgrade
from .files import read_json, write_json
from .folder import MEASURED, REPORT, RunFolder
from .measurements import Measurement

REPORTED = "reported.json"


def record_report(folder: RunFolder, measurements: Iterable[Measurement]) -> None:
    """Whoever writes report.html calls this afterwards."""
    state = Reported(finished=folder.manifest["finished"], measured=sum(one.status == MEASURED for one in measurements))
    write_json(folder.path / REPORTED, {"format": FORMAT, **state})


def as_reported(folder: RunFolder) -> Reported:
    if not (folder.path / REPORT).is_file():
        return {"finished": None, "measured": 0}
    if not (folder.path / REPORTED).exists():
        return upgrade.reported(folder.path / REPORT, folder.manifest)
    try:
        return cast(Reported, read_json(folder.path / REPORTED, ("finished", "measured")))
    except Problem as problem:
        raise Problem(problem.cause, "Delete it. The next report writes it again.") from problem


def is_reported(folder: RunFolder) -> bool:
    """Whether the run has ended, and has a whole report of that end."""
    finished = folder.manifest["finished"]
    if not finished or as_reported(folder)["finished"] != finished:
        return False
    return (folder.path / REPORT).read_bytes().rstrip().endswith(b"</html>")
