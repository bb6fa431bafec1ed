"""The checks of a link. They use perftest where both NICs offer RDMA, and otherwise ping and iperf."""

import re
from dataclasses import replace

from ...module_utils.base.problem import Problem, tail
from ...module_utils.base.units import KIB
from ...module_utils.jobs.counters import rise_of
from ...module_utils.network.rdma import why_incompatible
from ...module_utils.network.routes import ping_source
from ..model.flows import Flow
from ..model.labels import RDMA
from ..model.metrics import BACKWARD, FORWARD, LOWER, TOTAL, Meaning, common
from ..model.profiles import Profile
from ..model.rails import ALL
from ..model.records import RAIL, Metric, Parameters, ProcessOutcome
from ..timeline.window import MeasuredTime, reported_time
from .interface import A_RAIL, Command, Needs, Readout, Server, Tool, schema_of
from .iperf.iperf import TOOL as IPERF
from .iperf.iperf_output import METRICS
from .perftest.verbs import MARGIN_SECONDS
from .perftest.verbs import TOOL as PERFTEST
from .serving import EXIT_SECONDS, joined, side_by_side

FRAME, LATENCY, BOTH = "frame", "latency", "both"
WAYS_OF = {FORWARD: (FORWARD,), BACKWARD: (BACKWARD,), BOTH: (FORWARD, BACKWARD)}
FRAMES, ROUND_TRIPS, STREAMS = 50, 200, 4
# The first sends full-size frames, which may not be fragmented. If none comes back, the second tries small ones.
TWO_PINGS = 'size=$1; shift; ping -Mdo -s "$size" "$@" || ping "$@" || true'
SUMMARY = re.compile(r"(\d+) packets transmitted, (\d+) received")


def _verbs(parameters: Parameters, flow: Flow) -> Parameters | None:
    """perftest's parameters, if it is perftest that runs. The data of a read flow backward."""
    check, ports = parameters["check"], (flow.initiator.port, flow.target.port)
    if not all(port.get("device") for port in ports) or why_incompatible(*ports):
        return None
    reads = {"test": "ib_read_lat", "rw": "read", "threads": 1, "iodepth": 1}
    if check == FRAME:
        can_ping = all(port["address"] for port in ports)
        return None if can_ping else {**reads, "bs": ports[0]["active_mtu"], "iterations": FRAMES}
    if check == LATENCY:
        return {**reads, "bs": 8, "iterations": ROUND_TRIPS}
    verb = "read" if check == BACKWARD else "write"
    # A NIC in software would need far longer than the test to empty deep queues.
    is_soft = any(port["soft"] for port in ports)
    load = {"bs": 16 * KIB, "threads": 1, "iodepth": 4} if is_soft else {"bs": 64 * KIB, "threads": 4, "iodepth": 64}
    both = {"bidirectional": True} if check == BOTH else {}
    return {"test": f"ib_{verb}_bw", "rw": verb, **load, **both, "runtime": parameters["runtime"]}


def _streams(parameters: Parameters, flow: Flow) -> list[tuple[str, Parameters, Flow]]:
    """An iperf for each way, on a port of its own. Its own duplex mode prints rows that differ by version."""
    load = {"protocol": "tcp", "threads": STREAMS, "bs": 128 * KIB, "runtime": parameters.get("runtime")}
    ways = WAYS_OF.get(parameters["check"], ())
    return [(way, load, flow._replace(service_port=port)) for port, way in enumerate(ways, flow.service_port)]


def _ping(flow: Flow, count: int) -> list[str]:
    own, other = flow.initiator.port, flow.target.port
    return ["-n", "-q", "-c", str(count), "-i", "0.005", "-W", "2", "-I", ping_source(own), other["address"]]


def _frames_lost(flow: Flow, client: ProcessOutcome) -> float:
    """In percent. Raises Problem if the link carries none, because the other checks would only hang on it."""
    own, other = flow.initiator.port, flow.target.port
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
    covers_all_rails = True
    meanings = common("lat_avg", "bw_avg", "iops", "runtime") | {
        "loss": METRICS["loss"],
        "link_errors": Meaning("error counts of the NICs", "count", LOWER),
    }
    schema = schema_of("check", check={"enum": [FRAME, LATENCY, *WAYS_OF]}, rail=A_RAIL)

    def is_of_use(self, given: Parameters) -> bool:
        """Only bandwidths can show what the rails share."""
        return given.get(RAIL) != ALL or given.get("check") not in (FRAME, LATENCY)

    def resolve(self, given: Parameters, profile: Profile) -> Parameters:
        return {**given, "runtime": max(round(profile.seconds), 1)} if given["check"] in WAYS_OF else dict(given)

    def needs(self, parameters: Parameters) -> Needs:
        return Needs(
            seconds=parameters["runtime"] + 2 * MARGIN_SECONDS if "runtime" in parameters else 1,
            transport="IP",
            programs={"iperf": "iperf", "ping": "iputils-ping"},
            binds_to_rail=True,
            ports=len(WAYS_OF[BOTH]),
            if_offered=True,
            checks_links=True,
        )

    def transport(self, parameters: Parameters, flow: Flow) -> str:
        if _verbs(parameters, flow):
            return RDMA
        return "TCP" if parameters["check"] in WAYS_OF else "IP"

    def obstacle(self, parameters: Parameters, flow: Flow) -> str | None:
        verbs = _verbs(parameters, flow)
        if not verbs and not (flow.initiator.port["address"] and flow.target.port["address"]):
            return "One end has no address, and the other no InfiniBand. Check the order of their testbed_rails."
        return PERFTEST.obstacle(verbs, flow) if verbs else None

    def server(self, parameters: Parameters, flow: Flow) -> Server:
        if verbs := _verbs(parameters, flow):
            return replace(PERFTEST.server(verbs, flow), ends_itself=False, lingers=EXIT_SECONDS)
        servers = [IPERF.server(load, own) for _, load, own in _streams(parameters, flow)]
        return joined(servers) if servers else super().server(parameters, flow)

    def client(self, parameters: Parameters, flow: Flow) -> Command:
        if verbs := _verbs(parameters, flow):
            return PERFTEST.client(verbs, flow)
        if parameters["check"] == FRAME:
            size = flow.initiator.port["mtu"] - (48 if flow.target.has_ipv6 else 28)
            return Command(["sh", "-c", TWO_PINGS, "sh", str(size), *_ping(flow, FRAMES)])
        if parameters["check"] == LATENCY:
            return Command(["ping", *_ping(flow, ROUND_TRIPS)])
        clients = [
            Command([*IPERF.client(load, own).argv, *(["--reverse"] if way == BACKWARD else [])])
            for way, load, own in _streams(parameters, flow)
        ]
        return Command(side_by_side(clients))

    def _measured(
        self, parameters: Parameters, flow: Flow, client: ProcessOutcome, server: ProcessOutcome
    ) -> tuple[list[Metric], MeasuredTime]:
        check, uneven = parameters["check"], MeasuredTime(even=False)
        if verbs := _verbs(parameters, flow):
            way, found = {LATENCY: TOTAL, BOTH: ""}.get(check, check), PERFTEST.read(verbs, flow, client, server)
            if check == FRAME:
                # perftest reports only once every read has been answered.
                return self.rows({"loss": 0}), uneven
            rows: list[Metric] = [{**row, "direction": way or row["direction"]} for row in found.metrics]
            return rows, uneven if check == LATENCY else found.time
        if check == FRAME:
            return self.rows({"loss": _frames_lost(flow, client)}), uneven
        if check == LATENCY:
            return self.rows({"lat_avg": _round_trip(client)}), uneven
        rows = [
            {**row, "direction": way}
            for way, load, own in _streams(parameters, flow)
            for row in IPERF.read(load, own, client, server).metrics
        ]
        return rows, reported_time(rows)

    def read(self, parameters: Parameters, flow: Flow, client: ProcessOutcome, server: ProcessOutcome) -> Readout:
        rows, time = self._measured(parameters, flow, client, server)
        rows = [row for row in rows if row["metric"] in self.meanings]
        if all("errors" in one.get("counted", []) for one in (client, server)):
            rows += self.rows({"link_errors": sum(rise_of("errors", one["counters"]) for one in (client, server))})
        return Readout(rows, time)


TOOL = LinkCheck()
