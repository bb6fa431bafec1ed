from typing import Any, Dict, List

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.base.entry import run_module
from ..module_utils.base.options import options_in
from ..module_utils.base.problem import Problem
from ..module_utils.base.units import device_bytes, parse_size_or_zero
from ..module_utils.erase.consent import consented
from ..module_utils.erase.gate import gate_of
from ..module_utils.hardware import numa_nodes, nvdimm
from ..module_utils.pmem import dax, memmap, namespaces, optane, pmem_layout
from ..module_utils.settings.reconciler import COMMON_ARGUMENTS, Reconciler, as_role

DOCUMENTATION = """
module: pmem_device
short_description: Provide a device DAX to measure, on the NIC's NUMA node
description:
  - It is the O(device) that is named, or DRAM reserved by O(memmap), or else a namespace in a region.
  - Destroys only what is in the way and not in use. Unless this module made it to be measured, that needs consent.
extends_documentation_fragment: [rpma.testbed.reconciler]
author: The rpma.testbed maintainers
options: {
  "interface": {"type": "str", "required": true, "description": "The interface on the test link."},
  "node": {"type": "raw", "description": "The NUMA node, instead of the NIC's."},
  "namespaces": {"type": "list", "elements": "dict", "required": true,
    "description": "Each with a C(name), a C(mode) and, unless it is the first devdax one, the C(size) it must hold."},
  "needed_bytes": {"type": "raw", "default": 0, "description": "What the measured device must hold."},
  "block_bytes": {"type": "raw", "default": 0,
    "description": "If not 0, what the namespace C(rpma-block) must hold. It is made only in a region with labels."},
  "block_memories": {"type": "float", "default": 0, "description":
    "The size of the files that it must hold, in multiples of the node's memory. The greater need counts."},
  "region": {"type": "str", "default": "", "description": "The region to use, wherever it is."},
  "device": {"type": "str", "default": "", "description": "A DAX device that exists already."},
  "memmap": {"type": "raw", "default": false,
    "description": "How much DRAM to reserve, or V(true) for as much as is needed."},
  "ipmctl": {"type": "bool",
    "description": "Whether the modules are managed with ipmctl. By default, if they are Optane."},
  "interleave": {"type": "raw", "default": true,
    "description": "Whether Optane modules are to be interleaved. V(any) takes whatever App Direct regions there are."},
  "allow_erase": {"type": "raw",
    "description": "Sockets, regions, devices, and namespaces by id, name or UUID, that may be erased."}
  }
"""

TITLE = "a device DAX to measure"


def from_memmap(reconciler: Reconciler, node: int, needed: int) -> None:
    start = memmap.reserve(reconciler, node, pmem_layout.with_metadata(needed))
    if reconciler.require(tools={"ndctl": "ndctl"}) and start is not None:
        regions = [region for region in nvdimm.regions(reconciler.host) if region.start == start]
        if not regions:
            raise Problem("The memory is reserved, but is no region.", "Use a kernel with CONFIG_X86_PMEM_LEGACY.")
        namespaces.provide_whole(reconciler, regions[0], needed, ours=True)


def from_regions(reconciler: Reconciler, node: int, wanted: List[pmem_layout.Wanted], needed: int) -> None:
    host, override = reconciler.host, reconciler.params["region"]
    if nvdimm.regions(host) or nvdimm.has_optane(host):
        reconciler.require(tools={"ndctl": "ndctl"})
    namespaces.report_disabled(reconciler)
    if not optane.configure(reconciler, node):
        return
    if not nvdimm.regions(host) and not override and not (reconciler.tunes and "optane" in reconciler.facts):
        offers = "".join(f"pmem_device: {name}, " for name in nvdimm.dax_devices(host))
        reconciler.not_applicable(TITLE, "present", f"no PMem; see {offers}pmem_memmap")
        reconciler.facts["pmem"] = {"device": None, "guards": []}
        return
    candidates = pmem_layout.candidates(nvdimm.regions(host), numa_nodes.on_socket_of(host, node), override)
    if any(region.has_labels for region in candidates):
        namespaces.provide_named(reconciler, node, wanted)
        return
    consent = gate_of(reconciler).consent
    given = [one for one in candidates if any(consented(one, inner, consent) for inner in one.namespaces)]
    namespaces.provide_whole(reconciler, max(given or candidates, key=lambda region: region.size), needed, ours=False)


def provide(reconciler: Reconciler) -> None:
    params = reconciler.params
    for size in ("needed_bytes", "block_bytes"):
        params[size] = parse_size_or_zero(params[size], f"pmem_{size}")
    node = numa_nodes.choose(reconciler.host, params["interface"], params["node"])
    by_memory = params["block_memories"] and device_bytes(
        params["block_memories"] * numa_nodes.memory_of(reconciler.host, numa_nodes.memory_node(reconciler.host, node))
    )
    block_bytes = int(max(params["block_bytes"], by_memory))
    wanted = pmem_layout.parse_wanted(params["namespaces"], params["needed_bytes"], block_bytes)
    needed = max([params["needed_bytes"], *(one.usable for one in wanted if one.measured and one.mode == "devdax")])
    gate_of(reconciler)
    reserving = str(params["memmap"]).lower() not in ("false", "none", "")
    if params["device"] and reserving:
        raise Problem("Both pmem_device and pmem_memmap are set.", "Leave one out.")
    if params["device"]:
        dax.provide(reconciler, node, params["needed_bytes"])
    elif reserving:
        from_memmap(reconciler, numa_nodes.memory_node(reconciler.host, node), needed)
    else:
        from_regions(reconciler, node, wanted, needed)


NAMESPACE = {
    "name": {"type": "str", "required": True},
    "mode": {"type": "str", "choices": ["devdax", "fsdax"], "required": True},
    "size": {"type": "raw"},
}
ARGUMENTS: Dict[str, Any] = {**COMMON_ARGUMENTS, **options_in(DOCUMENTATION)}
ARGUMENTS["namespaces"].update(options=NAMESPACE)
ensure = as_role("pmem", provide)

if __name__ == "__main__":
    run_module(ensure, AnsibleModule(ARGUMENTS, supports_check_mode=True))
