"""The conditions under which a point was measured. They are read from the hosts, and may differ from the plan."""

from typing import cast

from ..model.host_facts import boot_id, required
from ..model.records import (
    ENDS,
    Conditions,
    HostState,
    Parameters,
    Point,
)
from ..states.registry import SWITCHED
from ..states.variants import BOOT, VARIANT, variant_name
from ..tools.base import NO_FLUSH, RDMA, Hosts
from ..tools.registry import find_tool


def _of_boot(state: HostState, hosts: Hosts) -> Conditions:
    """`boot` is the same for two samples unless a host that the variant applies to was rebooted between them."""
    ends = [end for end in ENDS if state.get(VARIANT, {}).get("hosts", "both") in (end, "both")]
    boots = (boot[:8] for end in ends if (boot := boot_id(hosts.at(end))))
    start = f"reboot before each {state[BOOT]}" if BOOT in state else "dropped caches"
    return {"variant": variant_name(state), "boot": "+".join(dict.fromkeys(boots)), "start": start}


def _of_switched_states(state: HostState, hosts: Hosts) -> Conditions:
    found: dict[str, object] = {}
    for name, kind in SWITCHED.items():
        entered = hosts.at(kind.ends[-1])["entered"]
        if name in state or name in entered:
            found |= kind.conditions(entered.get(name, {}))
    return cast(Conditions, found)


def conditions_of(point: Point, parameters: Parameters, hosts: Hosts) -> Conditions:
    tool, link = find_tool(point["tool"]), hosts.target["link"]
    transport, flush = tool.transport(parameters, hosts.initiator, hosts.target), tool.flush(parameters)
    soft = any(one["soft"] for end in ENDS if (one := hosts.at(end)["link"]))
    if transport == RDMA:
        transport = required(link)["transport"]
        if soft:
            transport = "Soft-iWARP" if transport == "iWARP" else "Soft-RoCE"
    in_pmem = tool.target_memory(parameters).pmem_bytes > 0
    return {
        "medium": required(hosts.target["pmem"])["medium"] if in_pmem else "DRAM",
        **_of_switched_states(point["state"], hosts),
        "flush": flush,
        "persistent": "" if flush == NO_FLUSH else tool.persistence(parameters, hosts),
        "transport": transport,
        "emulated": soft or any(required(hosts.at(end)["system"])["virtual_machine"] for end in ENDS),
        **tool.conditions(parameters, hosts),
        **(_of_boot(point["state"], hosts) if point["state"].keys() & {VARIANT, BOOT} else {}),
    }
