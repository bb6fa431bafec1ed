"""The checks for what else went on in the hosts while a point was measured."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

from ....module_utils.jobs import counter_names
from ...model.flows import buffers_of, numa_of, ports_of
from ...model.rails import indexes_of
from ...model.records import ENDS, INITIATOR, TARGET, ProcessOutcome
from ...results.measurements import Measurement
from ...states.registry import STATES
from ..measurements import Measurements
from .context import Case, Check, CheckContext, of_each

# Soft-RoCE says this whenever a program asks about a port whose NIC has no speed.
ROUTINE_MESSAGE = "speed is unknown, defaulting to"
# TCP finds a link's rate by losing a little, and the kernel also counts other connections, such as SSH.
LEAST_RESENT_SHARE, LEAST_RESENT_SEGMENTS = 0.001, 20
MOST_FOREIGN_CORES = 0.5
NIC_GROUPS = ["driver", "port", "rdma", "interface"]
# Says what was amiss around one process, or None if that was not watched.
Watch = Callable[[ProcessOutcome, Measurement], list[str] | None]


def _on_each_host(lack: str) -> Callable[[Watch], Check]:
    """Makes a check of all the processes of each measurement from one that looks at a single process."""

    def look(watch: Watch, data: Measurements, one: Measurement) -> str | None:
        found = [(host, amiss) for host, process in data.processes(one) if (amiss := watch(process, one)) is not None]
        return "; ".join(f"{', '.join(amiss)} on {host}" for host, amiss in found if amiss) if found else None

    return lambda watch: of_each(partial(look, watch), lack)


def _rises(process: ProcessOutcome, groups: list[str], counts: Callable[[str], object]) -> list[str] | None:
    found = [process["counters"][group] for group in groups if group in process.get("counters", {})]
    moved = [f"{name} +{rise:,}" for one in found for name, rise in one.items() if counts(name) and rise > 0]
    return moved if found else None


def resent_by_tcp(tcp: dict[str, int]) -> list[str]:
    resent, sent = tcp.get("resent", 0), tcp.get("sent", 0)
    is_notable = resent >= max(LEAST_RESENT_SEGMENTS, LEAST_RESENT_SHARE * sent)
    return [f"TCP's RetransSegs +{resent:,} for {sent:,} segments"] if is_notable else []


@_on_each_host("no counter of them is on record")
def retransmissions(process: ProcessOutcome, one: Measurement) -> list[str] | None:
    found = _rises(process, ["rdma"], counter_names.RETRANSMISSIONS.search)
    if one.transport in ("TCP", "IP") and "tcp" in process.get("counters", {}):
        return (found or []) + resent_by_tcp(process["counters"]["tcp"])
    return found if found or "retransmissions" in process.get("counted", ["retransmissions"]) else None


@_on_each_host("the CPUs gave no counters")
def throttling(process: ProcessOutcome, _one: Measurement) -> list[str] | None:
    return _rises(process, ["throttling"], bool)


@_on_each_host("the NICs gave no counters")
def link_trouble(process: ProcessOutcome, _one: Measurement) -> list[str] | None:
    return _rises(process, NIC_GROUPS, counter_names.LINK_TROUBLE.search)


@_on_each_host("no RDMA device was watched")
def other_users(process: ProcessOutcome, one: Measurement) -> list[str] | None:
    state, found = one.point["state"], process.get("surroundings", {}).get("other_queue_pairs")
    own = [owner for name in STATES.keys() & state for owner in STATES[name].own_queue_pairs(state[name])]
    return None if found is None else [f"{count} of {owner}" for owner, count in found.items() if owner not in own]


@_on_each_host("the kernels' logs could not be read")
def kernel_messages(process: ProcessOutcome, one: Measurement) -> list[str] | None:
    state, logged = one.point["state"], process.get("surroundings", {}).get("kernel_messages")
    routine = [ROUTINE_MESSAGE, *(text for name in STATES.keys() & state for text in STATES[name].routine_messages)]
    found = logged and [line for line in logged if not any(text in str(line) for text in routine)]
    return found and [f"\u201c{found[0]}\u201d" + (f" and {len(found) - 1} more" if len(found) > 1 else "")]


def failed_server(data: Measurements, one: Measurement) -> str | None:
    if "server" not in one.result:
        return None
    failure = one.result.get("server_failure")
    return f"the server on {data.pair[TARGET]} {failure}" if failure else ""


def foreign_load(data: Measurements, one: Measurement) -> str | None:
    if (cores := one.result.get("timeline", {}).get("foreign")) is None:
        return None
    hosts = {INITIATOR: " or ".join(data.initiators_of(one)), TARGET: data.pair[TARGET]}
    busy = [f"{cores[end]:.1f} cores on {hosts[end]}" for end in ENDS if cores.get(end, 0) > MOST_FOREIGN_CORES]
    return f"other processes used {' and '.join(busy)}" if busy else ""


def across_nodes(context: CheckContext) -> Iterator[Case]:
    data, hosts = context.data, (context.data.initiator, context.data.target)
    used = {index for one in data.measured for index in indexes_of(one.point, hosts)}
    for (end, host), index in product(zip(ENDS, hosts, strict=True), sorted(used) or [0]):
        numa, on_rail = numa_of(host, index), f" on rail {index + 1}" if ports_of(host)[1:] else ""
        bound, local = (numa["node"], numa.get("socket_nodes", [])) if numa else (None, [])
        places = [("NIC", numa.get("nic_node") if numa else None)]
        places += [("PMem", buffer.get("node")) for buffer in buffers_of(host) if buffer["device"]]
        for what, node in places:
            if node == -1:
                yield Case(f"The {end}'s firmware does not say which NUMA node its {what} is next to", [])
            elif node not in (None, bound, *local):
                yield Case(f"The {end}'s benchmark{on_rail} ran on node {bound}, and its {what} is on node {node}", [])
