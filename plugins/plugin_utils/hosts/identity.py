"""Whether two records describe the same host, in all that bears on a measurement."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from ...module_utils.base.problem import Problem
from ...module_utils.builds.fio_check import LINKS, STREAMS
from ...module_utils.network import irqs
from ...module_utils.network.rails import numbered
from ...module_utils.settings.setting_rows import DIFFERS, UNTUNED
from ..model.host_facts import HostFacts, SettingRow, boot_id

# What a reboot or the run itself may change, with no effect on results.
INCIDENTAL = {
    "adapter.link_type",
    "audit.settings",
    "bios.ddio",
    "ddio.how",
    "ddio.source",
    "ddio.state",
    "ddio.states",
    "ddio.trust",
    "link.atomics",
    "link.gid_index",
    "link.gid_index_v1",
    "link.on_demand_paging",
    "link.ports",
    "link.side_address",
    "numa.cpuless_node",
    "numa.remote_node",
    "numa.socket_nodes",
    "pmem.device",
    "pmem.namespaces",
    "pmem.region",
    "system.cpu.sockets",
    "system.devices",
    "system.memory",
    "system.population",
    "system.swap",
    "unavailable",
    *(f"{build}.{key}" for build in LINKS for key in ("binary", "sources", "streams_engine")),
    f"{STREAMS}.engines",
}
# Some BIOSes list their clock, or the state of each NIC's link at boot, among their attributes.
NO_SETTING = re.compile(r"bios\.attributes\..*((System|Rtc) ?(Date|Time)|LinkStatus)$", re.IGNORECASE)
# These are compared item by item.
LISTS = ("link.physical_ports", "system.dimms")


def _differences(before: Any, after: Any, keys: tuple[str, ...]) -> Iterator[str]:
    # The same rules hold for every port and buffer.
    path = re.sub(r"^(\w+)\[\d+\]", r"\1", ".".join(keys[1:]))
    if keys[-1] in ("guards", "made", "most_mbps") or path in INCIDENTAL or NO_SETTING.match(path) or before == after:
        return
    if isinstance(before, list) and isinstance(after, list) and path.startswith(LISTS):
        before, after = ({str(at): one for at, one in enumerate(items)} for items in (before, after))
    if isinstance(before, dict) and isinstance(after, dict):
        for key in {**before, **after}:
            yield from _differences(before.get(key), after.get(key), (*keys, key))
    else:
        yield f"{'.'.join(keys)} was {before!r} and is {after!r}"


def _by_section(host: Mapping[str, Any]) -> dict[str, Any]:
    """Names the facts as an audit does. Those of a second port are `link[2]`, `adapter[2]` and `numa[2]`."""
    found = {name: one for name, one in host.items() if name not in ("ports", "buffers", "portless_numa")}
    found["numa"] = host.get("portless_numa")
    for index, port in enumerate(host.get("ports", [])):
        link = dict(port)
        sections = {"adapter": link.pop("adapter"), "numa": link.pop("numa"), "link": link}
        found |= {numbered(name, index): one for name, one in sections.items()}
    return found | {numbered("pmem", index): one for index, one in enumerate(host.get("buffers", []))}


def _with_drift(host: Mapping[str, Any]) -> dict[str, Any]:
    """Some settings show only in the audit, and points from before and after their mending must not be mixed."""
    found: list[SettingRow] = host.get("audit", {}).get("settings", [])
    # On a host that is not tuned, irqbalance moves the interrupts as it likes.
    untuned = [row["setting"] for row in found if row["status"] == UNTUNED and row["setting"] != irqs.TITLE]
    return {**host, "drift": sorted([*untuned, *(row["setting"] for row in found if row["status"] == DIFFERS)])}


def switched_by_hand(name: str, before: HostFacts, after: HostFacts) -> bool:
    """Says whether the user has switched DDIO in the BIOS. That cannot be checked, but it takes a reboot."""
    old, new = before.get("ddio"), after.get("ddio")
    if not (old and new and new["source"] in ("declared", "bios")):
        return False
    was = old["state"] if old["source"] == "bios" else old["states"][0] if len(old["states"]) == 1 else new["state"]
    if was != new["state"] and boot_id(before) == boot_id(after):
        raise Problem(
            f"DDIO is said to be {new['state']} now, but {name} has not rebooted since it was {was}.",
            "Switch DDIO in its BIOS and reboot it, or leave ddio_declared as it was.",
        )
    return bool(was != new["state"] and old["source"] != "bios")


def fact_differences(name: str, stored: HostFacts | None, now: HostFacts) -> list[str]:
    """Returns a sentence for each fact of the host that has changed and bears on results."""
    before, after = _with_drift(_by_section(stored or {})), _with_drift(_by_section(now))
    # Nothing was measured with a build that the host did not have.
    before |= {build: after.get(build) for build in before.get("unavailable", {}) if build in before}
    return list(_differences(before, after, (name,)))
