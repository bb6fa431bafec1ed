"""Judges the flows of a point: their output gives either metrics or the cause of a failure."""

from math import inf
from typing import NamedTuple, cast

from ...module_utils.base.problem import Problem
from ..model.flows import Flow, ports_of
from ..model.host_facts import required
from ..model.labels import LOCAL, RDMA
from ..model.rails import ALL
from ..model.records import INITIATORS, Clock, Outcomes, Parameters, PointResult, ProcessOutcome
from ..results.folder import MEASURED
from ..states.registry import fixtures_in
from ..timeline.summary import Load, read_timelines
from ..tools.interface import Checker, Readout, Tool
from ..tools.registry import needs_for
from .processes import has_failed, how_it_failed, output_tail, require_sound_ends, require_whole_output, signal_report
from .rail_use import require_own_rail
from .sums import Share, sum_up, sum_up_rails


class Client(NamedTuple):
    """The client of one flow, after it has ended."""

    flow: Flow
    outcome: ProcessOutcome
    # Its host's clock, if the point has the parameter `initiators`.
    clock: Clock | None = None
    # If its rail has a server of its own.
    server: ProcessOutcome | None = None


def _read(tool: Tool, parameters: Parameters, client: Client, server: ProcessOutcome) -> Readout:
    host, target = client.flow.at(needs_for(tool, parameters).client).name, client.flow.target.name
    require_sound_ends(client.outcome, host, server, target)
    try:
        readout = tool.read(parameters, client.flow, client.outcome, server)
    except Problem as problem:
        if signal_report(server):
            cause = f"On {target}: the server {signal_report(server)}\n{problem.cause}"
            raise Problem(cause, problem.remedy) from problem
        if INITIATORS in parameters:
            raise Problem(f"On {host}: {problem.cause}", problem.remedy) from problem
        if tool.rail_in(parameters) == ALL:
            raise Problem(f"On rail {client.flow.target.port_index + 1}: {problem.cause}", problem.remedy) from problem
        raise
    # A client that only sends does not notice that its server has gone.
    if has_failed(server) and server.get("seconds", inf) < (readout.time.seconds or 0):
        raise Problem(f"On {target}, during the point: the server {how_it_failed(server)}")
    if tool.takes_rails:
        is_rdma = tool.transport(parameters, client.flow) == RDMA
        require_own_rail(client.flow, parameters, readout, (client.outcome, server), is_rdma)
    return readout


def _result(tool: Tool, parameters: Parameters, client: Client, server: ProcessOutcome, read: Readout) -> PointResult:
    """Adds what the time lines show to the tool's own metrics."""
    result = PointResult(status=MEASURED, metrics=read.metrics, ending=read.ending, histograms=read.histograms)
    if read.steps:
        result["steps"] = read.steps
    if has_failed(server):
        result["server_failure"] = how_it_failed(server)
    if "timeline" in client.outcome:
        needs, target = needs_for(tool, parameters), client.flow.target
        is_soft = tool.transport(parameters, client.flow) == RDMA and ports_of(target.host) and target.port["soft"]
        load = Load(needs.client, read.time, needs.transport == LOCAL, bool(fixtures_in(needs.state) or is_soft))
        directions = list(dict.fromkeys(row["direction"] for row in read.metrics if "part" not in row))
        outcomes = Outcomes(client=client.outcome, server=server) if server else Outcomes(client=client.outcome)
        sampled, result["timeline"] = read_timelines(outcomes, load, directions)
        result["metrics"] = [*read.metrics, *sampled]
    return result


def judge(tool: Tool, parameters: Parameters, clients: list[Client], server: ProcessOutcome) -> PointResult:
    """Raises Problem unless every flow has numbers. `server` is empty if the point has none."""
    shares = []
    for client in clients:
        read = _read(tool, parameters, client, client.server or server)
        result = _result(tool, parameters, client, client.server or server, read)
        # The rails of a host share its clock.
        clock = required(client.clock) if INITIATORS in parameters else Clock(offset=0, uncertainty=0)
        shares.append(Share(client.flow.initiator.name, client.outcome, clock, read.time, result))
    if INITIATORS in parameters:
        return sum_up(shares, server)
    return sum_up_rails(shares) if tool.rail_in(parameters) == ALL else shares[0].result


def judge_check(tool: Tool, client: Client, check: ProcessOutcome) -> None:
    """Raises Problem unless the check has found on the target what the client wrote."""
    target = client.flow.target.name
    require_whole_output(check, "check", target)
    try:
        if check["status"] != 0:
            raise Problem(f"The check {signal_report(check)}" if signal_report(check) else output_tail(check))
        cast(Checker, tool).judge_check(client.outcome, check)
    except Problem as problem:
        raise Problem(f"What was written is not found on {target}. {problem}") from problem


def judge_stored(tool: Tool, parameters: Parameters, clients: list[Client], first: Outcomes) -> PointResult:
    """Gives the verdict that an attempt would give today. `first` has the server and the check, if there were any."""
    needs = needs_for(tool, parameters)
    if needs.has_server and "server" not in first:
        raise Problem("The server's outcome was never collected.")
    result = judge(tool, parameters, clients, first.get("server", {}))
    if "check" in first:
        judge_check(tool, clients[0], first["check"])
    elif needs.checked:
        raise Problem("What was written was never looked for on the target.")
    return result
