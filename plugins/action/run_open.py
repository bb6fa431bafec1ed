"""Starts or resumes a run's folder, and returns its stages."""

from pathlib import Path
from typing import Any

from ansible import constants

from ..module_utils.problem import Problem
from ..plugin_utils import folder_lock, preflight, terminal
from ..plugin_utils.action import Action
from ..plugin_utils.planner import plan_for
from ..plugin_utils.results import entries_of
from ..plugin_utils.runs import is_complete, open_run, place_of
from ..plugin_utils.stages import reboots_of, stages_of
from ..plugin_utils.storage import NOT_RUN, RunFolder


class ActionModule(Action):
    def work(self, args: dict[str, Any], _task_vars: dict[str, Any]) -> dict[str, Any]:
        path = place_of(args["settings"])
        folder_lock.take(path, args["take_over"])
        try:
            return {"folder": str(path), **self.open(path, args["settings"], args["pairs"], args["hosts"])}
        except Problem:
            folder_lock.release(path)
            raise

    def open(self, path: Path, settings: dict[str, Any], pairs: list[Any], hosts: dict[str, Any]) -> dict[str, Any]:
        plan = plan_for(settings)
        if is_complete(RunFolder(path), plan, pairs, hosts):
            self.say(f"The run in {path} is complete, and stays as it is.")
            folder_lock.release(path)
            return {"complete": True, "preflight": [], "stages": []}
        folder = open_run(path, settings, plan, pairs, hosts)
        self.say(f"{'Resuming' if len(folder.manifest['started']) > 1 else 'Starting'} the run in {path}")
        for line in terminal.causes(entries_of(folder), NOT_RUN):
            self.say(line, constants.COLOR_WARN)
        for target, count in reboots_of(folder).items():
            self.say(f"DDIO is switched through {target}'s BIOS: {count} reboots, the last to put it back.")
        stages = stages_of(folder, pairs, {key: settings[key] for key in ("attempts", "give_up_after", "stop_by")})
        busy = [pair for pair in pairs if any(pair in stage["pairs"] for stage in stages)]
        return {"complete": False, "preflight": preflight.prepare(folder, busy), "stages": stages}
