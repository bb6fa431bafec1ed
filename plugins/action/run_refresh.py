"""After a reboot within a run: makes sure that it is the same testbed, and notes what has moved."""

from typing import Any

from ..plugin_utils.ansible_glue.action import Action
from ..plugin_utils.results.folder import RunFolder
from ..plugin_utils.run.lifecycle import refresh_hosts


class ActionModule(Action):
    def work(self, args: dict[str, Any], _task_vars: dict[str, Any]) -> dict[str, Any]:
        refresh_hosts(RunFolder(args["folder"]), args["hosts"], args["variant"])
        return {}
