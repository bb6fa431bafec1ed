import re
from typing import List

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.base.entry import run_module
from ..module_utils.base.host import Host
from ..module_utils.base.options import options_in
from ..module_utils.base.problem import Problem
from ..module_utils.base.units import KIB, MIB, parse_size_or_zero, show_size
from ..module_utils.hardware import numa_nodes
from ..module_utils.jobs import placement
from ..module_utils.network import irqs, rails
from ..module_utils.settings import setting_rows
from ..module_utils.settings.reconciler import COMMON_ARGUMENTS, Reconciler, as_role

DOCUMENTATION = """
module: numa_binding
short_description: Keep a NIC's interrupts on its NUMA node, and find the command prefix that binds a process there
description:
  - A process is started with the prefix, and its binding read back.
extends_documentation_fragment: [rpma.testbed.reconciler]
author: The rpma.testbed maintainers
options: {
  "interface": {"type": "str", "required": true, "description": "The network interface."},
  "rails": {"type": "list", "elements": "dict", "default": [],
    "description": "The host's rails, as M(rpma.testbed.rail_survey) returns them. They replace O(interface)."},
  "node": {"type": "raw", "description": "The node to use instead of the NIC's."},
  "needed_bytes": {"type": "raw", "default": 0, "description": "The memory that the node must have to spare."},
  "irqs": {"type": "bool", "default": true, "description": "Whether to stop irqbalance and move the NIC's interrupts."},
  "lift_memlock": {"type": "bool", "default": true,
    "description": "Whether the prefix also lifts the memlock limit, as RDMA needs."}
  }
"""

# For fio itself, beside its buffers.
HEADROOM = 128 * MIB


def require_memory(host: Host, node: int, needed: int) -> None:
    meminfo = host.read(f"{numa_nodes.NODES}/node{node}/meminfo")
    amounts = re.findall(r" (?:MemFree|Active\(file\)|Inactive\(file\)|SReclaimable):\s+(\d+) kB", meminfo)
    spare = KIB * sum(map(int, amounts))
    if spare < needed:
        raise Problem(
            f"NUMA node {node} has {show_size(spare)} of memory to spare, and the plan needs {show_size(needed)}.",
            "Free or add memory (virtual_testbed_memory_mib on the VMs), or use testbed_profile=smoke.",
        )


def tried_prefix(reconciler: Reconciler, node: int, cpus: str, memory_node: int) -> List[str]:
    """Returns the words that bind a command to the node, once a process has been seen to be bound by them."""
    prefix = ["numactl", f"--cpunodebind={node}", f"--membind={memory_node}"]
    wanted = {"cpus": cpus, "memory_policy": f"bind:{memory_node}"}
    if reconciler.params["lift_memlock"]:
        prefix, wanted["memlock"] = ["prlimit", "--memlock=unlimited", *prefix], "unlimited"
    remedy = "Run as root (become), outside any cpuset, and without isolcpus on this node."
    files = [f"/proc/self/{name}" for name in placement.FILES]
    seen = placement.parse(reconciler.host.run([*prefix, "cat", *files], remedy))
    if any(seen[key] != value for key, value in wanted.items()):
        raise Problem(f"A process bound to node {node} got {seen}, not {wanted}.", remedy)
    for key, value in wanted.items():
        reconciler.report(f"a benchmark process's {key.replace('_', ' ')}", value, seen[key], setting_rows.OK)
    return prefix


def bind(reconciler: Reconciler) -> None:
    host, params = reconciler.host, reconciler.params
    found = numa_nodes.nic_node(host, params["interface"])
    node = numa_nodes.choose(host, params["interface"], params["node"])
    memory_node = numa_nodes.memory_node(host, node)
    require_memory(host, memory_node, parse_size_or_zero(params["needed_bytes"], "numa_needed_bytes") + HEADROOM)
    if reconciler.require(tools={"numactl": "numactl", "prlimit": "util-linux"}):
        cpus = host.read(f"{numa_nodes.NODES}/node{node}/cpulist")
        binding = reconciler.facts["binding"] = {
            "node": node,
            "nic_node": found if found >= 0 else None,
            "cpus": cpus,
            "prefix": tried_prefix(reconciler, node, cpus, memory_node),
            "socket_nodes": sorted(numa_nodes.on_socket_of(host, node)),
        }
        remote = [one for one in numa_nodes.with_cpus(host) if one not in numa_nodes.on_socket_of(host, node)]
        if remote:
            binding["remote_node"] = remote[0]
        cpuless = numa_nodes.nearest_without_cpus(host, node)
        if cpuless is not None:
            binding["cpuless_node"] = cpuless
        if memory_node != node:
            binding["memory_node"] = memory_node
            remedy = "The node has no memory. Add DIMMs, or have the BIOS make fewer nodes per socket."
            reconciler.report(
                "the benchmark's memory", f"on node {node}", f"on node {memory_node}", setting_rows.WARNING, remedy
            )
    if params["irqs"]:
        irqs.pin(reconciler, params["interface"], node)


ARGUMENTS = {**COMMON_ARGUMENTS, **options_in(DOCUMENTATION)}
ensure = as_role("numa", rails.on_each(bind, exports="binding"))

if __name__ == "__main__":
    run_module(ensure, AnsibleModule(ARGUMENTS, supports_check_mode=True))
