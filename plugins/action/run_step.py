"""Takes one step of one point on the delegated host, and prints the progress."""

import contextlib
import functools
import statistics
import time
from collections import deque
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any

from ansible import constants

from ..module_utils.base import digest
from ..module_utils.base.problem import Problem, Unreachable
from ..plugin_utils.ansible_glue import server_watch
from ..plugin_utils.ansible_glue.action import Action
from ..plugin_utils.ansible_glue.server_watch import OVER, RAN, REST, SPENT, STOP, WATCH
from ..plugin_utils.model.host_facts import boot_id
from ..plugin_utils.model.names import point_name
from ..plugin_utils.model.records import INITIATORS, PointResult, Stage, Step
from ..plugin_utils.render import terminal
from ..plugin_utils.results import chains
from ..plugin_utils.results.folder import MEASURED, RunFolder
from ..plugin_utils.run import controller, folder_lock
from ..plugin_utils.run.attempt import Attempt, EarlyServer, Entered, job_name
from ..plugin_utils.run.meeting import Meeting
from ..plugin_utils.run.pair_progress import PairProgress
from ..plugin_utils.run.together import LeadingAttempt, MemberAttempt
from ..plugin_utils.states.registry import SWITCHED
from ..plugin_utils.tools.registry import meanings_of

POLL_SECONDS = 2
# One worker process runs the whole loop, so these last for a batch of points.
open_folder = functools.cache(RunFolder)
overruns: deque[float] = deque(maxlen=50)
early_servers: dict[str, EarlyServer] = {}
# Ansible goes on with a loop whose item has failed.
faults: list[Problem] = []
left_rounds: set[str] = set()


def _permanent_guards(entered: Entered) -> set[str]:
    """A fixture or a variant that has gone does not come back by itself, so there is no use in waiting for it."""
    lasting = {name for name, kind in SWITCHED.items() if not kind.temporary}
    found = (one for states in entered.values() for name, one in states.items() if one and name not in lasting)
    return {guard["what"] for one in found for guard in one.get("guards", [])}


def _folder_of(stage: Stage) -> RunFolder:
    return open_folder(stage["folder"], stage["part"], stage.get("live_plan", ""))


def _place(args: dict[str, Any]) -> int:
    return int(args["pair"]["initiators"].index(args["step"]["host"])) if args["step"]["verb"] == "follow" else 0


def _watcher(args: dict[str, Any]) -> str:
    return digest.of_data(args["pair"]["target"])


def _meeting_of(args: dict[str, Any]) -> Meeting:
    # Ansible removes this folder when the playbook ends.
    name = f"{args['round']}.{args['pair']['name']}.{args['step']['batch']}"
    meeting = Meeting(Path(constants.DEFAULT_LOCAL_TMP) / "meetings" / name)
    if args["step"]["verb"] not in (WATCH, STOP):
        meeting.attend(_place(args))
    return meeting


def _owner(step: Step) -> dict[str, Any]:
    # Two hosts of the inventory can be one machine, whose pairs run at once.
    return {"controller": controller.controller(), "host": step["host"]}


def _silence(args: dict[str, Any], seconds: float) -> float | None:
    """How long after a job's deadline a living run may stay away from its host. Only fixtures depend on it."""
    if not args["stage"]["fixtures"]:
        return None
    reconnect = float(args["timeout"])
    # After a client, the run may also wait for the target, check the data there and start the next server.
    return reconnect if args["step"]["host"] == args["pair"]["target"] else 2 * reconnect + seconds


def _leave(meeting: Meeting, point: str, verb: str, place: int) -> None:
    """However a step has ended, no one may be left waiting for it. What has been said already stands."""
    if verb == "run":
        meeting.say(None, point, "go")
    elif verb == "follow":
        meeting.say(None, point, "ready", place)
        meeting.say(None, point, "done", place)


class ActionModule(Action):
    _requires_connection = True

    def work(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        controller.exit_if_orphaned()
        meeting, verb = _meeting_of(args), args["step"]["verb"]
        try:
            if verb == REST:
                self.rest(args, task_vars, meeting)
            elif not faults:
                self.take_step(args, task_vars, meeting)
        except Problem as problem:
            faults.append(problem)
            raise
        finally:
            if "initiators" in args["pair"]:
                _leave(meeting, args["step"]["point"], verb, _place(args))
        # Even a step with nothing to do costs Ansible 20 ms, so the task skips the round's later batches.
        return {"ansible_facts": {"benchmark_left_round": args["round"]}} if args["round"] in left_rounds else {}

    def rest(self, args: dict[str, Any], task_vars: dict[str, Any], meeting: Meeting) -> None:
        """Ends the watch. What follows a batch, such as the user's tasks or a slower pair, may take any time."""
        meeting.say(None, OVER)
        halt = PairProgress(_folder_of(args["stage"]), args["pair"]["name"]).halt
        # A watch also ends by itself, and a pair that has stopped has been waited for already.
        is_needed = args["stage"]["fixtures"] and not (halt or faults)
        # The next task on a lost host reports it.
        with contextlib.suppress(Unreachable):
            call = self.caller(task_vars, float(args["timeout"]) if is_needed else 0)
            call("supervisor", {"verb": REST, "watcher": _watcher(args), "silence": _silence(args, 0)})

    def watch(self, args: dict[str, Any], task_vars: dict[str, Any], meeting: Meeting) -> None:
        # Mitogen runs one call at a time on a host, unless it is asked to fork.
        call = self.caller(task_vars | {"mitogen_task_isolation": "fork"})
        step = args["step"]
        if step["verb"] == WATCH:
            boot = boot_id(_folder_of(args["stage"]).manifest["hosts"][step["host"]])
            common = {"owner": _owner(step), "watcher": _watcher(args), "boot_id": boot}
            server_watch.watch(meeting, int(args["grace_seconds"]), lambda asked: call("supervisor", asked | common))
        elif request := meeting.heard(SPENT):
            call("supervisor", {**request, "owner": _owner(step)})

    def take_step(self, args: dict[str, Any], task_vars: dict[str, Any], meeting: Meeting) -> None:
        stage, step, pair, verb = args["stage"], args["step"], args["pair"], args["step"]["verb"]
        folder = _folder_of(stage)
        folder_lock.require_ours(folder.path)
        point, progress = folder.points[step["point"]], PairProgress(folder, pair["name"])
        timeout = float(args["timeout"])
        call, permanent_guards = self.caller(task_vars, timeout), _permanent_guards(args["entered"])
        early = early_servers.pop(point["id"], None)
        # A point that has begun is finished, whatever the time.
        if not progress.may_start(point, stage["stop_by"] if verb in ("serve", "alone") else None, args["round"]):
            left_rounds.add(args["round"])
            if early:
                call("supervisor", {"verb": "discard", "job": job_name(early.job, "server")})
            return
        if verb in (WATCH, STOP):
            try:
                self.watch(args, task_vars, meeting)
            except Problem as problem:
                self.say(f"On {step['host']}, a server's failure may go unnoticed: {problem}", constants.COLOR_WARN)
            return
        if not chains.is_due(folder, pair["name"], stage["repeat"], point):
            return
        port, grace = int(args["port"]), int(args["grace_seconds"])

        def attempt_at(point_id: str) -> Attempt:
            common = (folder, pair, point_id, args["entered"], port, grace, stage["repeat"])
            is_together = INITIATORS in folder.points[point_id]["parameters"]
            return LeadingAttempt(*common, meeting) if "initiators" in pair and is_together else Attempt(*common)

        watcher = _watcher(args) if step.get("watched") and not meeting.is_said(SPENT) else None

        def supervise(request: dict[str, Any]) -> dict[str, Any]:
            request = {**request, "owner": _owner(step), "lease": controller.lease_id(), "watcher": watcher}
            request["silence"] = _silence(args, request.get("deadline", 0))
            try:
                return self.when_guards_hold(
                    lambda: call("supervisor", request), step["host"], timeout, permanent_guards
                )
            finally:
                folder_lock.require_ours(folder.path)

        if verb == "follow":
            own = (folder, pair, point["id"], args["entered"], port, grace, stage["repeat"], meeting, _place(args))
            MemberAttempt(*own).follow(supervise)
            return
        attempt = attempt_at(point["id"])
        if verb in ("serve", "alone"):
            attempt.serve(supervise, early)
        if verb in ("run", "alone"):
            attempt.run(supervise)
            meeting.say(None, RAN, attempt.hosts.stamp)
        if verb in ("collect", "alone"):
            attempt.collect(supervise, attempt_at(step["next"]) if "next" in step else None)
            if attempt.next_server:
                early_servers[step["next"]] = attempt.next_server
            # As it reads back, or a result that counts as damaged would be measured for ever.
            result = attempt.point_folder.result()
            progress.note(point["id"], stage["repeat"], result, args["round"], stage["give_up_after"])
            if result["status"] != MEASURED and (stage["fixtures"] or stage["temporary"] or meeting.heard(SPENT)):
                # A fixture may be the cause, and no other chain is to come between a chain's points.
                # The next round also has a new watch.
                progress.leave(args["round"])
            elif "chain" in point:
                chains.Chain.of(folder, pair["name"], stage["repeat"], point).settle()
            if folder.part == folder.path:
                again = not progress.halt and progress.failures(point["id"], stage["repeat"]) < stage["attempts"]
                self.show_progress(folder, pair["name"], step, result, again)
            if progress.halt:
                self.say(f"{pair['name']} stops. {progress.halt}", constants.COLOR_ERROR)

    def when_guards_hold(
        self, ask: Callable[[], dict[str, Any]], host: str, timeout: float, permanent_guards: set[str]
    ) -> dict[str, Any]:
        """A link that is down may come back. Meanwhile every point would fail at once."""
        since = None
        while changes := (reply := ask()).get("changed_under_us"):
            if any(what in changes for what in permanent_guards):
                raise Problem(f"Before the point, {changes}.")
            if since is None:
                since = time.monotonic()
                self.say(f"On {host}, {changes}. Waiting for up to {timeout:g} s.", constants.COLOR_WARN)
            if time.monotonic() - since >= timeout:
                raise Unreachable(f"The host has changed under the run: {changes}.", "Resume the run with site.yml.")
            time.sleep(POLL_SECONDS)
        return reply

    def show_progress(self, folder: RunFolder, pair: str, step: Step, result: PointResult, again: bool) -> None:
        point, total = folder.points[step["point"]], len(folder.points) * len(folder.repeats)
        if result["status"] == MEASURED:
            took = datetime.fromisoformat(result["finished"]) - datetime.fromisoformat(result["started"])
            overruns.append(took.total_seconds() - point["estimated_seconds"])
            news, color = terminal.reading(result, meanings_of([point])), None
        else:
            news = f"{'will be retried' if again else 'FAILED'}: {result['cause'].splitlines()[0]}"
            color = constants.COLOR_ERROR
        left = step["seconds_left"] + step["points_left"] * (statistics.median(overruns) if overruns else 0)
        whose = f"{pair} " if len(folder.manifest["pairs"]) > 1 else ""
        count = f"{step['number']:{len(str(total))}} of {total}"
        self.say(f"[{count}, {terminal.duration(left)} left] {whose}{point_name(point)}: {news}", color)
