"""Keeps a record on the control node of each host that a run has turned off, because the host cannot keep one."""

import json
from pathlib import Path
from typing import Any

from ..module_utils.base import digest
from ..module_utils.base.host import Host
from ..module_utils.base.problem import Problem
from ..plugin_utils.ansible_glue.action import Action
from ..plugin_utils.results.files import write_whole
from ..plugin_utils.run.controller import controller, is_dead


class ActionModule(Action):
    def work(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        host = task_vars["inventory_hostname"]
        file = Path(args["directory"], f"{digest.of_data([host, str(task_vars['ansible_host'])])}.json").absolute()
        if args["state"] == "off":
            write_whole(file, json.dumps({"host": host, "controller": controller()}))
        elif args["state"] == "on":
            file.unlink(missing_ok=True)
        is_left_off = is_dead(Host().read_record(file, "Turn the host on, and remove that file.").get("controller"))
        if is_left_off and not args["means"]:
            raise Problem(
                "A run has left this host without power, and the inventory does not say how to turn it on.",
                f"Use the inventory of that run. Or turn the host on yourself, and remove {file}.",
            )
        return {"is_left_off": is_left_off}
