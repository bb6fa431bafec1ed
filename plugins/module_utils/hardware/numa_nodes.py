"""NUMA nodes, their CPUs and their sockets."""

import re
from typing import Any, List, Optional

from ..base.host import Host
from ..base.problem import Problem
from ..base.units import GIB, KIB, round_up
from . import nic, nvdimm

NODES = "/sys/devices/system/node"
CPUS = "/sys/devices/system/cpu"


def parse_list(text: str) -> List[int]:
    """Reads a list of CPUs such as 0-3,8."""
    spans = [[int(end) for end in span.split("-")] for span in text.split(",") if span]
    return [cpu for span in spans for cpu in range(span[0], span[-1] + 1)]


def cpus_of(host: Host, node: int) -> List[int]:
    return parse_list(host.read(f"{NODES}/node{node}/cpulist"))


def socket_of(host: Host, node: int) -> Optional[int]:
    """With sub-NUMA clustering a socket has several nodes."""
    cpus = cpus_of(host, node)
    return int(host.read(f"{CPUS}/cpu{cpus[0]}/topology/physical_package_id")) if cpus else None


def with_cpus(host: Host) -> List[int]:
    return sorted(int(path.name[4:]) for path in host.glob(NODES, "node[0-9]*") if host.read(path / "cpulist"))


def on_socket_of(host: Host, node: int) -> List[int]:
    """The node, and then the others of its socket. Sub-NUMA clustering and AMD's NPS make several."""
    socket = socket_of(host, node)
    return [node, *(one for one in with_cpus(host) if one != node and socket_of(host, one) == socket)]


def nearest(host: Host, node: int, among: List[int]) -> List[int]:
    """Those that the firmware puts closest to the node. It is empty if that gives no distances."""
    online = parse_list(host.read(f"{NODES}/online"))
    online = online or sorted(int(one.name[4:]) for one in host.glob(NODES, "node[0-9]*"))
    distances = dict(zip(online, map(int, host.read(f"{NODES}/node{node}/distance").split())))
    distances = {one: distance for one, distance in distances.items() if one in among}
    return [one for one, distance in distances.items() if distance == min(distances.values())]


def _has_memory(host: Host, node: int) -> bool:
    return not re.search(r"MemTotal:\s+0 kB", host.read(f"{NODES}/node{node}/meminfo"))


def memory_node(host: Host, node: int) -> int:
    """Where the node's CPUs get their memory. With NPS4 and few DIMMs, some nodes have none of their own."""
    if _has_memory(host, node):
        return node
    # A node without CPUs is CXL memory or PMem, and not the DRAM that is meant.
    others = [one for one in on_socket_of(host, node) if _has_memory(host, one)]
    others = others or [one for one in with_cpus(host) if _has_memory(host, one)]
    return (nearest(host, node, others) or others)[0]


def nearest_without_cpus(host: Host, node: int) -> Optional[int]:
    """Linux gives CXL memory such a node."""
    nodes = (int(path.name[4:]) for path in host.glob(NODES, "node[0-9]*") if not host.read(path / "cpulist"))
    own = sorted(one for one in nodes if _has_memory(host, one))
    return next(iter(nearest(host, node, own) or own), None)


def nic_node(host: Host, interface: str) -> int:
    """Returns -1 if the firmware does not say."""
    chain = nic.pci_chain(host, interface)
    return int(host.read(chain[-1] / "numa_node") or -1) if chain else -1


def memory_of(host: Host, node: int) -> int:
    """What is installed, which unlike MemTotal is the same under every kernel."""
    blocks = len(host.glob(f"{NODES}/node{node}", "memory[0-9]*"))
    if blocks:
        return blocks * int(host.read("/sys/devices/system/memory/block_size_bytes"), 16)
    return round_up(KIB * int(host.read(f"{NODES}/node{node}/meminfo").split()[3]), GIB)


def choose(host: Host, interface: str, override: Any) -> int:
    """The NIC's node, and on a host without a test link its PMem's."""
    nodes = with_cpus(host)
    remedy = f"Set testbed_numa_node to the NIC's node, one of {nodes}."
    if override not in (None, ""):
        if str(override) not in map(str, nodes):
            raise Problem(f"There is no NUMA node {override} with CPUs.", remedy)
        return int(override)
    if not interface:
        beside_pmem = [region.node for region in nvdimm.regions(host) if region.node in nodes]
        return int(next(iter(beside_pmem), nodes[0]))
    found = nic_node(host, interface)
    if found in nodes:
        return found
    if len(nodes) == 1:
        return nodes[0]
    beside = nearest(host, found, nodes) if found >= 0 else []
    if len({socket_of(host, one) for one in beside}) == 1:
        return beside[0]
    raise Problem(f"The firmware does not say which CPUs are next to {interface}.", remedy)
