"""The kinds of memory on a target: how a program gets each, and the proof that its pages lay there."""

import json
from typing import Any

from ....module_utils.base.problem import Problem
from ....module_utils.base.units import MIB, show_size
from ...model.flows import Endpoint
from ...model.labels import LOCAL
from ...model.records import TARGET, Conditions, Parameters
from ..interface import NO_DDIO, Memory

NEAR, FAR, PMEM, CPULESS = "near", "far", "pmem", "cxl"
SCHEMA = {"enum": [NEAR, FAR, PMEM, CPULESS]}
# A device DAX is mapped in these.
HUGE_PAGE = 2 * MIB
STATE = "cache_probe"


def node_of(parameters: Parameters, target: Endpoint) -> int | None:
    numa = target.numa
    nodes = {
        NEAR: numa.get("memory_node", numa["node"]),
        FAR: numa.get("remote_node"),
        CPULESS: numa.get("cpuless_node"),
    }
    return nodes.get(parameters["memory"])


def needs(parameters: Parameters, size: int, with_probe: bool) -> dict[str, Any]:
    memory = {NEAR: Memory(dram_bytes=size), PMEM: Memory(pmem_bytes=size)}.get(parameters["memory"], Memory())
    local = {"transport": LOCAL, "client": TARGET, "has_server": False, "state_choices": NO_DDIO}
    return (
        local | {"target_memory": memory} | ({"state": {STATE: {}}, "programs": {"gcc": "gcc"}} if with_probe else {})
    )


def obstacle(parameters: Parameters, target: Endpoint, size: int) -> str | None:
    if parameters["memory"] == PMEM:
        pmem = target.buffer
        sizes = [one["usable"] for one in pmem.get("namespaces") or [] if one.get("device") == pmem["device"]]
        return f"The device has less than {show_size(size)}." if min(sizes or [pmem.get("size") or 0]) < size else None
    if node_of(parameters, target) is None:
        return (
            "The host has only one socket."
            if parameters["memory"] == FAR
            else "The host has no NUMA node without CPUs."
        )
    return None


def conditions(parameters: Parameters) -> Conditions:
    """Linux does not say whether such a node is CXL memory, HBM, or PMem that serves as RAM."""
    return {"medium": "node without CPUs"} if parameters["memory"] == CPULESS else {}


def binding(parameters: Parameters, target: Endpoint) -> list[str]:
    """The CPUs stay those of the host's own node."""
    return [] if parameters["memory"] == PMEM else ["numactl", f"--membind={node_of(parameters, target)}"]


def probe(parameters: Parameters, target: Endpoint, path: str, test: str, size: int, *times: float) -> list[str]:
    """libpmem would leave the flush out on a platform with eADR."""
    load = (test, path, size, parameters.get("threads", 1), *times)
    return ["env", "PMEM_NO_FLUSH=0", target.host["entered"][STATE]["probe"], *map(str, load)]


def probed(parameters: Parameters, target: Endpoint, output: str) -> dict[str, Any]:
    """Returns the probe's report, unless that shows any page in another place."""
    try:
        report = json.loads(output.rstrip().rpartition("\n")[2])
        pages, _ = dict(report["pages"]), report["operations"] / report["seconds"]
    except (ValueError, LookupError, TypeError, ZeroDivisionError) as damage:
        raise Problem(f"The probe's report is cut or garbled: {damage!r}.") from damage
    wanted = "device" if parameters["memory"] == PMEM else str(node_of(parameters, target))
    if set(pages) != {wanted}:
        found = ", ".join(f"{count} on {place}" for place, count in pages.items())
        raise Problem(f"All pages were to lie on {wanted}, and there were {found}.", "Check the host's cpusets.")
    return dict(report)
