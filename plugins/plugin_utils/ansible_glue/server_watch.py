"""Ends a point at once when its server fails. The client would otherwise wait for it until its deadline.

The initiator's worker is busy with the client, so the target's own worker does this. It has one call open on the
target for a whole batch, and then a step for each initiator. So a healthy point costs no further call.
"""

import time
from collections.abc import Callable
from typing import Any

from ...module_utils.base.problem import Unreachable
from ..model.records import INITIATOR, Pair, Stage, Step, hosts_at
from ..run.meeting import Meeting
from ..run.rounds import Round
from .action import Refused

WATCH, STOP, REST = "watch", "stop", "rest"
# A server may fail as its client disconnects, and that client has a result to print.
CLIENT_EXIT_SECONDS = 5
RECONNECT_SECONDS = 2
# The leader's messages, and then the watcher's. A watch is SPENT once it has given up or has stopped a client.
RAN, OVER, SPENT = "ran", "over", "spent"


def with_watches(this: Round, stage: Stage, forks: int) -> Round:
    """Adds the target's steps, and the leader's last ones, which tell the hosts that the batch is over."""
    batches = dict(this["batches"])
    pairs: dict[str, Pair] = {one["pair"]["initiator"]: one["pair"] for one in this["hosts"].values()}
    for leader, pair in pairs.items():
        target = pair["target"]
        leading: list[list[Step]] = []
        watching: list[list[Step]] = []
        for at, batch in enumerate(batches[leader]):
            # A watcher must not take the worker that an initiator needs.
            watched = forks >= len(this["hosts"]) and any(step["verb"] == "serve" for step in batch)
            common: Step = {**batch[0], "batch": at, "watched": watched}
            resting = [target, leader] if stage["fixtures"] else [target] if watched else []
            rests: list[Step] = [{**common, "verb": REST, "host": host} for host in resting]
            stops: list[Step] = [{**common, "verb": STOP, "host": host} for host in hosts_at(pair, INITIATOR)]
            own: list[Step] = [{**step, "batch": at, "watched": watched} for step in batch]
            leading.append(own + rests)
            watching.append([{**common, "verb": WATCH, "host": target}, *stops] if watched else [])
        batches |= {target: watching, leader: leading}
    return this | {"batches": batches}


def watch(meeting: Meeting, patience: float, ask: Callable[[dict[str, Any]], dict[str, Any]]) -> None:
    """Returns at the end of the batch, or once it has said the request that stops the clients."""
    failed = None
    try:
        while meeting.is_awaited(0, patience, 0, OVER):
            try:
                reply = ask({"verb": WATCH, "job": failed})
            except Refused:
                raise
            except Unreachable:
                # The leader meets the same fault, and reports it.
                time.sleep(RECONNECT_SECONDS)
                continue
            if reply.get("rebooted"):
                meeting.say({"verb": STOP, "job": ""}, SPENT)
                return
            if reply["failed_job"]:
                failed = reply["failed_job"]
                job = failed.removesuffix("-server")
                if meeting.is_awaited(0, patience, CLIENT_EXIT_SECONDS, RAN, job):
                    meeting.say({"verb": STOP, "job": job}, SPENT)
                    return
    finally:
        meeting.say(None, SPENT)
