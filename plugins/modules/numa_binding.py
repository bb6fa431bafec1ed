import re
from typing import Any, Dict, List

from ansible.module_utils.basic import AnsibleModule

from ..module_utils import nic, placement
from ..module_utils.entry import Result, run_module
from ..module_utils.host import Host
from ..module_utils.problem import Problem
from ..module_utils.units import KIB, MIB, show_size

DOCUMENTATION = """
module: numa_binding
short_description: Find a NIC's NUMA node, and the command prefix that binds a process to it
description:
  - Changes nothing.
options:
  interface:
    description: The network interface.
    type: str
    required: true
  node:
    description: The node to use instead of the NIC's.
    type: raw
  needed_bytes:
    description: The memory that the node must have to spare.
    type: int
    default: 0
  prove:
    description: Whether to start a process with the prefix and read its binding back.
    type: bool
    default: true
author: The rpma.testbed maintainers
"""

RETURN = """
binding:
  description: The C(node), its C(cpus), the C(nic_node) and the C(prefix).
  type: dict
  returned: always
"""

NODES = "/sys/devices/system/node"
# For fio itself, beside its buffers.
HEADROOM = 128 * MIB


def nic_node(host: Host, interface: str) -> int:
    """-1 where the firmware does not say."""
    chain = nic.pci_chain(host, interface)
    return int(host.read(chain[-1] / "numa_node") or -1) if chain else -1


def choose_node(host: Host, params: Dict[str, Any], found: int) -> int:
    nodes: List[int] = [int(path.name[4:]) for path in host.glob(NODES, "node[0-9]*") if host.read(path / "cpulist")]
    remedy = f"Set testbed_numa_node to the NIC's node, one of {sorted(nodes)}."
    if params["node"] not in (None, ""):
        if str(params["node"]) not in map(str, nodes):
            raise Problem(f"There is no NUMA node {params['node']} with CPUs.", remedy)
        return int(params["node"])
    if found in nodes:
        return found
    if len(nodes) == 1:
        return nodes[0]
    raise Problem(f"The firmware does not say which CPUs are next to {params['interface']}.", remedy)


def spare_bytes(meminfo: str) -> int:
    amounts = re.findall(r" (?:MemFree|Active\(file\)|Inactive\(file\)|SReclaimable):\s+(\d+) kB", meminfo)
    return KIB * sum(map(int, amounts))


def bind(host: Host, params: Dict[str, Any], _check_mode: bool) -> Result:
    found = nic_node(host, params["interface"])
    node = choose_node(host, params, found)
    spare, needed = spare_bytes(host.read(f"{NODES}/node{node}/meminfo")), params["needed_bytes"] + HEADROOM
    if spare < needed:
        raise Problem(
            f"NUMA node {node} has {show_size(spare)} of memory to spare, and the plan needs {show_size(needed)}.",
            "Free or add memory (virtual_testbed_memory_mib on the VMs), or use testbed_profile=smoke.",
        )
    cpus = host.read(f"{NODES}/node{node}/cpulist")
    prefix = ["prlimit", "--memlock=unlimited", "numactl", f"--cpunodebind={node}", f"--membind={node}"]
    if params["prove"]:
        remedy = "Run as root (become), outside any cpuset, and without isolcpus on this node."
        seen = placement.parse(host.run([*prefix, "cat", *(f"/proc/self/{name}" for name in placement.FILES)], remedy))
        wanted = {"cpus": cpus, "memlock": "unlimited", "memory_policy": f"bind:{node}"}
        if seen != wanted:
            raise Problem(f"A process bound to node {node} got {seen}, not {wanted}.", remedy)
    return {"binding": {"node": node, "nic_node": found if found >= 0 else None, "cpus": cpus, "prefix": prefix}}


ARGUMENTS = {
    "interface": {"type": "str", "required": True},
    "node": {"type": "raw"},
    "needed_bytes": {"type": "int", "default": 0},
    "prove": {"type": "bool", "default": True},
}

if __name__ == "__main__":
    run_module(bind, AnsibleModule(ARGUMENTS, supports_check_mode=True))
