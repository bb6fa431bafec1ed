"""iperf 2 over TCP or UDP, from the initiator to the target."""

import re
from typing import Any, ClassVar, NamedTuple

from ...module_utils.problem import Problem, tail
from ...module_utils.units import parse_size
from ..metrics import as_rows
from ..profiles import Profile
from ..tool import (
    COUNT,
    SHORTEST_SHARE_OF_RUNTIME,
    SIZE,
    Command,
    Ends,
    Layout,
    Metric,
    Needs,
    Outcome,
    Parameters,
    Server,
    Tool,
)

# The time, both ends' addresses and ports, the stream, the interval, bytes, and bits per second. For UDP there may
# follow jitter, lost, total, their ratio, and reordered. A sum's stream is -1, and not every version prints one.
ROW = re.compile(
    r"^[^,\n]+,[^,\n]+,(?P<first>\d+),[^,\n]+,(?P<second>\d+),\d+,0\.0+-(?P<seconds>\d+\.\d+),"
    r"(?P<size>\d+),(?P<rate>\d+)"
    r"(?:,[\d.]+,-?\d+,(?P<total>-?\d+),[^,\n]+,\d+)?\n",
    re.MULTILINE,
)
LARGEST_DATAGRAM = 65507
# As in Lenovo's paper. It is also the most that Linux grants unless it is told otherwise.
UDP_BUFFER = 416 * 1024


class Stream(NamedTuple):
    size: int
    rate: int


def _adds_up(row: re.Match[str]) -> bool:
    """A row that was cut in its rate does not. The interval is printed to a tenth of a second."""
    return int(row["rate"]) > 0 and abs(8 * int(row["size"]) / int(row["rate"]) - float(row["seconds"])) < 0.11


def _streams(output: str, port: int, received: bool) -> dict[int, Stream]:
    """By the client's port, which versions put on either side. Only a receiver's rows count datagrams."""
    found: dict[int, Stream] = {}
    for row in ROW.finditer(output):
        ports = {int(row["first"]), int(row["second"])}
        if port in ports and (int(row["total"] or 0) > 0) == received and _adds_up(row):
            stream, client = Stream(int(row["size"]), int(row["rate"])), max(ports, key=lambda one: one != port)
            # A late datagram makes a server report its stream again, as a tiny one.
            found[client] = max(stream, found.get(client, stream))
    return found


def _sent(output: str, port: int, parameters: Parameters) -> dict[int, Stream]:
    streams = _streams(output, port, received=False)
    if len(streams) != parameters["threads"] or not all(one.size and one.rate for one in streams.values()):
        raise Problem(f"iperf did not report {parameters['threads']} streams: {tail(output, 3)}")
    return streams


def _share_received(output: str, port: int, sent: dict[int, Stream], runtime: float) -> float:
    """By bytes: while a server takes its streams on, it counts one's datagrams for another, and so as lost."""
    received = _streams(output, port, received=True)
    received = {client: one for client, one in received.items() if 8 * one.size > one.rate * runtime / 2}
    if not sent.keys() <= received.keys():
        raise Problem(f"iperf's server did not report {len(sent)} streams: {tail(output, 3)}")
    # Some versions count the closing datagrams only at the receiver.
    return min(sum(received[one].size for one in sent) / sum(one.size for one in sent.values()), 1)


def _common(parameters: Parameters, ends: Ends) -> list[str]:
    """A UDP server counts no more of a datagram than its own length."""
    argv = ["--port", str(ends.port), "--len", str(parameters.get("datagram", parameters["bs"])), "--reportstyle", "C"]
    return argv + ["--udp", "--window", str(UDP_BUFFER)] * ("datagram" in parameters)


class Iperf(Tool):
    schema: ClassVar[dict[str, Any]] = {
        "type": "object",
        "additionalProperties": False,
        "properties": {"protocol": {"enum": ["tcp", "udp"]}, "bs": SIZE, "threads": COUNT, "rate_mbps": COUNT},
    }
    server_ends_itself = False

    def resolve(self, given: Parameters, profile: Profile) -> Parameters:
        size, runtime = parse_size(given.get("bs", "128KiB"), "bs"), profile.short_seconds or profile.runtime_seconds
        parameters = {"protocol": "tcp", "threads": 1, **given, "bs": size, "runtime": runtime}
        if parameters["protocol"] == "tcp":
            return parameters
        return {"rate_mbps": 1000, **parameters, "datagram": min(size, LARGEST_DATAGRAM)}

    def seconds(self, parameters: Parameters) -> float:
        return float(parameters["runtime"])

    def layout(self, parameters: Parameters) -> Layout:
        return Layout(parameters["protocol"].upper(), builds=(), programs={"iperf": "iperf"}, ddio="unchanged")

    def needs(self, parameters: Parameters) -> Needs:
        return Needs(dram_bytes=parameters["bs"] * parameters["threads"])

    def flush(self, _parameters: Parameters, _ends: Ends) -> str:
        return "none"

    def server_lingers(self, parameters: Parameters) -> float:
        """It answers a stream's last datagram before it prints its row."""
        return 1 if parameters["protocol"] == "udp" else 0

    def server(self, parameters: Parameters, ends: Ends) -> Server:
        argv = ["iperf", "--server", "--bind", ends.target["link"]["address"], *_common(parameters, ends)]
        return Server(argv, protocol=parameters["protocol"], ports=[ends.port])

    def client(self, parameters: Parameters, ends: Ends) -> Command:
        argv = ["iperf", "--client", ends.target["link"]["address"], *_common(parameters, ends)]
        argv += ["--parallel", str(parameters["threads"]), "--time", f"{parameters['runtime']:g}"]
        # Its own M is 2 to the 20th in some versions.
        cap = ["--bandwidth", str(parameters["rate_mbps"] * 10**6)] if "rate_mbps" in parameters else []
        return Command([*argv, *cap])

    def metrics(self, parameters: Parameters, ends: Ends, client: Outcome, server: Outcome) -> list[Metric]:
        """It exits with 0 when it cannot connect, and when its server dies."""
        if not server["stopped"]:
            raise Problem(f"iperf's server ended during the point, with {server['status']}.")
        if "failed" in client["stderr"]:
            raise Problem(f"iperf reported an error: {tail(client['stderr'], 3)}")
        sent = _sent(client["stdout"], ends.port, parameters)
        shortest = min(8 * one.size / one.rate for one in sent.values())
        if shortest < SHORTEST_SHARE_OF_RUNTIME * parameters["runtime"]:
            raise Problem(f"iperf ran for {shortest:.3g} s of {parameters['runtime']} s.")
        values = {"bw_avg": sum(one.rate for one in sent.values()) / 1e9, "runtime": round(shortest, 3)}
        if parameters["protocol"] == "udp":
            share, offered = _share_received(server["stdout"], ends.port, sent, shortest), values["bw_avg"]
            values |= {"bw_avg": share * offered, "bw_offered": offered, "loss": 100 * (1 - share)}
        return as_rows(values, direction="write")


TOOL = Iperf()
