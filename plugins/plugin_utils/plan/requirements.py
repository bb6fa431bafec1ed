"""What a plan asks of the hosts, so that a run provisions nothing else."""

from collections.abc import Mapping
from itertools import product
from typing import Any

from ...module_utils.base.ids import OWN_PMEM
from ...module_utils.base.problem import Problem
from ...module_utils.network.rdma import why_incompatible
from ..hosts import devices
from ..hosts.inventory import Hostvars
from ..hosts.rails import rails_of
from ..hosts.record import optional_roles
from ..hosts.slot_maps import slot_maps_of
from ..inputs import variables
from ..model.flows import Endpoint, Flow, ports_of
from ..model.host_facts import HostFacts
from ..model.labels import LOCAL, RDMA
from ..model.rails import indexes_of
from ..model.records import ENDS, INITIATOR, INITIATORS, TARGET, End, Pair, Plan, Point, hosts_at
from ..states.registry import switched_in
from ..states.variants import require_unguarded
from ..tools.interface import Memory, Needs
from ..tools.registry import needs_of, tool_named
from .cuts import is_control


def memory_of(plan: Plan, end: End, named: dict[str, str]) -> Memory:
    """`named` has the host's block devices."""
    each = []
    for point in plan["points"]:
        needs = needs_of(point)
        memory = needs.target_memory if end == TARGET else needs.initiator_memory
        is_on_own_pmem = end in needs.overwrites and named.get(point["parameters"]["device"]) == OWN_PMEM
        each.append(memory if is_on_own_pmem else Memory(memory.dram_bytes, memory.pmem_bytes))
    return Memory(*map(max, zip(*each, strict=True)))


def _overwritten(plan: Plan, end: End, named: dict[str, str]) -> dict[str, str]:
    used = {point["parameters"]["device"] for point in plan["points"] if end in needs_of(point).overwrites}
    return {name: path for name, path in named.items() if name in used}


def is_linked(plan: Plan) -> bool:
    """Otherwise each target is measured by itself, and needs neither an initiator nor a link."""
    return any(needs.has_server or needs.client != TARGET for needs in map(needs_of, plan["points"]))


def _modules_of(program: str, all_needs: list[Needs]) -> list[str]:
    """The kernel modules without which no point would run the program."""
    return sorted(set.intersection(*(set(one.kernel_modules) for one in all_needs if program in one.programs)))


def software_of(plan: Plan) -> dict[str, Any]:
    """Returns what provisioning must supply. The role testbed exports it as part of `testbed_plan`."""
    all_needs = list(map(needs_of, plan["points"]))
    programs = {name: package for needs in all_needs for name, package in needs.programs.items()}
    modules = {name: _modules_of(name, all_needs) for name in programs}
    programs |= {name: package for kind in switched_in(plan["points"]) for name, package in kind.programs.items()}
    return {
        "rdma": any(needs.transport == RDMA and not needs.if_offered for needs in all_needs),
        "rdma_if_offered": any(needs.if_offered for needs in all_needs),
        "builds": sorted({name for needs in all_needs for name in needs.builds}),
        "programs": programs,
        "program_modules": modules,
        "kernel_modules": sorted({name for needs in all_needs for name in needs.kernel_modules}),
        "kernel_features": sorted({name for needs in all_needs for name in needs.kernel_features}),
    }


def of_each_host(
    plan: Plan, ends: dict[str, End], named: dict[str, dict[str, str]], hostvars: Hostvars
) -> dict[str, dict[str, Any]]:
    """Returns the parts of `testbed_plan` that have a value for each host. `named` has the hosts' block devices."""
    linked, builds = is_linked(plan), software_of(plan)["builds"]
    if not linked and any(one["hosts"] == INITIATOR for one in plan["variants"]):
        raise Problem("testbed_variant_hosts is initiator, and this plan has none.", "Leave it out.")
    variants = {host: [one for one in plan["variants"] if one["hosts"] in (end, "both")] for host, end in ends.items()}
    for host in ends:
        for rail in rails_of(host, hostvars[host]) if linked else [{}]:
            require_unguarded(variants[host], rail.get("interface", ""))
    needs = {host: memory_of(plan, end, named[host])._asdict() for host, end in ends.items()}
    overwritten = {host: _overwritten(plan, end, named[host]) for host, end in ends.items()}
    return {
        "variants": variants,
        "needs": needs,
        "devices": overwritten,
        "slot_maps": {host: slot_maps_of(host, hostvars[host]) for host in ends},
        "roles": {host: optional_roles(builds, needs[host], overwritten[host], variants[host]) for host in ends},
    }


def require_reboots_allowed(plan: Plan, hosts: list[str], hostvars: Hostvars) -> None:
    for kind, host in product((one for one in switched_in(plan["points"]) if one.always_reboots), hosts):
        if not variables.flag(hostvars[host].get("testbed_allow_reboot", False), "testbed_allow_reboot"):
            raise Problem(f"Switching {kind.label} reboots {host}.", "Allow it with -e testbed_allow_reboot=true.")


def _unavailable(needs: Needs, flow: Flow) -> str | None:
    """What provisioning found that one of the point's hosts cannot have."""
    for end in ENDS if needs.has_server else (needs.client,):
        reasons = flow.at(end).host.get("unavailable") or {}
        for name in (*needs.kernel_modules, *needs.kernel_features, *needs.builds, *needs.programs):
            if name in reasons:
                return f"On the {end}: {reasons[name]}"
    return None


def _rail_obstacle(needs: Needs, end: Endpoint) -> str | None:
    ports, name = ports_of(end.host), f"Rail {end.port_index + 1} of {end.name}"
    if not ports or needs.transport == LOCAL:
        return None
    if end.port_index >= len(ports):
        return f"{end.name} has no rail {end.port_index + 1}."
    if "fault" in end.port:
        return f"{name} cannot be used. {end.port['fault']}"
    if not end.port["address"] and not (needs.binds_to_rail and (needs.transport == RDMA or needs.checks_links)):
        return f"{name} has no address, which this tool needs. Give it one in testbed_rails."
    if "routed_by" in end.port and not needs.binds_to_rail:
        return (
            f"{name} is routed by {end.port['routed_by']}, and this tool would take another. Add a route to its peer."
        )
    return None


def tool_obstacle(point: Point, flow: Flow) -> str | None:
    """Says why the point's tool cannot run on these hosts, whatever their memory and its state."""
    needs = needs_of(point)
    if reason := _rail_obstacle(needs, flow.initiator) or _rail_obstacle(needs, flow.target):
        return reason
    if reason := tool_named(point["tool"]).obstacle(point["parameters"], flow) or _unavailable(needs, flow):
        return reason
    return (needs.transport == RDMA and why_incompatible(flow.initiator.port, flow.target.port)) or None


def obstacle(point: Point, flow: Flow) -> str | None:
    """Says why these hosts cannot run the point, if they cannot."""
    needs = needs_of(point)
    if needs.target_memory.pmem_bytes and not flow.target.buffer["device"]:
        return "The target has no PMem. Set pmem_device or pmem_memmap, or run the suite mix_dram for mixed loads."
    for kind in switched_in([point]):
        for end in kind.ends:
            if reason := kind.unsupported_reason(point["state"][kind.name], flow.at(end).host):
                return reason
        if kind.remakes:
            initiator, target = (
                one._replace(host=kind.foreseen(point["state"][kind.name], one.host)) for one in map(flow.at, ENDS)
            )
            flow = flow._replace(initiator=initiator, target=target)
    for end in needs.overwrites:
        if lack := devices.lack(point["parameters"]["device"], end, flow.at(end).host):
            return lack
    return tool_obstacle(point, flow)


def why_not_run(point: Point, pair: Pair, hosts: Mapping[str, HostFacts]) -> str | None:
    initiators = hosts_at(pair, INITIATOR)[: point["parameters"].get(INITIATORS, 1)]
    target = pair["target"]
    reasons = (
        obstacle(point, Flow(Endpoint(name, hosts[name], index), Endpoint(target, hosts[target], index)))
        for name in initiators
        for index in indexes_of(point, [hosts[name], hosts[target]])
    )
    return next(filter(None, reasons), None)


def why_not_run_in(plan: Plan, point: Point, pair: Pair, hosts: Mapping[str, HostFacts]) -> str | None:
    """The power is not cut for a control alone."""
    beside = (one for one in plan["points"] if one["state"] == point["state"] and not is_control(one))
    if is_control(point) and all(why_not_run(one, pair, hosts) for one in beside):
        return "No other point of its cut can be run."
    return why_not_run(point, pair, hosts)
