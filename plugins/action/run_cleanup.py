"""Ends the jobs that this playbook, or an interrupted one of this control node, left on a host. Anyone else's stay.

Then takes away what was set up for them.
"""

from typing import Any

from ..plugin_utils.ansible_glue.action import Action
from ..plugin_utils.run import controller


class ActionModule(Action):
    def work(self, _args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        call, ours = self.caller(task_vars), controller.controller()
        found = self.supervise({"verb": "list"}, task_vars)
        jobs = {job: owner for job, owner in found["jobs"].items() if owner}
        orphans = [job for job, owner in jobs.items() if controller.is_dead(owner["controller"])]
        for job in (job for job, owner in jobs.items() if job in orphans or owner["controller"] == ours):
            self.supervise({"verb": "discard", "job": job}, task_vars)
        changes = [f"end job {job}" for job in orphans]
        if found["fixtures"]:
            # Whatever was set on an interface that carries SSH had consent then.
            changes += call(
                "settings_restore", {"mode": "restore", "only_temporary": True, "allow_ssh_interface": True}
            )["changes"]
        return {"changed": bool(changes), "changes": changes}
