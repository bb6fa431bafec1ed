"""The checks of a link. They use perftest where both NICs offer RDMA, and otherwise ping and iperf."""

import re
from typing import Any, ClassVar

from ...module_utils.base.problem import Problem, tail
from ...module_utils.base.units import KIB
from ...module_utils.jobs.counters import rise_of
from ...module_utils.network.rdma import why_incompatible
from ..model.host_facts import HostFacts, has_ipv6, required
from ..model.metrics import BACKWARD, FORWARD, LOWER, TOTAL, Meaning, as_rows, common
from ..model.profiles import Profile
from ..model.records import Metric, Parameters, ProcessOutcome
from ..timeline.window import MeasuredTime
from .base import IDLE_SERVER, RDMA, Command, Hosts, Requirements, Server, Tool, side_by_side
from .iperf.iperf import TOOL as IPERF
from .iperf.iperf_output import METRICS
from .perftest.verbs import MARGIN_SECONDS
from .perftest.verbs import TOOL as PERFTEST

FRAME, LATENCY, BOTH = "frame", "latency", "both"
WAYS_OF = {FORWARD: (FORWARD,), BACKWARD: (BACKWARD,), BOTH: (FORWARD, BACKWARD)}
FRAMES, ROUND_TRIPS, STREAMS = 50, 200, 4
# The first sends full-size frames, which may not be fragmented. If none comes back, the second tries small ones.
TWO_PINGS = 'size=$1; shift; ping -Mdo -s "$size" "$@" || ping "$@" || true'
SUMMARY = re.compile(r"(\d+) packets transmitted, (\d+) received")


def _has_rdma(initiator: HostFacts, target: HostFacts) -> bool:
    links = [required(host["link"]) for host in (initiator, target)]
    return all(link.get("device") for link in links) and not why_incompatible(*links)


def _verbs(parameters: Parameters, hosts: Hosts) -> Parameters | None:
    """perftest's parameters, if it is perftest that runs. The data of a read flow backward."""
    check = parameters["check"]
    if check == FRAME or not _has_rdma(hosts.initiator, hosts.target):
        return None
    if check == LATENCY:
        return {"test": "ib_read_lat", "rw": "read", "bs": 8, "threads": 1, "iodepth": 1, "iterations": ROUND_TRIPS}
    verb = "read" if check == BACKWARD else "write"
    # A NIC in software would need far longer than the test to empty deep queues.
    is_soft = any(required(host["link"])["soft"] for host in (hosts.initiator, hosts.target))
    load = {"bs": 16 * KIB, "threads": 1, "iodepth": 4} if is_soft else {"bs": 64 * KIB, "threads": 4, "iodepth": 64}
    both = {"bidirectional": True} if check == BOTH else {}
    return {"test": f"ib_{verb}_bw", "rw": verb, **load, **both, "runtime": parameters["runtime"]}


def _streams(parameters: Parameters, hosts: Hosts) -> list[tuple[str, Parameters, Hosts]]:
    """An iperf for each way, on a port of its own. Its own duplex mode prints rows that differ by version."""
    load = {"protocol": "tcp", "threads": STREAMS, "bs": 128 * KIB, "runtime": parameters.get("runtime")}
    return [
        (way, load, hosts._replace(port=hosts.port + at)) for at, way in enumerate(WAYS_OF.get(parameters["check"], ()))
    ]


def _ping(hosts: Hosts, count: int) -> list[str]:
    own, other = required(hosts.initiator["link"]), required(hosts.target["link"])
    return ["-n", "-q", "-c", str(count), "-i", "0.005", "-W", "2", "-I", own["interface"], other["address"]]


def _frames_lost(hosts: Hosts, client: ProcessOutcome) -> float:
    """In percent. Raises Problem if the link carries none, because the other checks would only hang on it."""
    own, other = required(hosts.initiator["link"]), required(hosts.target["link"])
    counts = [(int(sent), int(received)) for sent, received in SUMMARY.findall(client["stdout"])]
    if own["mtu"] != other["mtu"]:
        raise Problem(f"One end has an MTU of {own['mtu']}, and the other {other['mtu']}.", "Give both the same MTU.")
    if not counts:
        raise Problem(f"ping did not run: {tail(client['stderr'], 3)}")
    if counts[0][1]:
        return 100 * (1 - counts[0][1] / counts[0][0])
    if counts[-1][1]:
        raise Problem(
            f"Small frames cross the link, but frames of {own['mtu']} bytes do not. A switch port's MTU is likely "
            "too small.",
            f"Allow an MTU of {own['mtu']} on every switch between the hosts, or lower roce_mtu.",
        )
    raise Problem("No frame crosses the link.", "Check the cables, the switch's ports and VLANs, and any firewall.")


def _round_trip(client: ProcessOutcome) -> float:
    mean = re.search(r"= [\d.]+/([\d.]+)/.* ms", client["stdout"])
    if not mean:
        raise Problem(f"ping printed no round trip: {tail(client['stdout'], 3)}")
    return 1000 * float(mean[1])


class LinkCheck(Tool):
    name = "link_check"
    meanings: ClassVar[dict[str, Meaning]] = {
        **common("lat_avg", "bw_avg", "iops", "runtime"),
        "loss": METRICS["loss"],
        "link_errors": Meaning("error counts of the NICs", "count", LOWER),
    }
    schema: ClassVar[dict[str, Any]] = {
        "type": "object",
        "additionalProperties": False,
        "required": ["check"],
        "properties": {"check": {"enum": [FRAME, LATENCY, *WAYS_OF]}},
    }
    server_ends_itself = False
    checks_links = True

    def resolve(self, given: Parameters, profile: Profile) -> Parameters:
        runtime = max(round(profile.short_seconds or profile.runtime_seconds), 1)
        return {**given, "runtime": runtime} if given["check"] in WAYS_OF else dict(given)

    def seconds(self, parameters: Parameters) -> float:
        return float(parameters["runtime"] + 2 * MARGIN_SECONDS if "runtime" in parameters else 1)

    def requirements(self, _parameters: Parameters) -> Requirements:
        return Requirements("IP", programs={"iperf": "iperf", "ping": "iputils-ping"}, if_offered=True)

    def transport(self, parameters: Parameters, initiator: HostFacts, target: HostFacts) -> str:
        if parameters["check"] != FRAME and _has_rdma(initiator, target):
            return RDMA
        return "TCP" if parameters["check"] in WAYS_OF else "IP"

    def unsupported_reason(self, parameters: Parameters, initiator: HostFacts, target: HostFacts) -> str | None:
        is_rdma = self.transport(parameters, initiator, target) == RDMA
        return PERFTEST.unsupported_reason(parameters, initiator, target) if is_rdma else None

    def server(self, parameters: Parameters, hosts: Hosts) -> Server:
        if verbs := _verbs(parameters, hosts):
            return PERFTEST.server(verbs, hosts)
        servers = [IPERF.server(load, own) for _, load, own in _streams(parameters, hosts)]
        ports = [port for one in servers for port in one.ports]
        return Server(side_by_side(servers), protocol="tcp", ports=ports) if servers else IDLE_SERVER

    def server_lingers(self, parameters: Parameters, hosts: Hosts) -> float:
        return 20 if _verbs(parameters, hosts) else 0

    def client(self, parameters: Parameters, hosts: Hosts) -> Command:
        if verbs := _verbs(parameters, hosts):
            return PERFTEST.client(verbs, hosts)
        if parameters["check"] == FRAME:
            size = required(hosts.initiator["link"])["mtu"] - (48 if has_ipv6(hosts.target) else 28)
            return Command(["sh", "-c", TWO_PINGS, "sh", str(size), *_ping(hosts, FRAMES)])
        if parameters["check"] == LATENCY:
            return Command(["ping", *_ping(hosts, ROUND_TRIPS)])
        clients = [
            Command([*IPERF.client(load, own).argv, *(["--reverse"] if way == BACKWARD else [])])
            for way, load, own in _streams(parameters, hosts)
        ]
        return Command(side_by_side(clients))

    def _measured(
        self, parameters: Parameters, hosts: Hosts, client: ProcessOutcome, server: ProcessOutcome
    ) -> list[Metric]:
        check = parameters["check"]
        if verbs := _verbs(parameters, hosts):
            way = {LATENCY: TOTAL, BOTH: ""}.get(check, check)
            return [
                {**row, "direction": way or row["direction"]} for row in PERFTEST.metrics(verbs, hosts, client, server)
            ]
        if check == FRAME:
            return as_rows({"loss": _frames_lost(hosts, client)}, self.meanings, TOTAL)
        if check == LATENCY:
            return as_rows({"lat_avg": _round_trip(client)}, self.meanings, TOTAL)
        streams = _streams(parameters, hosts)
        return [
            {**row, "direction": way} for way, load, own in streams for row in IPERF.metrics(load, own, client, server)
        ]

    def metrics(
        self, parameters: Parameters, hosts: Hosts, client: ProcessOutcome, server: ProcessOutcome
    ) -> list[Metric]:
        rows = [row for row in self._measured(parameters, hosts, client, server) if row["metric"] in self.meanings]
        if all("errors" in one.get("counted", []) for one in (client, server)):
            errors = sum(rise_of("errors", one["counters"]) for one in (client, server))
            rows += as_rows({"link_errors": errors}, self.meanings, TOTAL)
        return rows

    def measured_time(self, parameters: Parameters, metrics: list[Metric]) -> MeasuredTime:
        if "runtime" not in parameters:
            return MeasuredTime(even=False)
        # Only iperf reports its time. perftest leaves a margin out at each end.
        by_iperf = super().measured_time(parameters, metrics)
        return by_iperf if by_iperf.seconds else MeasuredTime(parameters["runtime"], MARGIN_SECONDS, goes_on=True)


TOOL = LinkCheck()
