"""Takes one step of one point on the delegated host, and prints the progress."""

import functools
import statistics
import time
from collections import deque
from collections.abc import Callable
from datetime import datetime
from typing import Any

from ansible import constants

from ..module_utils.problem import Problem, Unreachable
from ..plugin_utils import chains, folder_lock, leases, terminal
from ..plugin_utils.action import Action
from ..plugin_utils.attempt import Attempt
from ..plugin_utils.course import Course
from ..plugin_utils.storage import MEASURED, RunFolder

POLL_SECONDS = 2
# One worker process runs the whole loop, so these last for a round.
open_folder = functools.cache(RunFolder)
overruns: deque[float] = deque(maxlen=50)
# Ansible goes on with a loop whose item has failed.
faults: list[Problem] = []


class ActionModule(Action):
    _requires_connection = True

    def work(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        leases.exit_if_orphaned()
        try:
            if not faults:
                self.take_step(args, task_vars)
        except Problem as problem:
            faults.append(problem)
            raise
        return {}

    def take_step(self, args: dict[str, Any], task_vars: dict[str, Any]) -> None:
        stage, step, pair, verb = args["stage"], args["step"], args["pair"], args["step"]["verb"]
        folder = open_folder(stage["folder"], stage["part"])
        folder_lock.require_ours(folder.path)
        point, course = folder.points[step["point"]], Course(folder, pair["name"])
        # A point that has begun is finished, whatever the time.
        if not course.may_start(point, stage["stop_by"] if verb in ("serve", "alone") else None, args["round"]):
            return
        if not chains.is_due(folder, pair["name"], stage["repeat"], point):
            return
        port, grace = int(args["port"]), int(args["grace_seconds"])
        set_up = {"state": args["states"], "variant": args["variants"]}
        attempt = Attempt(folder, pair, point["id"], args["ddio"], port, grace, stage["repeat"], set_up)
        patience = float(args["patience"])
        call = self.caller(task_vars, patience)
        # What a role has set up does not come back by itself.
        for_good = {
            guard["what"] for kind in set_up.values() for one in kind.values() for guard in one.get("guards", [])
        }
        # Two hosts of the inventory can be one machine, whose pairs run at once.
        owner = {"controller": leases.controller(), "host": step["host"]}

        def supervise(request: dict[str, Any]) -> dict[str, Any]:
            request = {**request, "owner": owner, "lease": leases.lease_id()}
            try:
                return self.once_as_before(lambda: call("supervisor", request), step["host"], patience, for_good)
            finally:
                folder_lock.require_ours(folder.path)

        if verb in ("serve", "alone"):
            attempt.serve(supervise)
        if verb in ("run", "alone"):
            attempt.run(supervise)
        if verb in ("collect", "alone"):
            attempt.collect(supervise)
            # As it reads back, or a result that counts as damaged would be measured for ever.
            result = attempt.slot.result()
            course.note(point["id"], stage["repeat"], result, args["round"], stage["give_up_after"])
            if result["status"] != MEASURED and stage["role"]:
                # What the role has set up may be the cause, and no other chain is to come between a chain's points.
                course.leave(args["round"])
            elif "chain" in point:
                chains.Chain.of(folder, pair["name"], stage["repeat"], point).settle()
            if folder.part == folder.path:
                again = not course.halt and course.failures(point["id"], stage["repeat"]) < stage["attempts"]
                self.show_progress(folder, pair["name"], step, result, again)
            if course.halt:
                self.say(f"{pair['name']} stops. {course.halt}", constants.COLOR_ERROR)

    def once_as_before(
        self, ask: Callable[[], dict[str, Any]], host: str, patience: float, for_good: set[str]
    ) -> dict[str, Any]:
        """A link that is down may come back. Meanwhile every point would fail at once."""
        since = None
        while changes := (reply := ask()).get("changed_under_us"):
            if any(what in changes for what in for_good):
                raise Problem(f"Before the point, {changes}.")
            if since is None:
                since = time.monotonic()
                self.say(f"On {host}, {changes}. Waiting for up to {patience:g} s.", constants.COLOR_WARN)
            if time.monotonic() - since >= patience:
                raise Unreachable(f"The host has changed under the run: {changes}.", "Resume the run with site.yml.")
            time.sleep(POLL_SECONDS)
        return reply

    def show_progress(
        self, folder: RunFolder, pair: str, step: dict[str, Any], result: dict[str, Any], again: bool
    ) -> None:
        point, total = folder.points[step["point"]], len(folder.points) * len(folder.repeats)
        if result["status"] == MEASURED:
            took = datetime.fromisoformat(result["finished"]) - datetime.fromisoformat(result["started"])
            overruns.append(took.total_seconds() - point["estimated_seconds"])
            news, color = terminal.reading(result), None
        else:
            news = f"{'will be retried' if again else 'FAILED'}: {result['cause'].splitlines()[0]}"
            color = constants.COLOR_ERROR
        left = step["seconds_left"] + step["points_left"] * (statistics.median(overruns) if overruns else 0)
        whose = f"{pair} " if len(folder.manifest["pairs"]) > 1 else ""
        count = f"{step['number']:{len(str(total))}} of {total}"
        self.say(f"[{count}, {terminal.duration(left)} left] {whose}{terminal.name_of(point)}: {news}", color)
