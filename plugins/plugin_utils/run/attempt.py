"""One try at one point: it starts the server, runs a client for each flow, collects the server, and judges them."""

import contextlib
import secrets
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

from ...module_utils.base.host import command_line
from ...module_utils.base.problem import Problem, Unreachable
from ..hosts.record import switched_facts, with_facts
from ..model.flows import Endpoint, Flow
from ..model.host_facts import ReadBack, boot_id
from ..model.labels import RDMA
from ..model.records import (
    ENDS,
    INITIATOR,
    INITIATORS,
    Clock,
    Member,
    Outcomes,
    Pair,
    Parameters,
    PointResult,
    ProcessOutcome,
    Side,
    hosts_at,
)
from ..results.files import write_whole
from ..results.folder import FAILED, MEASURED, PointFolder, RunFolder
from ..results.locations import now
from ..states.registry import SWITCHED
from ..states.variants import BOOT, VARIANT
from ..tools.interface import Checker, Command, Server
from ..tools.registry import needs_for, tool_named
from ..tools.serving import server_for
from . import soft_roce
from .clocks import Clocks, common_start
from .conditions import conditions_of
from .folder_lock import TakenOver
from .processes import how_it_did_not_start
from .schedule import LOST, REBOOTED
from .slots import Slot
from .verdict import Client, judge, judge_check
from .watch import guards_of, watch_of

# Calls the module `supervisor` on the named host, and returns its reply. It raises Problem if there is none.
Ask = Callable[[str, dict[str, Any]], dict[str, Any]]
T = TypeVar("T")


@dataclass
class Bench:
    """What all the attempts of a batch share."""

    folder: RunFolder
    pair: Pair
    # What the role of each state has read back, by host and state.
    entered: Mapping[str, Mapping[str, ReadBack | None]]
    first_port: int
    # How long a server may take to listen, and how far a client may overrun.
    grace: int
    # How long a host that does not answer is waited for.
    reconnect: float = 0
    clocks: Clocks = field(default_factory=Clocks)

    @property
    def is_preflight(self) -> bool:
        return self.folder.part != self.folder.path

    def endpoint(self, name: str) -> Endpoint:
        """Its host is as the states' roles have left it."""
        entered = {state: found or {} for state, found in self.entered.get(name, {}).items()}
        host = with_facts(self.folder.manifest["hosts"][name], switched_facts(entered))
        host["entered"] = entered
        return Endpoint(name, host)


@dataclass
class Part:
    """One flow's part in an attempt. The server and the check count as the first flow's."""

    flow: Flow
    place: PointFolder
    # What the names of its jobs begin with.
    job: str
    outcomes: Outcomes = field(default_factory=Outcomes)
    clock: Clock | None = None


def _without_output(outcome: ProcessOutcome) -> ProcessOutcome:
    return cast(
        ProcessOutcome, {key: one for key, one in outcome.items() if key not in ("stdout", "stderr", "timeline")}
    )


class Attempt:
    def __init__(
        self, bench: Bench, ask: Ask, slot: Slot, decided: Parameters, reach: Callable[[str], None] = lambda _: None
    ) -> None:
        """`reach` returns once the named initiator can be asked without delay."""
        self.bench, self.ask, self.decided, self.reach = bench, ask, decided, reach
        self.point = bench.folder.points[slot.point]
        self.tool, self.parameters = tool_named(self.point["tool"]), self.point["parameters"] | decided
        self.needs = needs_for(self.tool, self.parameters)
        self.parts = list(self._parts(slot))
        self.first = self.parts[0]
        # The reasons for which the point has failed, of which the first is told, and what has happened to a host.
        self.causes: list[str] = []
        self.upset: str | None = None

    def _parts(self, slot: Slot) -> Iterator[Part]:
        bench, stamp = self.bench, secrets.token_hex(8)
        place, target = bench.folder.point_folder(bench.pair["name"], *slot), bench.endpoint(bench.pair["target"])
        for number, name in enumerate(hosts_at(bench.pair, INITIATOR)[: self.parameters.get(INITIATORS, 1)]):
            flow = Flow(bench.endpoint(name), target, bench.first_port + number * self.needs.ports, stamp)
            yield Part(flow, place.of_member(name), f"{stamp}-{number}") if number else Part(flow, place, stamp)

    def measure(self) -> PointResult:
        """Stores the commands and their output, and returns the result. A point that fails raises no error."""
        started = now()
        self.first.place.set_aside()
        self.causes += self._state_mismatches()
        if not self.causes:
            self._run_processes()
        verdict = self._verdict()
        return verdict | self._evidence(verdict["status"] == MEASURED) | {"started": started, "finished": now()}

    def _state_mismatches(self) -> Iterator[str]:
        for name, kind in SWITCHED.items():
            wanted = self.point["state"].get(name)
            for endpoint in (part.flow.at(end) for part in self.parts for end in kind.ends):
                entered = endpoint.host["entered"]
                if (wanted is not None or name in entered) and (why := kind.mismatch(wanted, entered.get(name, {}))):
                    yield f"On {endpoint.name}: {why}"

    def _run_processes(self) -> None:
        """A tool that cannot give its commands fails the point, before anything has been started."""
        flows = [part.flow for part in self.parts]
        try:
            server = server_for(self.tool, self.parameters, flows) if self.needs.has_server else None
            clients = [self.tool.client(self.parameters, flow) for flow in flows]
        except Problem as problem:
            self.causes.append(str(problem))
            return
        if not server:
            self._run_clients(clients)
        elif self._serve(server):
            self._run_clients(clients)
            self._collect(server)

    def _serve(self, server: Server) -> bool:
        """Returns whether the server listens."""
        request = self._prepare(self.first, "server", server)
        # It must outlast its own start, the client, and the calls between them.
        request["deadline"] += 2 * self.bench.grace
        request |= {"verb": "serve", "protocol": server.protocol, "ports": server.ports, "patience": self.bench.grace}
        self._call(self.first, "server", request)
        if ended := self.first.outcomes.get("server"):
            how = how_it_did_not_start(ended, self.bench.grace)
            self.causes.append(f"On {self.first.flow.target.name}: the server {how}")
        return not self.causes

    def _collect(self, server: Server) -> None:
        has_gone_well = self.first.outcomes.get("client", {}).get("status") == 0
        request = {"verb": "collect", "patience": server.lingers if has_gone_well else 0}
        self._call(
            self.first, "server", request | {"last_words": server.ends_itself, "finished_by": server.finished_by}
        )

    def _run_clients(self, clients: list[Command]) -> None:
        requests = [self._prepare(part, "client", one) for part, one in zip(self.parts, clients, strict=True)]
        # A point that can have several flows states their overlap, also with only one.
        if INITIATORS in self.parameters:
            clocks = list(filter(None, self._for_each_part(self._read_clock)))
            if self.causes:
                return
            start = common_start(clocks)
            for request, clock in zip(requests, clocks, strict=True):
                request["watch"]["start_at"] = start + clock["offset"]
        self._for_each_part(lambda part, request: self._call(part, "client", request), requests)

    def _for_each_part(self, step: Callable[..., T], *arguments: list[Any]) -> list[T]:
        """Takes the step on all flows at once."""
        with ThreadPoolExecutor(len(self.parts)) as pool:
            return list(pool.map(step, self.parts, *arguments))

    def _read_clock(self, part: Part) -> Clock | None:
        host = part.flow.initiator.name
        with self._noting_faults(host):
            # Ansible may take any time for that, so it must not count towards the common start.
            self.reach(host)
            part.clock = self.bench.clocks.of(
                host, lambda: self.ask(host, {"verb": "clock"})["clock"], self.needs.seconds
            )
        return part.clock

    def _endpoint(self, part: Part, side: Side) -> Endpoint:
        return part.flow.at(self.needs.client) if side == "client" else part.flow.target

    def _prepare(self, part: Part, side: Side, command: Command) -> dict[str, Any]:
        """Stores a command, and returns the request that runs it."""
        endpoint = self._endpoint(part, side)
        prefix = endpoint.numa["prefix"]
        for name, text in {**command.files, f"{side}.command": f"{command_line(prefix + command.argv)}\n"}.items():
            part.place.store(name, text)
        # The preflight's points have no numbers.
        has_timeline = self.bench.folder.manifest["settings"]["timeline"] and not self.bench.is_preflight
        sampled_seconds = self.needs.seconds if has_timeline and side != "check" else None
        transport = self.tool.transport(self.parameters, part.flow)
        return {
            "verb": "run",
            "argv": list(map(str, command.argv)),
            "files": command.files,
            "prefix": prefix,
            "deadline": round(self.needs.time_limit) + self.bench.grace,
            "guards": guards_of(endpoint),
            "watch": watch_of(endpoint, self.point["state"], transport, sampled_seconds),
        }

    @contextlib.contextmanager
    def _noting_faults(self, host: str) -> Iterator[None]:
        try:
            yield
        except TakenOver:
            raise
        except Problem as problem:
            self.causes.append(f"On {host}: {problem}")
            if isinstance(problem, Unreachable):
                self.upset = LOST

    def _call(self, part: Part, side: Side, request: dict[str, Any]) -> None:
        """Stores the process's outcome, if it has ended. If the host does not do as it is asked, notes the cause."""
        endpoint, reply, asked = self._endpoint(part, side), {}, time.monotonic()
        with self._noting_faults(endpoint.name):
            reply = self.ask(endpoint.name, request | {"job": f"{part.job}-{side}", "boot_id": boot_id(endpoint.host)})
        if "clock" in reply:
            self.bench.clocks.note(endpoint.name, asked, reply["clock"], reply["held"])
        if reply.get("rebooted"):
            self.causes.append(f"{endpoint.name} has rebooted.")
            self.upset = self.upset or REBOOTED
        if outcome := reply.get("outcome"):
            part.outcomes[side] = outcome
            for stream in ("stdout", "stderr"):
                part.place.store(f"{side}.{stream}", outcome[stream])
            if "timeline" in outcome:
                write_whole(part.place.timeline(side), outcome["timeline"])

    def _verdict(self) -> PointResult:
        try:
            return self._judge()
        except TakenOver:
            raise
        except Problem as problem:
            return {"status": FAILED, "cause": str(problem), "upset": self.upset}

    def _judge(self) -> PointResult:
        """Raises Problem unless the point has numbers."""
        flow, outcomes = self.first.flow, self.first.outcomes
        if self.causes:
            raise Problem(self.causes[0])
        if self.tool.transport(self.parameters, flow) == RDMA and (hang := soft_roce.hang_of(flow, outcomes)):
            self.upset = LOST
            raise hang
        clients = [Client(part.flow, part.outcomes["client"], part.clock) for part in self.parts]
        result = judge(self.tool, self.parameters, clients, outcomes.get("server", {}))
        if self.needs.checked:
            command = cast(Checker, self.tool).check(self.parameters, flow, outcomes["client"])
            self._call(self.first, "check", self._prepare(self.first, "check", command))
            if self.causes:
                raise Problem(self.causes[0])
            judge_check(self.tool, clients[0], outcomes["check"])
        return result

    def _evidence(self, is_measured: bool) -> PointResult:
        """What was observed, whatever the verdict is."""
        flow, flows = self.first.flow, [part.flow for part in self.parts]
        found = cast(PointResult, {side: _without_output(cast(Any, one)) for side, one in self.first.outcomes.items()})
        found["flows"] = [
            {"initiator": one.initiator.name, "target": one.target.name, "service_port": one.service_port}
            for one in flows
        ]
        found["conditions"] = conditions_of(self.point, self.parameters, flow)
        if is_measured and "check" in found:
            found["conditions"]["replica"] = "checked"
        entered = {end: flow.at(end).host["entered"] for end in ENDS}
        if changed := {str(end): facts for end in ENDS if (facts := switched_facts(entered[end]))}:
            found["switched_facts"] = changed
        if self.decided:
            found["decided"] = self.decided
        if self.point["state"].keys() & {VARIANT, BOOT}:
            found["variant"] = {
                end: {key: value for key, value in entered[end].get(VARIANT, {}).items() if key != "guards"}
                for end in ENDS
            }
        if INITIATORS in self.parameters:
            found["members"] = dict(self._members())
        return found

    def _members(self) -> Iterator[tuple[str, Member]]:
        """The first one's client is the point's own."""
        for part in self.parts:
            if part.clock and "client" in part.outcomes and part is not self.first:
                yield (
                    part.flow.initiator.name,
                    {"clock": part.clock, "client": _without_output(part.outcomes["client"])},
                )
            elif part.clock:
                yield part.flow.initiator.name, {"clock": part.clock}
