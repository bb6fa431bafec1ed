"""The junit.xml that a gate has until its report replaces it.

It is written first and says that the gate has failed, so it is there however the playbook ends, even if it is killed.
"""

import html
from pathlib import Path

from ...module_utils.base.problem import Problem
from ...module_utils.base.redaction import redact
from .files import write_whole
from .folder import BEFORE_A_RUN, JUNIT
from .locations import check_name, new_folder

# It is the sign that a file may be replaced.
NAME = "rpma.testbed expectations"
NO_CAUSE = "Its output says why."
UNFINISHED = f"""\
<?xml version='1.0' encoding='utf-8'?>
<testsuites name="{NAME}">
  <testsuite name="playbook" tests="1" failures="1" skipped="0">
    <testcase classname="playbook" name="reaches a verdict">
      <failure message="INCOMPLETE: The playbook stopped before it had judged the results. {NO_CAUSE}" />
    </testcase>
  </testsuite>
</testsuites>
"""


def write_junit(folder: Path, text: str) -> None:
    file = folder / JUNIT
    if file.exists() and not (file.is_file() and NAME.encode() in file.read_bytes()):
        raise Problem(f"{file} exists, and is not from an earlier report.", "Move it away, and run this again.")
    write_whole(file, text)


def add_cause(folder: Path, cause: str) -> None:
    """Quotes the first failure in a junit.xml that still has no verdict."""
    file = folder / JUNIT
    if file.is_file() and file.read_bytes() == UNFINISHED.encode():
        words = "".join(letter if letter.isprintable() else " " for letter in redact(cause))
        write_whole(file, UNFINISHED.replace(NO_CAUSE, html.escape(f"Its first failure was on {words}")))


def open_verdict(results: Path, run: str) -> str:
    """Returns the name of the run's folder, which is a new one if `run` is empty."""
    check_name(results, run)
    folder = results / run if run else new_folder(results)
    # The plan refuses a folder that is someone else's.
    is_unused = not folder.is_file() and {path.name for path in folder.glob("[!.]*")} <= BEFORE_A_RUN
    if is_unused or (folder / "manifest.json").exists():
        write_junit(folder, UNFINISHED)
    return folder.name
