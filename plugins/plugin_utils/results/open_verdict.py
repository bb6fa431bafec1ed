"""The junit.xml that a gate has until its report replaces it.

It is written first and says that the gate has failed, so it is there however the playbook ends, even if it is killed.
"""

from pathlib import Path

from ...module_utils.base.redaction import redact
from .files import require_ours, write_whole
from .folder import BEFORE_A_RUN, JUNIT
from .junit import FAILURE, Case, Suite, as_xml
from .locations import check_name, new_folder

# It is the sign that a file may be replaced.
NAME = "rpma.testbed expectations"


def _unfinished(why: str = "Its output says why.") -> str:
    message = f"INCOMPLETE: The playbook stopped before it had judged the results. {why}"
    return as_xml(NAME, [Suite("playbook", [Case("playbook", "reaches a verdict", FAILURE, message)])])


def write_junit(folder: Path, text: str) -> None:
    require_ours([folder / JUNIT], NAME, "report", "Move it away, and run this again.")
    write_whole(folder / JUNIT, text)


def add_cause(folder: Path, cause: str) -> None:
    """Quotes the first failure in a junit.xml that still has no verdict."""
    file = folder / JUNIT
    if file.is_file() and file.read_bytes() == _unfinished().encode():
        words = "".join(letter if letter.isprintable() else " " for letter in redact(cause))
        write_whole(file, _unfinished(f"Its first failure was on {words}"))


def open_verdict(results: Path, run: str) -> str:
    """Returns the name of the run's folder, which is a new one if `run` is empty."""
    check_name(results, run)
    folder = results / run if run else new_folder(results)
    # The plan refuses a folder that is someone else's.
    is_unused = not folder.is_file() and {path.name for path in folder.glob("[!.]*")} <= BEFORE_A_RUN
    if is_unused or (folder / "manifest.json").exists():
        write_junit(folder, _unfinished())
    return folder.name
