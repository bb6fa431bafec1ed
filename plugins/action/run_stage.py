"""Tells a host its part in a stage: the steps that it drives, or that it serves."""

from typing import Any

from ..plugin_utils.action import Action
from ..plugin_utils.stages import seconds_left, steps_of


class ActionModule(Action):
    def work(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        host, stage = task_vars["inventory_hostname"], args["stage"]
        steps = {pair["name"]: steps_of(stage, pair) for pair in stage["pairs"]}
        work = {"steps": [], "serves": False, "busy": any(steps.values()), "seconds_left": seconds_left(stage)}
        for pair in stage["pairs"]:
            if host == pair["initiator"]:
                return {**work, "steps": steps[pair["name"]], "target": pair["target"]}
            if host == pair["target"]:
                return {**work, "serves": bool(steps[pair["name"]])}
        return work
