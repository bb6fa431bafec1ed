"""Ends the jobs that an interrupted run of this control node left on a host. Anyone else's stay."""

from typing import Any

from ..module_utils.process import Process
from ..plugin_utils.action import Action


class ActionModule(Action):
    _requires_connection = True

    def work(self, _args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        call = self.caller(task_vars)
        jobs = call("supervisor", {"verb": "list"})["jobs"]
        orphans = [str(job) for job, owner in jobs.items() if owner and Process(*owner["controller"]).died_here()]
        for job in orphans:
            call("supervisor", {"verb": "discard", "job": job})
        return {"changed": bool(orphans), "changes": [f"end job {job}" for job in orphans]}
