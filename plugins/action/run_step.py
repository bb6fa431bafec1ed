"""Takes one step of one point on the delegated host, and prints the progress."""

import functools
import multiprocessing
import os
import statistics
from datetime import datetime
from typing import Any

from ansible import constants

from ..plugin_utils import leases, terminal
from ..plugin_utils.action import Action
from ..plugin_utils.attempt import Attempt
from ..plugin_utils.storage import MEASURED, RunFolder

# One worker process runs the whole loop, so these last for a stage.
open_folder = functools.cache(RunFolder)
overruns: list[float] = []


def exit_if_orphaned() -> None:
    """A worker outlives `kill -9` of Ansible, and would go on measuring and writing beside the next run."""
    controller = multiprocessing.parent_process()
    if controller and os.getppid() != controller.pid:
        os._exit(1)


class ActionModule(Action):
    _requires_connection = True

    def work(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        exit_if_orphaned()
        stage, step = args["stage"], args["step"]
        folder = open_folder(stage["folder"], stage["part"])
        port, grace = int(args["port"]), int(args["grace_seconds"])
        attempt = Attempt(folder, step["pair"], step["point"], args["ddio"], port, grace, stage["repeat"])

        # Two hosts of the inventory can be one machine, whose pairs run at once.
        owner = {"controller": list(leases.controller()), "host": step["host"]}

        def supervise(request: dict[str, Any]) -> dict[str, Any]:
            try:
                return self.caller(task_vars)("supervisor", {**request, "owner": owner, "lease": leases.lease_id()})
            finally:
                exit_if_orphaned()

        if step["verb"] == "serve":
            attempt.serve(supervise)
        elif step["verb"] == "run":
            attempt.run(supervise)
        else:
            result = attempt.collect(supervise)
            if folder.part == folder.path:
                self.show_progress(folder, stage, step, result)
        return {}

    def show_progress(
        self, folder: RunFolder, stage: dict[str, Any], step: dict[str, Any], result: dict[str, Any]
    ) -> None:
        point, total = folder.points[step["point"]], len(folder.points) * len(folder.repeats)
        if result["status"] == MEASURED:
            took = datetime.fromisoformat(result["finished"]) - datetime.fromisoformat(result["started"])
            overruns.append(took.total_seconds() - point["estimated_seconds"])
            news, color = terminal.reading(result), None
        else:
            again = "will be retried" if stage["attempt"] < stage["attempts"] else "FAILED"
            news, color = f"{again}: {result['cause'].splitlines()[0]}", constants.COLOR_ERROR
        left = step["seconds_left"] + step["points_left"] * (statistics.median(overruns) if overruns else 0)
        pair = f"{step['pair']['name']} " if len(folder.manifest["pairs"]) > 1 else ""
        count = f"{step['number']:{len(str(total))}} of {total}"
        self.say(f"[{count}, {terminal.duration(left)} left] {pair}{terminal.name_of(point)}: {news}", color)
