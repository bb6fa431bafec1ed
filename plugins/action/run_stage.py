"""Tells a host its part in a stage: the steps that it drives, or that it serves."""

from typing import Any

from ..plugin_utils.action import Action
from ..plugin_utils.stages import steps_of


class ActionModule(Action):
    def work(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        host, stage = task_vars["inventory_hostname"], args["stage"]
        for pair in stage["pairs"]:
            if host == pair["initiator"]:
                return {"steps": steps_of(stage, pair), "target": pair["target"], "serves": False}
            if host == pair["target"]:
                return {"steps": [], "serves": bool(steps_of(stage, pair))}
        return {"steps": [], "serves": False}
