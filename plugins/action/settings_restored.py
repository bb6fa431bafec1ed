"""Prints what became of each setting that restore.yml looked at, and fails if one is still to be put back."""

from typing import Any

from ..module_utils.base.problem import Problem
from ..module_utils.settings import setting_rows
from ..plugin_utils.ansible_glue.action import Action
from ..plugin_utils.render import audit_tables


class ActionModule(Action):
    def work(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        # What a pass after the reboot says of a setting goes before what the first said.
        found = list({row["setting"]: row for row in args["settings"]}.values())
        open_rows = [row for row in found if row["status"] != setting_rows.RESTORED]
        done = f"{len(found) - len(open_rows)} settings {'would be' if self._task.check_mode else 'are'} as they were"
        self.say(f"{task_vars['inventory_hostname']}: {done}.")
        if open_rows:
            self.say(audit_tables.settings_table(open_rows, wanted="before"))
        failing = (setting_rows.FAULT,) if self._task.check_mode else (setting_rows.FAULT, setting_rows.WAITS)
        if any(row["status"] in failing for row in open_rows):
            raise Problem("Not all is put back yet.", "Follow the remedies in the table, and run restore.yml again.")
        return {}
