"""Gives a gate a failed junit.xml before anything can stop it, and returns the name of its run."""

from datetime import datetime
from pathlib import Path
from typing import Any

from ..module_utils.base.problem import Problem
from ..plugin_utils.ansible_glue.action import Action
from ..plugin_utils.inputs import variables
from ..plugin_utils.plan.pairing import checks_links
from ..plugin_utils.results.folder import RunFolder
from ..plugin_utils.results.locations import check_name
from ..plugin_utils.results.open_verdict import open_verdict
from ..plugin_utils.run import folder_lock


def _has_checked_links(folder: RunFolder) -> bool:
    try:
        return bool(folder.manifest["finished"]) and checks_links(folder.plan)
    except Problem:
        # It is no run, or one that the plan will refuse.
        return False


class ActionModule(Action):
    def work(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        # As for the plan, a variable of the whole run may be set on any of its hosts.
        every = [task_vars["hostvars"][host] for host in task_vars["ansible_play_hosts_all"]]
        run, results_dir = (
            args[key] or next((one[f"testbed_{key}"] for one in every if f"testbed_{key}" in one), default)
            for key, default in (("run", ""), ("results_dir", "results"))
        )
        run, results = variables.text(run), Path(results_dir).expanduser().absolute()
        check_name(results, run)
        # A run that another playbook has is left to that one.
        if self._task.check_mode or (run and folder_lock.is_held(results / run)):
            return {"run": run}
        if run and _has_checked_links(RunFolder(results / run)):
            self.keep_aside(RunFolder(results / run))
        run = open_verdict(results, run)
        return {"run": run, "verdict_folder": str(results / run)}

    def keep_aside(self, earlier: RunFolder) -> None:
        """A link check is about the links as they are now, so a job with a fixed name must not pass on old numbers."""
        started = datetime.fromisoformat(earlier.manifest["started"][0])
        place = earlier.path.with_name(f"{earlier.path.name}-{started:%Y%m%dT%H%M%SZ}")
        try:
            earlier.path.rename(place)
        except OSError as error:
            cause = f"The earlier link check cannot be moved to {place}: {error.strerror}."
            open_verdict(earlier.path.parent, earlier.path.name)
            raise Problem(cause, "Move it yourself, or choose another testbed_run.") from error
        self.say(f"The links are measured anew. The earlier check of this name is now in {place}.")
