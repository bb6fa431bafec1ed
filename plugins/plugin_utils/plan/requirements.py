"""What a plan asks of the hosts, so that a run provisions nothing else."""

from collections.abc import Mapping
from typing import TypedDict

from ...module_utils.base.ids import OWN_PMEM
from ...module_utils.network.rdma import why_incompatible
from ..hosts import devices
from ..model.host_facts import HostFacts, required
from ..model.records import INITIATOR, INITIATORS, TARGET, End, Pair, Plan, Point, hosts_at
from ..states.registry import switched_in
from ..tools.base import RDMA, Memory, Requirements
from ..tools.registry import find_tool


def requirements_of(point: Point) -> Requirements:
    return find_tool(point["tool"]).requirements(point["parameters"])


def memory_of(plan: Plan, end: End, named: dict[str, str]) -> Memory:
    """`named` has the host's block devices."""
    needs = []
    for point in plan["points"]:
        tool, parameters = find_tool(point["tool"]), point["parameters"]
        one = tool.target_memory(parameters) if end == TARGET else tool.initiator_memory(parameters)
        needs.append(
            one
            if named.get(parameters.get("device", "")) == OWN_PMEM
            else one._replace(block_bytes=0, block_memories=0)
        )
    return Memory(*map(max, zip(*needs, strict=True)))


def overwritten(plan: Plan, end: End, named: dict[str, str]) -> dict[str, str]:
    used = {point["parameters"]["device"] for point in plan["points"] if end in requirements_of(point).overwrites}
    return {name: path for name, path in named.items() if name in used}


def is_linked(plan: Plan) -> bool:
    """Otherwise each target is measured by itself, and needs neither an initiator nor a link."""
    return any(
        requirements.has_server or requirements.client != TARGET
        for requirements in map(requirements_of, plan["points"])
    )


def _modules_of(program: str, all_requirements: list[Requirements]) -> list[str]:
    """The kernel modules without which no point would run the program."""
    return sorted(set.intersection(*(set(one.kernel_modules) for one in all_requirements if program in one.programs)))


class Software(TypedDict):
    """What provisioning must supply. The role testbed exports it as part of `testbed_plan`."""

    rdma: bool
    rdma_if_offered: bool
    builds: list[str]
    programs: dict[str, str]
    program_modules: dict[str, list[str]]
    kernel_modules: list[str]
    kernel_features: list[str]


def software_of(plan: Plan) -> Software:
    all_requirements = list(map(requirements_of, plan["points"]))
    programs = {name: package for requirements in all_requirements for name, package in requirements.programs.items()}
    modules = {name: _modules_of(name, all_requirements) for name in programs}
    programs |= {name: package for kind in switched_in(plan["points"]) for name, package in kind.programs.items()}
    return {
        "rdma": any(
            requirements.transport == RDMA and not requirements.if_offered for requirements in all_requirements
        ),
        "rdma_if_offered": any(requirements.if_offered for requirements in all_requirements),
        "builds": sorted({name for requirements in all_requirements for name in requirements.builds}),
        "programs": programs,
        "program_modules": modules,
        "kernel_modules": sorted({name for requirements in all_requirements for name in requirements.kernel_modules}),
        "kernel_features": sorted({name for requirements in all_requirements for name in requirements.kernel_features}),
    }


def _unavailable(requirements: Requirements, initiator: HostFacts, target: HostFacts) -> str | None:
    """What provisioning found that one of the point's hosts cannot have."""
    hosts: dict[End, HostFacts] = {INITIATOR: initiator, TARGET: target}
    for end in hosts if requirements.has_server else (requirements.client,):
        reasons = hosts[end].get("unavailable") or {}
        for name in (
            *requirements.kernel_modules,
            *requirements.kernel_features,
            *requirements.builds,
            *requirements.programs,
        ):
            if name in reasons:
                return f"On the {end}: {reasons[name]}"
    return None


def _unfit_link(requirements: Requirements, initiator: HostFacts, target: HostFacts) -> str | None:
    if requirements.transport != RDMA:
        return None
    return why_incompatible(required(initiator["link"]), required(target["link"])) or None


def tool_unsupported_reason(point: Point, initiator: HostFacts, target: HostFacts) -> str | None:
    """Why the point's tool cannot run on these hosts, whatever their memory and its state."""
    own = find_tool(point["tool"]).unsupported_reason(point["parameters"], initiator, target)
    requirements = requirements_of(point)
    return own or _unavailable(requirements, initiator, target) or _unfit_link(requirements, initiator, target)


def unsupported_reason(point: Point, initiator: HostFacts, target: HostFacts) -> str | None:
    """Why these hosts cannot run the point, if they cannot."""
    tool, parameters, requirements = find_tool(point["tool"]), point["parameters"], requirements_of(point)
    if tool.target_memory(parameters).pmem_bytes and not required(target["pmem"])["device"]:
        return "The target has no PMem. Set pmem_device or pmem_memmap, or run the suite mix_dram for mixed loads."
    for kind in switched_in([point]):
        for host in (target if end == TARGET else initiator for end in kind.ends):
            if reason := kind.unsupported_reason(point["state"][kind.name], host):
                return reason
    for end, host in ((INITIATOR, initiator), (TARGET, target)):
        if end in requirements.overwrites and (lack := devices.lack(parameters["device"], end, host)):
            return lack
    return tool_unsupported_reason(point, initiator, target)


def why_not_run(point: Point, pair: Pair, hosts: Mapping[str, HostFacts]) -> str | None:
    initiators = hosts_at(pair, INITIATOR)[: point["parameters"].get(INITIATORS, 1)]
    return next(
        filter(None, (unsupported_reason(point, hosts[one], hosts[pair["target"]]) for one in initiators)), None
    )
