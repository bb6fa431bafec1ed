"""iperf 2 over TCP or UDP, from the initiator to the target."""

from dataclasses import replace

from ....module_utils.base.problem import Problem, tail
from ....module_utils.base.units import parse_size
from ...model.flows import Flow
from ...model.host_facts import package_version
from ...model.profiles import Profile
from ...model.records import ENDS, Parameters, ProcessOutcome
from ...timeline.window import SHORTEST_SHARE_OF_RUNTIME, reported_time, require_whole_time
from ..interface import A_RAIL, COUNT, SIZE, Command, Memory, Needs, Readout, Server, Tool, schema_of
from .iperf_output import METRICS, Connections, last_row_at, streams_of

LARGEST_DATAGRAM = 65507
# As in Lenovo's paper. It is also the most that Linux grants unless it is told otherwise.
UDP_BUFFER = 416 * 1024
# What a client may take beyond its measurement. UDP waits for the server's reports.
START_AND_END_SECONDS = {"tcp": 3.5, "udp": 8}
# The oldest version that is known to listen on a range of ports.
WITH_PORT_RANGES = (2, 1, 5)


def _sent(output: str, ports: range, parameters: Parameters) -> Connections:
    streams = streams_of(output, ports, received=False)
    if len(streams) != parameters["threads"] or not all(one.size and one.rate for one in streams.values()):
        raise Problem(f"iperf did not report {parameters['threads']} streams: {tail(output, 3)}")
    return streams


def _share_received(output: str, ports: range, sent: Connections, runtime: float) -> float:
    """Counts bytes, not losses: while a server takes its streams on, it may count a datagram for the wrong one."""
    received = streams_of(output, ports, received=True)
    received = {client: one for client, one in received.items() if 8 * one.size > one.rate * runtime / 2}
    if not sent.keys() <= received.keys():
        raise Problem(f"iperf's server did not report {len(sent)} streams: {tail(output, 3)}")
    # Some versions count the closing datagrams only at the receiver.
    return min(sum(received[one].size for one in sent) / sum(one.size for one in sent.values()), 1)


def _require_true_time(parameters: Parameters, reported: float, client: ProcessOutcome) -> None:
    """iperf times itself by the wall clock, which can be set. The process's lifetime is by a clock that cannot."""
    lived = client.get("seconds", reported)
    slack = 0.1 * reported + START_AND_END_SECONDS[parameters["protocol"]]
    if not SHORTEST_SHARE_OF_RUNTIME * reported <= lived <= reported + slack:
        raise Problem(
            f"iperf says that it ran for {reported:.3g} s, but its process lived for {lived:.3g} s.",
            "Keep the initiator's clock from being set during a run, and other load off its CPUs.",
        )


def _server_ports(parameters: Parameters, flow: Flow) -> range:
    """Each UDP stream gets a port of its own, where iperf can do that.

    On one port the server takes streams on one at a time, and meanwhile refuses or drops the others' datagrams.
    """
    versions = (package_version(flow.at(end).host, "iperf") for end in ENDS)
    apart = "datagram" in parameters and min(versions) >= WITH_PORT_RANGES
    return range(flow.service_port, flow.service_port + (parameters["threads"] if apart else 1))


def _common(parameters: Parameters, flow: Flow) -> list[str]:
    """A UDP server counts no more of a datagram than its own length."""
    argv = ["--len", str(parameters.get("datagram", parameters["bs"])), "--reportstyle", "C"]
    if flow.target.has_ipv6:
        argv.append("--ipv6_domain")
    return [*argv, "--udp", "--window", str(UDP_BUFFER)] if "datagram" in parameters else argv


class Iperf(Tool):
    name = "iperf"
    meanings = METRICS
    columns = ("bs", "threads")
    schema = schema_of(
        protocol={"enum": ["tcp", "udp"]}, bs=SIZE, threads=COUNT, rate_mbps=COUNT, initiators=COUNT, rail=A_RAIL
    )

    def resolve(self, given: Parameters, profile: Profile) -> Parameters:
        size = parse_size(given.get("bs", "128KiB"), "bs")
        parameters = {"protocol": "tcp", "threads": 1, **given, "bs": size, "runtime": profile.seconds}
        if parameters["protocol"] == "tcp":
            return parameters
        return {"rate_mbps": 1000, **parameters, "datagram": min(size, LARGEST_DATAGRAM)}

    def needs(self, parameters: Parameters) -> Needs:
        return Needs(
            seconds=parameters["runtime"],
            transport=parameters["protocol"].upper(),
            binds_to_rail=True,
            working_ends=ENDS,
            ports=parameters["threads"],
            target_memory=Memory(dram_bytes=parameters["bs"] * parameters["threads"]),
            programs={"iperf": "iperf"},
        )

    def server(self, parameters: Parameters, flow: Flow) -> Server:
        ports, protocol = _server_ports(parameters, flow), parameters["protocol"]
        listed = f"{ports[0]}-{ports[-1]}" if len(ports) > 1 else str(ports[0])
        argv = ["iperf", "--server", "--bind", flow.target.port["address"], "--port", listed]
        server = Server([*argv, *_common(parameters, flow)], protocol=protocol, ports=list(ports))
        if protocol == "tcp":
            return server
        # It answers a stream's last datagram before it prints its row. Streams that share a port give stray rows too.
        rows = [last_row_at(port, parameters["runtime"]) for port in ports if len(ports) == parameters["threads"]]
        return replace(server, lingers=1, finished_by=rows)

    def client(self, parameters: Parameters, flow: Flow) -> Command:
        argv = ["iperf", "--client", flow.target.port["address"], "--port", str(flow.service_port)]
        argv += _common(parameters, flow)
        if "routed_by" in flow.initiator.port:
            argv += ["--bind", flow.initiator.port["address"]]
        if len(_server_ports(parameters, flow)) > 1:
            argv.append("--incr-dstport")
        argv += ["--parallel", str(parameters["threads"]), "--time", f"{parameters['runtime']:g}"]
        # Its own M is 2 to the 20th in some versions.
        cap = ["--bandwidth", str(parameters["rate_mbps"] * 10**6)] if "rate_mbps" in parameters else []
        return Command([*argv, *cap])

    def read(self, parameters: Parameters, flow: Flow, client: ProcessOutcome, server: ProcessOutcome) -> Readout:
        """It exits with 0 when it cannot connect, and when its server dies."""
        if not server["stopped"]:
            raise Problem(f"iperf's server ended during the point, with {server['status']}.")
        if "failed" in client["stderr"]:
            raise Problem(f"iperf reported an error: {tail(client['stderr'], 3)}")
        ports = _server_ports(parameters, flow)
        sent = _sent(client["stdout"], ports, parameters)
        shortest = min(one.seconds for one in sent.values())
        require_whole_time("iperf", round(shortest, 3), parameters["runtime"])
        _require_true_time(parameters, max(one.seconds for one in sent.values()), client)
        values = {"bw_avg": sum(one.rate for one in sent.values()) / 1e9, "runtime": round(shortest, 3)}
        if parameters["protocol"] == "udp":
            share, offered = _share_received(server["stdout"], ports, sent, shortest), values["bw_avg"]
            values |= {"bw_avg": share * offered, "bw_offered": offered, "loss": 100 * (1 - share)}
        rows = self.rows(values, "write")
        return Readout(rows, reported_time(rows))


TOOL = Iperf()
