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


def _modules_of(program: str, layouts: list[Layout]) -> list[str]:
    """The kernel modules without which no point would run the program."""
    return sorted(set.intersection(*(set(one.kernel_modules) for one in layouts if program in one.programs)))


def software_of(plan: Plan) -> dict[str, Any]:
    layouts = list(map(layout_of, plan["points"]))
    programs = {name: package for layout in layouts for name, package in layout.programs.items()}
    return {
        "rdma": any(layout.transport == RDMA and not layout.if_offered for layout in layouts),
        "rdma_if_offered": any(layout.if_offered for layout in layouts),
        "builds": sorted({name for layout in layouts for name in layout.builds}),
        "programs": programs,
        "program_modules": {name: _modules_of(name, layouts) for name in programs},
        "kernel_modules": sorted({name for layout in layouts for name in layout.kernel_modules}),
        "kernel_features": sorted({name for layout in layouts for name in layout.kernel_features}),
    }


def _unavailable(layout: Layout, initiator: HostFacts, target: HostFacts) -> str | None:
    """What provisioning found that one of the point's hosts cannot have."""
    hosts = {INITIATOR: initiator, TARGET: target}
    for end in hosts if layout.has_server else (layout.client,):
        reasons = hosts[end].get("unavailable") or {}
        for name in (*layout.kernel_modules, *layout.kernel_features, *layout.builds, *layout.programs):
            if name in reasons:
                return f"On the {end}: {reasons[name]}"
    return None


def tool_obstacle(point: Point, initiator: HostFacts, target: HostFacts) -> str | None:
    """Why the point's tool cannot run on these hosts, whatever their memory and its state."""
    own = find_tool(point["tool"]).obstacle(point["parameters"], initiator, target)
    return own or _unavailable(layout_of(point), initiator, target)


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
    return tool_obstacle(point, initiator, target)
