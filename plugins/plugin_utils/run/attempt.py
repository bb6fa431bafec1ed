"""One try at one point: it starts the servers, runs a client for each flow, collects the servers, and judges them."""

import contextlib
import secrets
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from typing import Any, cast

from ...module_utils.base.host import command_line
from ...module_utils.base.problem import Problem, Unreachable
from ..hosts.record import switched_facts, with_facts
from ..model.flows import Endpoint, Flow, ports_of
from ..model.host_facts import ReadBack, boot_id
from ..model.labels import RDMA
from ..model.rails import ALL, indexes_of, rail_of
from ..model.records import (
    ENDS,
    INITIATOR,
    INITIATORS,
    Clock,
    FlowRecord,
    Member,
    Outcomes,
    Pair,
    Parameters,
    PointResult,
    ProcessOutcome,
    Side,
    hosts_at,
)
from ..plan.requirements import tool_obstacle
from ..results.files import write_whole
from ..results.folder import FAILED, MEASURED, PointFolder, RunFolder
from ..results.locations import now
from ..states.registry import switched_in
from ..states.variants import BOOT, VARIANT
from ..tools.interface import Checker, Command, Server
from ..tools.registry import needs_for, tool_named
from ..tools.serving import server_for
from . import soft_roce
from .bundles import Ask, bundled
from .clocks import Clocks, common_start
from .conditions import conditions_of, state_mismatches
from .folder_lock import TakenOver
from .processes import how_it_did_not_start
from .schedule import LOST, REBOOTED
from .slots import Slot
from .verdict import Client, judge, judge_check
from .watch import guards_of, watch_of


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

    def endpoint(self, name: str, port_index: int = 0) -> Endpoint:
        """Its host is as the states' roles have left it."""
        entered = {state: found or {} for state, found in self.entered.get(name, {}).items()}
        host = with_facts(self.folder.manifest["hosts"][name], switched_facts(entered))
        host["entered"] = entered
        return Endpoint(name, host, port_index)


@dataclass
class Part:
    """One flow's part in an attempt. Each rail has a server, which counts as that of its first flow."""

    flow: Flow
    place: PointFolder
    # What the names of its jobs begin with.
    job: str
    outcomes: Outcomes = field(default_factory=Outcomes)
    clock: Clock | None = None

    def processes(self) -> Outcomes:
        return cast(Outcomes, {side: _without_output(cast(Any, one)) for side, one in self.outcomes.items()})


def _record_of(flow: Flow, names_rail: bool) -> FlowRecord:
    record = FlowRecord(initiator=flow.initiator.name, target=flow.target.name, service_port=flow.service_port)
    if names_rail:
        record["rail"] = flow.target.port_index + 1
    return record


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
        self.first, self.has_all_rails = self.parts[0], rail_of(self.point) == ALL
        self.serving = self.parts if self.has_all_rails else [self.first]
        self.has_remade_ports = any(kind.remakes for kind in switched_in([self.point]))
        # The reasons for which the point has failed, of which the first is told, and what has happened to a host.
        self.causes: list[str] = []
        self.upset: str | None = None

    def _parts(self, slot: Slot) -> Iterator[Part]:
        bench, stamp = self.bench, secrets.token_hex(8)
        place, hosts = bench.folder.point_folder(bench.pair["name"], *slot), bench.folder.manifest["hosts"]
        initiators = hosts_at(bench.pair, INITIATOR)[: self.parameters.get(INITIATORS, 1)]
        indexes = indexes_of(self.point, (hosts[bench.pair[end]] for end in ENDS))
        targets = {index: bench.endpoint(bench.pair["target"], index) for index in indexes}
        for number, (index, name) in enumerate(product(indexes, initiators)):
            # A server may listen on all addresses, so rails that run at once need port numbers of their own too.
            port = bench.first_port + (index * len(initiators) + initiators.index(name)) * self.needs.ports
            flow = Flow(bench.endpoint(name, index), targets[index], port, stamp)
            own = place.of_member(name) if initiators[1:] else place.of_rail(index + 1)
            yield Part(flow, own, f"{stamp}-{number}") if number else Part(flow, place, stamp)

    def measure(self) -> PointResult:
        """Stores the commands and their output, and returns the result. A point that fails raises no error."""
        started = now()
        self.first.place.set_aside()
        self.causes += (text for part in self.parts for text in state_mismatches(self.point, part.flow))
        if self.has_remade_ports and (obstacle := tool_obstacle(self.point, self.first.flow)):
            self.causes.append(f"The link is not what its switch was to make it. {obstacle}")
        if not self.causes:
            self._run_processes()
        verdict = self._verdict()
        return verdict | self._evidence(verdict["status"] == MEASURED) | {"started": started, "finished": now()}

    def _run_processes(self) -> None:
        """A tool that cannot give its commands fails the point, before anything has been started."""
        flows = [part.flow for part in self.parts]
        try:
            by_rail = [[flow] for flow in flows] if self.has_all_rails else [flows]
            servers = [server_for(self.tool, self.parameters, own) for own in by_rail if self.needs.has_server]
            clients = [self.tool.client(self.parameters, flow) for flow in flows]
        except Problem as problem:
            self.causes.append(str(problem))
            return
        served = list(zip(self.serving, servers, strict=False))
        self._at_once([partial(self._serve, *one) for one in served])
        listening = [(part, server) for part, server in served if "server" not in part.outcomes]
        if not self.causes:
            self._run_clients(clients)
        elif len(listening) == len(served):
            # The host has not done as it was asked, so there is nothing to collect.
            return
        self._at_once([partial(self._collect, *one) for one in listening])

    def _serve(self, part: Part, server: Server, ask: Ask) -> None:
        request = self._prepare(part, "server", server)
        # It must outlast its own start, the client, and the calls between them.
        request["deadline"] += 2 * self.bench.grace
        request |= {"verb": "serve", "protocol": server.protocol, "ports": server.ports, "patience": self.bench.grace}
        self._call(part, "server", request, ask)
        if ended := part.outcomes.get("server"):
            self.causes.append(
                f"On {part.flow.target.name}: the server {how_it_did_not_start(ended, self.bench.grace)}"
            )

    def _collect(self, part: Part, server: Server, ask: Ask) -> None:
        has_gone_well = part.outcomes.get("client", {}).get("status") == 0
        request = {"verb": "collect", "patience": server.lingers if has_gone_well else 0}
        self._call(part, "server", request | {"last_words": server.ends_itself, "finished_by": server.finished_by}, ask)

    def _run_clients(self, clients: list[Command]) -> None:
        requests = [self._prepare(part, "client", one) for part, one in zip(self.parts, clients, strict=True)]
        # A point that can have several flows states their overlap, also with only one.
        if INITIATORS in self.parameters:
            self._at_once([partial(self._read_clock, part) for part in self.parts])
            clocks = [part.clock for part in self.parts if part.clock]
            if self.causes:
                return
            start = common_start(clocks)
            for request, clock in zip(requests, clocks, strict=True):
                request["watch"]["start_at"] = start + clock["offset"]
        self._at_once(
            [partial(self._call, part, "client", one) for part, one in zip(self.parts, requests, strict=True)]
        )

    def _at_once(self, steps: list[Callable[[Ask], None]]) -> None:
        """Each initiator has a courier of its own, and the rails of a host share one."""
        if steps and self.has_all_rails:
            bundled(self.ask, steps)
        elif steps:
            with ThreadPoolExecutor(len(steps)) as pool:
                list(pool.map(lambda step: step(self.ask), steps))

    def _read_clock(self, part: Part, ask: Ask) -> None:
        host = part.flow.initiator.name
        with self._noting_faults(host):
            # Ansible may take any time for that, so it must not count towards the common start.
            self.reach(host)
            part.clock = self.bench.clocks.of(host, lambda: ask(host, {"verb": "clock"})["clock"], self.needs.seconds)

    def _endpoint(self, part: Part, side: Side) -> Endpoint:
        return part.flow.at(self.needs.client) if side == "client" else part.flow.target

    def _prepare(self, part: Part, side: Side, command: Command) -> dict[str, Any]:
        """Stores a command, and returns the request that runs it."""
        endpoint = self._endpoint(part, side)
        vrf = endpoint.port.get("vrf") if ports_of(endpoint.host) else None
        prefix = [*(["ip", "vrf", "exec", vrf] if vrf else []), *endpoint.numa["prefix"]]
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
            **({"brought": command.brought} if command.brought else {}),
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

    def _call(self, part: Part, side: Side, request: dict[str, Any], ask: Ask) -> None:
        """Stores the process's outcome, if it has ended. If the host does not do as it is asked, notes the cause."""
        endpoint, reply, asked = self._endpoint(part, side), {}, time.monotonic()
        with self._noting_faults(endpoint.name):
            reply = ask(endpoint.name, request | {"job": f"{part.job}-{side}", "boot_id": boot_id(endpoint.host)})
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
        clients = [
            Client(one.flow, one.outcomes["client"], one.clock, one.outcomes.get("server")) for one in self.parts
        ]
        result = judge(self.tool, self.parameters, clients, outcomes.get("server", {}))
        if self.needs.checked:
            command = cast(Checker, self.tool).check(self.parameters, flow, outcomes["client"])
            self._call(self.first, "check", self._prepare(self.first, "check", command), self.ask)
            if self.causes:
                raise Problem(self.causes[0])
            judge_check(self.tool, clients[0], outcomes["check"])
        return result

    def _evidence(self, is_measured: bool) -> PointResult:
        """What was observed, whatever the verdict is."""
        flow, found = self.first.flow, cast(PointResult, self.first.processes())
        found["flows"] = [_record_of(part.flow, bool(rail_of(self.point))) for part in self.parts]
        if self.has_all_rails:
            found["rails"] = [part.processes() for part in self.parts[1:]]
        found["conditions"] = conditions_of(self.point, self.parameters, flow)
        if is_measured and "check" in found:
            found["conditions"]["replica"] = "checked"
        entered = {end: flow.at(end).host["entered"] for end in ENDS}
        if self.has_remade_ports:
            # The manifest has only the last of them.
            found["switched_facts"] = {
                end: {**switched_facts(entered[end]), "link": {**flow.at(end).port, "guards": []}} for end in ENDS
            }
        elif changed := {str(end): facts for end in ENDS if (facts := switched_facts(entered[end]))}:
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
