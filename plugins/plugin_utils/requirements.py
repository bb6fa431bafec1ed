"""What a plan asks of the hosts, so that a run provisions nothing else."""

from typing import Any

from ..module_utils.block import OWN_PMEM
from . import devices
from .planner import Plan
from .series import Point
from .tool import INITIATOR, RDMA, TARGET, HostFacts, Layout, Needs, find_tool


def layout_of(point: Point) -> Layout:
    return find_tool(point["tool"]).layout(point["parameters"])


def memory_of(plan: Plan, end: str, named: dict[str, str]) -> Needs:
    """`named` has the host's block devices."""
    needs = []
    for point in plan["points"]:
        tool, parameters = find_tool(point["tool"]), point["parameters"]
        one = tool.needs(parameters) if end == TARGET else tool.initiator_needs(parameters)
        needs.append(
            one if named.get(parameters.get("device")) == OWN_PMEM else one._replace(block_bytes=0, block_memories=0)
        )
    return Needs(*map(max, zip(*needs, strict=True)))


def overwritten(plan: Plan, end: str, named: dict[str, str]) -> dict[str, str]:
    used = {point["parameters"]["device"] for point in plan["points"] if end in layout_of(point).overwrites}
    return {name: path for name, path in named.items() if name in used}


def is_linked(plan: Plan) -> bool:
    """Otherwise each target is measured by itself, and needs neither an initiator nor a link."""
    return any(layout.has_server or layout.client != TARGET for layout in map(layout_of, plan["points"]))


def software_of(plan: Plan) -> dict[str, Any]:
    layouts = list(map(layout_of, plan["points"]))
    return {
        "rdma": any(layout.transport == RDMA and not layout.if_offered for layout in layouts),
        "rdma_if_offered": any(layout.if_offered for layout in layouts),
        "builds": sorted({name for layout in layouts for name in layout.builds}),
        "programs": {name: package for layout in layouts for name, package in layout.programs.items()},
        "kernel_modules": sorted({name for layout in layouts for name in layout.kernel_modules}),
    }


def obstacle(point: Point, initiator: HostFacts, target: HostFacts) -> str | None:
    """Why these hosts cannot run the point, if they cannot."""
    tool, parameters, layout = find_tool(point["tool"]), point["parameters"], layout_of(point)
    if tool.needs(parameters).pmem_bytes and not target["pmem"]["device"]:
        return "The target has no PMem. Set pmem_device or pmem_memmap, or run the suite mix_dram for mixed loads."
    if point["state"]["ddio"] not in (*target["ddio"]["states"], "unchanged"):
        return f"These need DDIO {point['state']['ddio']}. To measure them, {target['ddio']['how']}."
    for end, host in ((INITIATOR, initiator), (TARGET, target)):
        if end in layout.overwrites and (lack := devices.lack(parameters["device"], end, host)):
            return lack
        for module in (name for name in layout.kernel_modules if not host["system"]["modules"][name]):
            return f"The {end}'s kernel has no module {module}. To measure these, install it."
    return tool.obstacle(parameters, initiator, target)
