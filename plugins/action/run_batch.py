"""Carries the run loop's requests to the delegated host. The first initiator's worker also runs the loop."""

from concurrent.futures import Future
from pathlib import Path
from typing import Any

from ansible import constants

from ..module_utils.base import digest
from ..module_utils.base.problem import Problem
from ..plugin_utils.ansible_glue.action import Action
from ..plugin_utils.run import couriers
from ..plugin_utils.run.attempt import Bench
from ..plugin_utils.run.course import Course
from ..plugin_utils.run.loop import start_batch

COLORS = {"news": None, "warning": constants.COLOR_WARN, "error": constants.COLOR_ERROR}
# One worker process takes all items of the task, so the loop that the first one starts is there for the others.
loops: dict[Path, Future[None]] = {}
# Ansible goes on with the other items after one has failed. They need not repeat the fault, or wait for it again.
failed: set[Path] = set()


class ActionModule(Action):
    def work(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        meeting = Path(args["course"], f"{args['batch']}.{digest.of_data(args['pair']['name'])}")
        if meeting not in failed:
            try:
                self.visit(meeting, args, task_vars)
            except Problem:
                failed.add(meeting)
                raise
        return {}

    def visit(self, meeting: Path, args: dict[str, Any], task_vars: dict[str, Any]) -> None:
        own, pair = task_vars["inventory_hostname"], args["pair"]
        if own == pair["initiator"] and meeting not in loops:
            loops[meeting] = self.start_loop(meeting, args)
        elif own == pair["target"] != pair["initiator"]:
            # The watcher's calls go beside the loop's. Mitogen runs one call at a time on a host, unless it may fork.
            task_vars = task_vars | {"mitogen_task_isolation": "fork"}

        def call(request: couriers.Request, patience: float) -> couriers.Reply:
            return self.supervise(request, task_vars, patience)

        couriers.visit(meeting, own, str(self._task.delegate_to), call)
        if (loop := loops.get(meeting)) and loop.done():
            loop.result()

    def start_loop(self, meeting: Path, args: dict[str, Any]) -> Future[None]:
        course, grace, reconnect = Course.load(args["course"]), int(args["grace_seconds"]), float(args["timeout"])
        bench = Bench(course.folder(), args["pair"], args["entered"], int(args["port"]), grace, reconnect)
        return start_batch(course, bench, meeting, lambda text, kind: self.say(text, COLORS[kind]))
