"""Starts or resumes a run's folder, and returns its stages."""

from typing import Any

from ..plugin_utils import preflight
from ..plugin_utils.action import Action
from ..plugin_utils.planner import plan_for
from ..plugin_utils.runs import open_run
from ..plugin_utils.stages import reboots_of, stages_of


class ActionModule(Action):
    def work(self, args: dict[str, Any], _task_vars: dict[str, Any]) -> dict[str, Any]:
        settings = args["settings"]
        folder = open_run(settings, plan_for(settings), args["pairs"], args["hosts"])
        self.say(f"{'Resuming' if len(folder.manifest['started']) > 1 else 'Starting'} the run in {folder.path}")
        for target, count in reboots_of(folder).items():
            self.say(f"DDIO is switched through {target}'s BIOS: {count} reboots, the last to put it back.")
        return {
            "folder": str(folder.path),
            "preflight": preflight.prepare(folder),
            "stages": stages_of(folder, settings["attempts"]),
        }
