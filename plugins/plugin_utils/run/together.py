"""One try at a point that several initiators take part in. The first leads, and drives the target too."""

import time
from typing import Any, cast

from ...module_utils.base.problem import Problem, Unreachable
from ..model.host_facts import boot_id
from ..model.records import INITIATORS, Clock, Member, Pair, PointResult, ProcessOutcome, Side
from ..results.folder import RunFolder
from ..tools.base import Command
from .attempt import Attempt, Entered, Notes, Supervise, without_output
from .folder_lock import TakenOver
from .judge_together import Client, judge_together
from .meeting import Meeting, measure_clock
from .pair_progress import LOST

# Quartz drifts by up to 0.1 ms a second, so an offset is measured anew after this time.
CLOCK_HOLDS_SECONDS, DRIFT = 120, 1e-4
# One worker process runs a whole batch, so this lasts for that. It has when each boot's clock was measured.
clocks: dict[tuple[str, str | None], tuple[float, Clock]] = {}


class MemberAttempt(Attempt):
    """One initiator's part. Its place in the group decides its ports."""

    def __init__(
        self,
        folder: RunFolder,
        group: Pair,
        point_id: str,
        entered: Entered,
        port: int,
        grace: int,
        repeat: int,
        meeting: Meeting,
        place: int,
    ) -> None:
        self.names, self.meeting, self.place = group["initiators"], meeting, place
        super().__init__(folder, {**group, "initiator": self.names[place]}, point_id, entered, port, grace, repeat)
        self.hosts = self.hosts._replace(port=port + place * self.tool.ports_each(self.parameters))
        self.start_at = 0.0
        if place:
            self.point_folder = self.point_folder.of_member(self.names[place])

    def _request(self, side: Side, command: Command, extra_seconds: int = 0) -> dict[str, Any]:
        request = super()._request(side, command, extra_seconds)
        return request | {"watch": request["watch"] | {"start_at": self.start_at}} if side == "client" else request

    def _readiness(self, supervise: Supervise) -> dict[str, Any]:
        """Its clock, or else the causes for which it cannot take part."""
        key, causes = (self.pair["initiator"], boot_id(self.hosts.initiator)), list(self._state_mismatches())
        try:
            if key not in clocks or time.monotonic() - clocks[key][0] > CLOCK_HOLDS_SECONDS:
                clocks[key] = time.monotonic(), measure_clock(lambda: supervise({"verb": "clock"})["clock"])
        except TakenOver:
            raise
        except Problem as problem:
            lost = {"host_event": LOST} if isinstance(problem, Unreachable) else {}
            return {"causes": [f"On {self.pair['initiator']}: {problem}"], **lost}
        since, clock = clocks[key]
        aged = DRIFT * (time.monotonic() - since + self.tool.seconds(self.parameters))
        return {"causes": causes, "clock": clock | {"uncertainty": round(clock["uncertainty"] + aged, 4)}}

    def _run_at(self, start: float, clock: Clock, supervise: Supervise, notes: Notes) -> None:
        self.start_at = start + clock["offset"]
        self._run("client", self.tool.client(self.parameters, self.hosts), supervise, notes)

    def follow(self, supervise: Supervise) -> None:
        point, ready = self.point["id"], self._readiness(supervise)
        self.meeting.say(ready, point, "ready", self.place)
        if go := self.meeting.hear(0, self.grace, point, "go"):
            notes: Notes = {"job": f"{go['job']}-{self.place}", "causes": []}
            self._run_at(go["start"], ready["clock"], supervise, notes)
            self.meeting.say(notes, point, "done", self.place)


class LeadingAttempt(MemberAttempt):
    def __init__(
        self,
        folder: RunFolder,
        group: Pair,
        point_id: str,
        entered: Entered,
        port: int,
        grace: int,
        repeat: int,
        meeting: Meeting,
    ) -> None:
        super().__init__(folder, group, point_id, entered, port, grace, repeat, meeting, 0)
        self.members = [self] + [
            MemberAttempt(folder, group, point_id, entered, port, grace, repeat, meeting, place)
            for place in range(1, self.parameters[INITIATORS])
        ]

    def _hear_all(self, what: str, notes: Notes) -> list[dict[str, Any]]:
        """What each follower says. Their faults become the point's."""
        heard = [
            self.meeting.hear(one.place, self.grace, self.point["id"], what, one.place)
            or {"causes": [f"{one.pair['initiator']} has dropped out of the point."]}
            for one in self.members[1:]
        ]
        for one in heard:
            self._take_faults(one, notes)
        return heard

    def _take_faults(self, heard: dict[str, Any], notes: Notes) -> None:
        notes["causes"] += heard["causes"]
        if "host_event" in heard:
            notes.setdefault("host_event", heard["host_event"])

    def _run_clients(self, supervise: Supervise, notes: Notes) -> None:
        own = self._readiness(supervise)
        self._take_faults(own, notes)
        ready = [own, *self._hear_all("ready", notes)]
        if notes["causes"]:
            return
        # Each worker needs the time of a call or two to reach its host.
        slowest = max(one["clock"]["uncertainty"] for one in ready)
        start = time.monotonic() + (4 * slowest + 0.02 * len(ready) if ready[1:] else 0)
        self.meeting.say({"start": start, "job": notes["job"]}, self.point["id"], "go")
        self._run_at(start, own["clock"], supervise, notes)
        done = [{}, *self._hear_all("done", notes)]
        notes["members"] = {
            name: cast(Member, {"clock": before["clock"]} | {key: after[key] for key in after.keys() & {"client"}})
            for name, before, after in zip(self.names, ready, done, strict=False)
        }

    def _judge(self, notes: Notes, _supervise: Supervise) -> PointResult:
        clients = []
        for attempt in self.members:
            member = notes["members"][attempt.pair["initiator"]]
            outcome: ProcessOutcome = member.get("client") or notes["client"]
            clients.append(Client(attempt.pair["initiator"], attempt.hosts, outcome, member["clock"]))
        return judge_together(self.tool, self.parameters, clients, notes["server"], self.pair["target"])

    def _verdict(self, notes: Notes, supervise: Supervise) -> PointResult:
        members = {
            name: one | {"client": without_output(one["client"])} if "client" in one else one
            for name, one in notes.get("members", {}).items()
        }
        return super()._verdict(notes, supervise) | {"members": members}
