"""Puts back what a host's journal lists, last change first. It needs nothing from the inventory but consent."""

from typing import Callable

from ..base.problem import Problem
from . import setting_rows
from .journal import JournalEntry
from .reconciler import REBOOT, Reconciler, read_back
from .setting import Keep, Setting


def _put_back(reconciler: Reconciler, entry: JournalEntry) -> bool:
    """Puts one setting back, and returns whether the journal may forget it."""
    name, before, journal = entry["name"], entry["before"], reconciler.journal
    if entry["kind"] not in Setting.KINDS:
        raise Problem(f"This release does not know settings of the kind {entry['kind']}.", "Use a later one.")
    setting = Setting.KINDS[entry["kind"]](reconciler, **entry["args"])
    if not setting.lasts and entry["boot"] != journal.boot:
        return True
    running, staged = journal.in_force(setting), setting.staged()
    if staged != before:
        if staged not in entry["ours"] and not setting.conceals(staged):
            raise Keep(f"Someone else has changed it to {setting_rows.show(staged)}.", "Ask them, and set it by hand.")
        setting.permit_undo(before)
        if not reconciler.check_mode:
            setting.undo(before)
            read_back(setting, before)
        reconciler.changes.append(f"{name}: {setting_rows.show(staged)} -> {setting_rows.show(before)}")
    if not setting.needs_reboot or running == before or running not in entry["ours"]:
        reconciler.report(name, before, before, setting_rows.RESTORED)
        return True
    waiting = journal.waiting(name)
    if staged == before and waiting and waiting["value"] == before and waiting["boot"] != journal.boot:
        raise Problem(f"A reboot did not apply it. {setting.why_stuck()}".strip(), setting.remedy)
    if not reconciler.check_mode:
        with journal.editing():
            journal.await_reboot(name, running, before)
    reconciler.report(name, before, running, setting_rows.WAITS, REBOOT)
    return False


def restore(reconciler: Reconciler, chosen: Callable[[JournalEntry], bool]) -> None:
    """One setting that cannot be put back does not hold up the others."""
    done, left = [], []
    for entry in [entry for entry in reversed(list(reconciler.journal.entries.values())) if chosen(entry)]:
        try:
            if _put_back(reconciler, entry):
                done.append(entry["name"])
        except Keep as reason:
            left.append(entry["name"])
            reconciler.report(entry["name"], entry["before"], reason.cause, setting_rows.LEFT, reason.remedy)
        except Problem as problem:
            reconciler.report(entry["name"], entry["before"], problem.cause, setting_rows.FAULT, problem.remedy)
        except OSError as error:
            reconciler.report(entry["name"], entry["before"], str(error), setting_rows.FAULT, Setting.remedy)
    if (done or left) and not reconciler.check_mode:
        with reconciler.journal.editing():
            for name in done:
                reconciler.journal.entries.pop(name, None)
            for name in left:
                reconciler.journal.entries[name]["left"] = True
