import re

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.base.entry import run_module
from ..module_utils.base.options import options_in
from ..module_utils.base.problem import Problem
from ..module_utils.base.units import KIB, MIB, parse_size_or_zero, show_size
from ..module_utils.hardware import numa_nodes
from ..module_utils.jobs import placement
from ..module_utils.network import irqs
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
  "node": {"type": "raw", "description": "The node to use instead of the NIC's."},
  "needed_bytes": {"type": "raw", "default": 0, "description": "The memory that the node must have to spare."},
  "irqs": {"type": "bool", "default": true, "description": "Whether to stop irqbalance and move the NIC's interrupts."},
  "lift_memlock": {"type": "bool", "default": true,
    "description": "Whether the prefix also lifts the memlock limit, as RDMA needs."}
  }
"""

# For fio itself, beside its buffers.
HEADROOM = 128 * MIB


def spare_bytes(meminfo: str) -> int:
    amounts = re.findall(r" (?:MemFree|Active\(file\)|Inactive\(file\)|SReclaimable):\s+(\d+) kB", meminfo)
    return KIB * sum(map(int, amounts))


def bind(reconciler: Reconciler) -> None:
    host, params = reconciler.host, reconciler.params
    found, node = (
        numa_nodes.nic_node(host, params["interface"]),
        numa_nodes.choose(host, params["interface"], params["node"]),
    )
    memory_node = numa_nodes.memory_node(host, node)
    spare = spare_bytes(host.read(f"{numa_nodes.NODES}/node{memory_node}/meminfo"))
    needed = parse_size_or_zero(params["needed_bytes"], "numa_needed_bytes") + HEADROOM
    if spare < needed:
        raise Problem(
            f"NUMA node {memory_node} has {show_size(spare)} of memory to spare, "
            f"and the plan needs {show_size(needed)}.",
            "Free or add memory (virtual_testbed_memory_mib on the VMs), or use testbed_profile=smoke.",
        )
    if reconciler.require(tools={"numactl": "numactl", "prlimit": "util-linux"}):
        cpus = host.read(f"{numa_nodes.NODES}/node{node}/cpulist")
        prefix = ["numactl", f"--cpunodebind={node}", f"--membind={memory_node}"]
        wanted = {"cpus": cpus, "memory_policy": f"bind:{memory_node}"}
        if params["lift_memlock"]:
            prefix, wanted["memlock"] = ["prlimit", "--memlock=unlimited", *prefix], "unlimited"
        remedy = "Run as root (become), outside any cpuset, and without isolcpus on this node."
        seen = placement.parse(host.run([*prefix, "cat", *(f"/proc/self/{name}" for name in placement.FILES)], remedy))
        if any(seen[key] != value for key, value in wanted.items()):
            raise Problem(f"A process bound to node {node} got {seen}, not {wanted}.", remedy)
        for key, value in wanted.items():
            reconciler.report(f"a benchmark process's {key.replace('_', ' ')}", value, seen[key], setting_rows.OK)
        reconciler.facts["binding"] = {
            "node": node,
            "nic_node": found if found >= 0 else None,
            "cpus": cpus,
            "prefix": prefix,
            "socket_nodes": sorted(numa_nodes.on_socket_of(host, node)),
        }
        remote = [one for one in numa_nodes.with_cpus(host) if one not in numa_nodes.on_socket_of(host, node)]
        if remote:
            reconciler.facts["binding"]["remote_node"] = remote[0]
        if memory_node != node:
            reconciler.facts["binding"]["memory_node"] = memory_node
            remedy = "The node has no memory. Add DIMMs, or have the BIOS make fewer nodes per socket."
            reconciler.report(
                "the benchmark's memory", f"on node {node}", f"on node {memory_node}", setting_rows.WARNING, remedy
            )
    if params["irqs"]:
        irqs.pin(reconciler, params["interface"], node)


ARGUMENTS = {**COMMON_ARGUMENTS, **options_in(DOCUMENTATION)}
ensure = as_role("numa", bind)

if __name__ == "__main__":
    run_module(ensure, AnsibleModule(ARGUMENTS, supports_check_mode=True))
