"""Writes a step file and a workload file from the load on a host's device, or from blkparse's output."""

from pathlib import Path
from typing import Any

from ansible import constants

from ..module_utils.base.problem import Problem
from ..module_utils.base.units import parse_seconds
from ..plugin_utils.ansible_glue.action import Action
from ..plugin_utils.capture import blkparse, files
from ..plugin_utils.inputs import variables


class ActionModule(Action):
    def _watch(self, device: str, given_seconds: Any, task_vars: dict[str, Any]) -> Any:
        if not device:
            raise Problem("capture_device names no device.", "Give one: -e capture_device=/dev/nvme0n1")
        seconds = parse_seconds(given_seconds, "capture_seconds")
        if seconds < 1:
            raise variables.refusal(given_seconds, "capture_seconds", "a second or more")
        if not self._task.check_mode:
            self.say(f"Watching {device} on {task_vars['inventory_hostname']} for {seconds:g} s.")
        result = self.caller(task_vars)("block_trace", {"device": device, "seconds": seconds})
        if result["lease"]:
            self.say(f"A capture takes CPU time, and the host is leased: {result['lease']}", constants.COLOR_WARN)
        return result["capture"]

    def work(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        steps, workload = files.places_of(variables.text(args["output"]))
        device, source = variables.text(args["device"]), variables.text(args["input"])
        if source:
            capture = blkparse.read(Path(source).expanduser(), device)
        else:
            capture = self._watch(device, args["seconds"], task_vars)
        if self._task.check_mode:
            return {}
        captured = files.files_of(capture, source or device)
        files.write(steps, captured.steps)
        files.write(workload, captured.workload)
        self.say("\n".join(captured.remarks), constants.COLOR_WARN if capture["lost"] else None)
        self.say(f"Steps: {steps}\nWorkload: {workload}")
        return {"steps": str(steps), "workload": str(workload), "lost": capture["lost"]}
