"""Puts back what a host's journal lists, last change first. It needs nothing from the inventory but consent."""

from typing import Callable

from . import rows
from .journal import Entry
from .problem import Problem
from .setting import Keep, Setting
from .work import REBOOT, Work, read_back


def _put_back(work: Work, entry: Entry) -> bool:
    """True if nothing is left to remember."""
    name, before, journal = entry["name"], entry["before"], work.journal
    if entry["kind"] not in Setting.KINDS:
        raise Problem(f"This release does not know settings of the kind {entry['kind']}.", "Use a later one.")
    setting = Setting.KINDS[entry["kind"]](work, **entry["args"])
    if not setting.lasts and entry["boot"] != journal.boot:
        return True
    running, staged = journal.in_force(setting), setting.staged()
    if staged != before:
        if staged not in entry["ours"] and not setting.conceals(staged):
            raise Keep(f"Someone else has changed it to {rows.show(staged)}.", "Ask them, and set it by hand.")
        setting.permit_undo(before)
        if not work.check_mode:
            setting.undo(before)
            read_back(setting, before)
        work.changes.append(f"{name}: {rows.show(staged)} -> {rows.show(before)}")
    if not setting.needs_reboot or running == before or running not in entry["ours"]:
        work.report(name, before, before, rows.RESTORED)
        return True
    waiting = journal.waiting(name)
    if staged == before and waiting and waiting["value"] == before and waiting["boot"] != journal.boot:
        raise Problem(f"A reboot did not apply it. {setting.why_stuck()}".strip(), setting.remedy)
    if not work.check_mode:
        with journal.editing():
            journal.await_reboot(name, running, before)
    work.report(name, before, running, rows.WAITS, REBOOT)
    return False


def restore(work: Work, chosen: Callable[[Entry], bool]) -> None:
    """One setting that cannot be put back does not hold up the others."""
    done, left = [], []
    for entry in [entry for entry in reversed(list(work.journal.entries.values())) if chosen(entry)]:
        try:
            if _put_back(work, entry):
                done.append(entry["name"])
        except Keep as reason:
            left.append(entry["name"])
            work.report(entry["name"], entry["before"], reason.cause, rows.LEFT, reason.remedy)
        except Problem as problem:
            work.report(entry["name"], entry["before"], problem.cause, rows.FAULT, problem.remedy)
        except OSError as error:
            work.report(entry["name"], entry["before"], str(error), rows.FAULT, Setting.remedy)
    if (done or left) and not work.check_mode:
        with work.journal.editing():
            for name in done:
                work.journal.entries.pop(name, None)
            for name in left:
                work.journal.entries[name]["left"] = True
