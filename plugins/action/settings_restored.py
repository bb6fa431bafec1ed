"""Prints what became of each setting that restore.yml looked at, and fails if one is still to be put back."""

from typing import Any

from ..module_utils import rows
from ..module_utils.problem import Problem
from ..plugin_utils import audit
from ..plugin_utils.action import Action


class ActionModule(Action):
    def work(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        # What a pass after the reboot says of a setting goes before what the first said.
        found = list({row["setting"]: row for row in args["settings"]}.values())
        open_rows = [row for row in found if row["status"] != rows.RESTORED]
        done = f"{len(found) - len(open_rows)} settings {'would be' if self._task.check_mode else 'are'} as they were"
        self.say(f"{task_vars['inventory_hostname']}: {done}.")
        if open_rows:
            self.say(audit.settings_table(open_rows, wanted="before"))
        failing = (rows.FAULT,) if self._task.check_mode else (rows.FAULT, rows.WAITS)
        if any(row["status"] in failing for row in open_rows):
            raise Problem("Not all is put back yet.", "Follow the remedies in the table, and run restore.yml again.")
        return {}
