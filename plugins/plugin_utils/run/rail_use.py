"""Holds a flow against the counters of the rail that it names. A route or an ARP reply can send it over another."""

from ...module_utils.base.problem import Problem
from ...module_utils.base.units import show_size
from ...module_utils.jobs.sampling import OF_INTERFACES, OF_RDMA_PORTS
from ..model.flows import Endpoint, Flow, ports_of
from ..model.metrics import BACKWARD, FORWARD, WAYS
from ..model.records import Parameters, ProcessOutcome
from ..tools.interface import Readout

# The counters' groups, by their folder in sysfs.
GROUPS = {"statistics": "interface", "hw_counters": "rdma", "counters": "port"}
# A flow that took its rail has all its payload counted there, and one that took another has next to none.
LEAST_SHARE = 0.5
# Of a flow that states no payload. That is less than 50 pings have, and more than an idle port's ARP.
LEAST_BYTES = 800


def _payloads(parameters: Parameters, read: Readout) -> dict[str, float]:
    """Returns the bytes that went each way."""
    found: dict[str, float] = {}
    for row in (row for row in read.metrics if row["metric"] == "bw_avg" and "part" not in row):
        timed = row["value"] * 1e9 / 8 * (read.time.seconds or 0)
        way = WAYS.get(row["direction"], row["direction"])
        found[way] = found.get(way, 0) + (timed or parameters.get("iterations", 0) * parameters.get("bs", 0))
    return found or {FORWARD: min(LEAST_BYTES, 40 * parameters.get("iterations", LEAST_BYTES))}


def _counted(endpoint: Endpoint, process: ProcessOutcome, is_rdma: bool, has_sent: bool) -> int:
    def rise(path: str) -> int:
        folder, _, name = path.partition("/")
        return process.get("counters", {}).get(GROUPS[folder], {}).get(name, 0)

    kinds = OF_RDMA_PORTS if is_rdma and not endpoint.port["soft"] else OF_INTERFACES
    return max(factor * sum(map(rise, sent if has_sent else received)) for sent, received, factor in kinds)


def require_own_rail(
    flow: Flow, parameters: Parameters, read: Readout, processes: tuple[ProcessOutcome, ProcessOutcome], is_rdma: bool
) -> None:
    """`processes` are the client and the server. A host with one port has no other rail to take."""
    for endpoint, process, sends in zip((flow.initiator, flow.target), processes, (FORWARD, BACKWARD), strict=True):
        for way, payload in _payloads(parameters, read).items() if ports_of(endpoint.host)[1:] else ():
            if (counted := _counted(endpoint, process, is_rdma, way == sends)) < LEAST_SHARE * payload:
                raise Problem(
                    f"The flow is not shown to have used rail {endpoint.port_index + 1}: {endpoint.port['interface']} "
                    f"of {endpoint.name} has {'sent' if way == sends else 'received'} {show_size(counted)}, "
                    f"and the flow had {show_size(round(payload))}.",
                    "Check the cabling, and with `ip route get` on both hosts which port leads to the other's address.",
                )
