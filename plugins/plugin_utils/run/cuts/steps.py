"""One power cut, for all the points of a pass.

Ansible takes its steps in this order, each on the host that it is for: `serve`, `connect`, `prepare`, `load`, the cut
itself, `collect` and `conclude`. Once `is_due` is false, only the last is left.
"""

import random
import time
from collections.abc import Callable
from typing import Any, cast

from ....module_utils.base.host import command_line
from ....module_utils.base.problem import Problem
from ....module_utils.power.writer import CONNECTED
from ...model.flows import Endpoint
from ...model.host_facts import boot_id
from ...model.records import PointResult, ProcessOutcome, Side
from ...results.locations import now
from ...tools.interface import Command, CutsPower
from .. import controller
from ..attempt import Bench
from ..conditions import state_mismatches
from ..couriers import Reply, Request
from ..processes import how_it_did_not_start, how_it_failed, output_tail
from ..schedule import LOST
from ..slots import Slot
from ..watch import guards_of
from . import evidence
from .parts import Part, parts_of

# One of these reaches a host's supervisor, and another the module cut_target.
Call = Callable[[Request], Reply]
# The power goes after this much load. Linux would write the control's pages back after 30 s.
LOAD_SECONDS = (1, 3)


class PowerCut:
    def __init__(self, bench: Bench, slots: list[Slot]) -> None:
        self.slots, self.grace, self.reconnect, self.started = slots, bench.grace, bench.reconnect, now()
        self.parts = parts_of(bench, slots)
        self.control = self.parts[0]
        self._fail_all(next(state_mismatches(self.control.point, self.control.flow), ""))
        # When the cut was ordered, by our clock and by the initiator's.
        self.ordered = self.ordered_there = self.seconds_down = 0.0
        self.has_stayed_on = False

    @property
    def going(self) -> list[Part]:
        return [one for one in self.parts if not one.cause]

    @property
    def is_due(self) -> bool:
        return not self.control.cause and len(self.going) > 1

    def _fail_all(self, cause: str) -> None:
        for part in self.going:
            part.cause = cause

    def _end(self, side: Side) -> Endpoint:
        return self.control.flow.initiator if side == "client" else self.control.flow.target

    def _ask(self, supervise: Call, side: Side, request_of: Callable[[Part], Request]) -> list[tuple[Part, Reply]]:
        """Asks about the job of each point that is still going, in one call."""
        going, end = self.going, self._end(side)
        first, *beside = (request_of(one) | {"job": f"{one.flow.stamp}-{side}"} for one in going)
        owner = {"controller": controller.controller(), "host": end.name}
        common = {"owner": owner, "lease": controller.lease_id(), "boot_id": boot_id(end.host)}
        reply = supervise(common | first | {"beside": beside})
        if reply.get("rebooted") or reply.get("changed_under_us"):
            self._fail_all(f"On {end.name}, {reply.get('changed_under_us', 'there was a reboot')}.")
            return []
        return list(zip(going, [reply, *reply.get("beside", [])], strict=True))

    def _job(self, part: Part, side: Side, command: Command) -> Request:
        """The control's jobs carry the guards of all."""
        prefix = self._end(side).numa["prefix"]
        for name, text in {**command.files, f"{side}.command": f"{command_line(prefix + command.argv)}\n"}.items():
            part.place.store(name, text)
        guards = guards_of(self._end(side)) if part is self.control else []
        times = {"patience": self.grace, "deadline": 4 * self.grace, "silence": self.reconnect}
        return {
            "verb": "serve",
            "argv": command.argv,
            "files": command.files,
            "prefix": prefix,
            "guards": guards,
        } | times

    def _start(self, supervise: Call, side: Side, request_of: Callable[[Part], Request]) -> None:
        for part, reply in self._ask(supervise, side, request_of):
            if ended := reply.get("outcome"):
                part.keep(side, ended)
                part.cause = f"On {self._end(side).name}: the {side} {how_it_did_not_start(ended, self.grace)}"

    def serve(self, supervise: Call) -> None:
        def request_of(part: Part) -> Request:
            server = part.tool.server(part.point["parameters"], part.flow)
            return self._job(part, "server", server) | {"protocol": server.protocol, "ports": server.ports}

        self._start(supervise, "server", request_of)

    def connect(self, supervise: Call) -> None:
        def request_of(part: Part) -> Request:
            client = part.tool.client(part.point["parameters"], part.flow)
            return self._job(part, "client", client) | {"protocol": "tcp", "ports": [], "ready_by": [CONNECTED]}

        self._start(supervise, "client", request_of)

    def prepare(self, supervise: Call, ask_target: Call) -> None:
        """What the servers have printed would not outlast the cut."""
        for part, found in self._ask(supervise, "server", lambda _: {"verb": "peek"}):
            part.keep("server", cast(ProcessOutcome, found))
            if found["disturbances"]:
                self._fail_all(f"On {part.flow.target.name}, {'; '.join(found['disturbances'])}.")
            try:
                if not found["running"]:
                    raise Problem(f"The server ended before the cut: {output_tail(cast(ProcessOutcome, found))}")
                cast(CutsPower, part.tool).judge_server(part.point["parameters"], found["stdout"])
            except Problem as problem:
                part.cause = str(problem)
        identities = ask_target({"step": "prepare", "rings": [one.ring for one in self.going]})["identities"]
        for part, identity in zip(self.going, identities, strict=True):
            part.identity = identity

    def load(self, supervise: Call) -> None:
        """Returns at the random moment at which the power is to go."""
        if released := self._ask(supervise, "client", lambda _: {"verb": "release"}):
            time.sleep(seconds := random.uniform(*LOAD_SECONDS))
            self.ordered, self.ordered_there = time.monotonic(), released[-1][1]["clock"] + seconds

    def confirm(self, ask_target: Call) -> None:
        """If another machine has lost its power, the user must hear of it without delay."""
        self.seconds_down = round(time.monotonic() - self.ordered, 1)
        self.has_stayed_on = ask_target({"step": "check"})["boot_id"] == boot_id(self._end("server").host)

    def collect(self, supervise: Call) -> None:
        request = {"verb": "collect", "patience": 0 if self.has_stayed_on else self.grace}
        for part, reply in self._ask(supervise, "client", lambda _: request):
            part.client = reply["outcome"]
            part.keep("client", part.client)
            if not part.report:
                part.cause = f"On {part.flow.initiator.name}: the client {how_it_failed(part.client)}"

    def conclude(self, ask_target: Call, by: str) -> dict[Slot, PointResult]:
        idle = f"The control failed. {self.control.cause}" if self.control.cause else "All other points failed."
        found = {one.slot: evidence.failure(one.cause or idle) for one in self.parts}
        if self.has_stayed_on:
            found = dict.fromkeys(found, evidence.failure(evidence.NOT_CUT.format(self._end("server").name), LOST))
        elif self.ordered and self.going:
            rings: list[dict[str, Any]] = [
                one.ring | {"identity": one.identity, "acknowledged": one.report["acknowledged"]} for one in self.going
            ]
            found |= evidence.judge(self.going, ask_target({"step": "check", "rings": rings}), self.ordered_there)
        times: PointResult = {"started": self.started, "finished": now()}
        return {
            one.slot: evidence.result_of(one, found[one.slot], found[self.control.slot], by, self.seconds_down) | times
            for one in self.parts
            if one.slot in self.slots
        }
