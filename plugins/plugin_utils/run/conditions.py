"""The conditions under which a point was measured. They are read from the hosts, and may differ from the plan."""

from collections.abc import Iterator
from typing import cast

from ..model.flows import Flow, ports_of
from ..model.host_facts import boot_id, required
from ..model.labels import NO_FLUSH, RDMA
from ..model.records import ENDS, Conditions, HostState, Parameters, Point
from ..states.registry import SWITCHED
from ..states.variants import BOOT, VARIANT, variant_name
from ..tools.registry import tool_named


def _of_boot(state: HostState, flow: Flow) -> Conditions:
    """`boot` is the same for two samples unless a host that the variant applies to was rebooted between them."""
    ends = [end for end in ENDS if state.get(VARIANT, {}).get("hosts", "both") in (end, "both")]
    boots = (boot[:8] for end in ends if (boot := boot_id(flow.at(end).host)))
    start = f"reboot before each {state[BOOT]}" if BOOT in state else "dropped caches"
    return {"variant": variant_name(state), "boot": "+".join(dict.fromkeys(boots)), "start": start}


def _of_switched_states(state: HostState, flow: Flow) -> Conditions:
    found: dict[str, object] = {}
    for name, kind in SWITCHED.items():
        entered = flow.at(kind.ends[-1]).host["entered"]
        if name in state or name in entered:
            found |= kind.conditions(entered.get(name, {}))
    return cast(Conditions, found)


def state_mismatches(point: Point, flow: Flow) -> Iterator[str]:
    for name, kind in SWITCHED.items():
        wanted = point["state"].get(name)
        for endpoint in map(flow.at, kind.ends):
            entered = endpoint.host["entered"]
            if (wanted is not None or name in entered) and (why := kind.mismatch(wanted, entered.get(name, {}))):
                yield f"On {endpoint.name}: {why}"


def conditions_of(point: Point, parameters: Parameters, flow: Flow) -> Conditions:
    tool, ends = tool_named(point["tool"]), (flow.initiator, flow.target)
    transport, soft = tool.transport(parameters, flow), any(end.port["soft"] for end in ends if ports_of(end.host))
    if transport == RDMA:
        transport = flow.target.port["transport"]
        if soft:
            transport = "Soft-iWARP" if transport == "iWARP" else "Soft-RoCE"
    return {
        "medium": flow.target.buffer["medium"] if tool.needs(parameters).target_memory.pmem_bytes else "DRAM",
        **_of_switched_states(point["state"], flow),
        "flush": NO_FLUSH,
        "persistent": "",
        "transport": transport,
        "emulated": soft or any(required(end.host["system"])["virtual_machine"] for end in ends),
        **tool.conditions(parameters, flow),
        **(_of_boot(point["state"], flow) if point["state"].keys() & {VARIANT, BOOT} else {}),
    }
