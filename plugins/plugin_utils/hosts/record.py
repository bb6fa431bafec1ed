"""Puts the results of the provisioning modules together as one host's record, and decides what follows from them."""

from collections.abc import Collection, Iterable, Mapping
from itertools import zip_longest
from typing import Any, cast

from ...module_utils.builds.fio_check import LINKS
from ...module_utils.network.rails import numbered
from ...module_utils.settings.setting_rows import OK
from ..model.flows import Endpoint, buffers_of, ports_of
from ..model.host_facts import Guard, HostFacts, ProvisionResult, ReadBack, RoleFacts, SettingRow
from ..model.suite import Variant

# What a module has returned. A task that was skipped returns none of the keys that are read here.
ModuleResult = Mapping[str, Any]
SECTIONS = ("system", "bios", "cpu", "adapter", "link", "numa", *LINKS, "optane", "pmem", "block", "rpmem", "ddio")
# What a host cannot be measured without, whatever drift is allowed.
ESSENTIAL = ("system", "numa")
# The facts of a rail that cannot be used.
NO_LINK: dict[str, Any] = {
    "address": "",
    "mtu": 0,
    "speed_mbps": None,
    "pci_id": None,
    "transport": "",
    "soft": False,
    "guards": [],
}


def _sections(results: Iterable[ModuleResult]) -> RoleFacts:
    """Each section is returned by one module, under the key that it has here. Only `numa` comes as `binding`."""
    found: dict[str, Any] = {}
    unavailable: dict[str, str] = {}
    rails: list[dict[str, Any]] = []
    for result in results:
        found |= result
        unavailable |= result.get("unavailable", {})
        # The first fault is the cause of any later one.
        rails = [new | own for own, new in zip_longest(rails, result.get("rails", []), fillvalue=dict[str, Any]())]
    found["numa"] = found.get("binding")
    sections = {name: found.get(name) for name in SECTIONS} | {"unavailable": unavailable}
    return cast(RoleFacts, sections | {"rails": rails} if rails else sections)


def _port_of(rail: Mapping[str, Any], usual_numa: Any) -> dict[str, Any]:
    """An audit may meet a rail that has not been set up."""
    around = {"adapter": rail.get("adapter"), "numa": rail.get("binding") or usual_numa}
    if "link" in rail and "fault" not in rail:
        return {**rail["link"], **around}
    return {
        **NO_LINK,
        **around,
        "interface": rail.get("interface", ""),
        "fault": rail.get("fault", "It is not set up."),
    }


def record_of(sections: Mapping[str, Any]) -> HostFacts:
    """Builds a host's record from what the roles have found. The inventory names one buffer at most."""
    whole = dict(sections)
    link, adapter, numa, pmem = (whole.pop(name, None) for name in ("link", "adapter", "numa", "pmem"))
    rails = whole.pop("rails", None) or ([{"link": link, "adapter": adapter, "binding": numa}] if link else [])
    ports = [_port_of(rail, numa) for rail in rails]
    lists = {"ports": ports, "buffers": [pmem] if pmem else [], "portless_numa": None if ports else numa}
    return cast(HostFacts, whole | lists)


def facts_from(results: Iterable[ModuleResult]) -> HostFacts:
    return record_of(_sections(results))


def switched_facts(entered: Mapping[str, ReadBack]) -> dict[str, Any]:
    """Returns the facts that the states' roles have changed since provisioning, by section."""
    return {section: facts for found in entered.values() for section, facts in found.get("facts", {}).items()}


def with_facts(host: HostFacts, changed: Mapping[str, Any]) -> HostFacts:
    """Returns a copy with the facts that states have changed. Those of a second port are `link[2]` and `numa[2]`."""
    record: dict[str, Any] = dict(host)
    ports: list[dict[str, Any]] = [dict(port) for port in ports_of(host)]
    left = dict(changed)
    for index, port in enumerate(ports):
        port |= left.pop(numbered("link", index), {})
        if numa := left.pop(numbered("numa", index), None):
            port["numa"] = port["numa"] | numa
    for name, facts in left.items():
        section = "portless_numa" if name == "numa" else name
        record[section] = record[section] | facts
    return cast(HostFacts, record | {"ports": ports})


def guards_of(endpoint: Endpoint, without: Collection[str] = ()) -> list[Guard]:
    """Returns the guards that provisioning has set on the host, and on the port and the buffer that the flow uses.

    `without` names the sections whose guards no longer hold, because a state has been switched since.
    """
    host = endpoint.host
    sections: dict[str, Any] = {
        "system": host["system"],
        "cpu": host["cpu"],
        "link": endpoint.port if ports_of(host) else None,
        "pmem": endpoint.buffer if buffers_of(host) else None,
        "ddio": host["ddio"],
    }
    return [guard for name, one in sections.items() if one and name not in without for guard in one["guards"]]


def is_measurable(facts: RoleFacts, needs: dict[str, bool]) -> bool:
    needed = [name for name, is_needed in needs.items() if is_needed]
    return all(facts.get(name) or name in facts["unavailable"] for name in (*ESSENTIAL, *needed))


def summarise_pass(results: list[ModuleResult], linked: bool, needs_pmem: bool, builds: list[str]) -> ProvisionResult:
    settings: list[SettingRow] = [row for result in results for row in result.get("settings", [])]
    facts = _sections(results)
    needs = {"link": linked, "pmem": needs_pmem, **{name: name in builds for name in (*LINKS, "rpmem")}}
    return {
        "settings": settings,
        "missing": sorted({name for result in results for name in result.get("missing", [])}),
        "needs_installing": any(result.get("needs_installing") or result.get("missing") for result in results),
        "needs_staging": any(row.get("needs_reboot") and row["status"] != OK for row in settings),
        "settled": is_measurable(facts, needs) and all(result.get("settled", True) for result in results),
        "lease": next((result["lease"] for result in results if "lease" in result), None),
        "needs": needs,
        "facts": facts,
        "record": record_of({**facts, "audit": {"settings": settings}}),
    }


def optional_roles(
    builds: list[str], memory: Mapping[str, float], devices: dict[str, str], variants: list[Variant]
) -> list[str]:
    """Some provisioning roles are needed only by some plans. Returns those that this host needs."""
    needed = {
        "fio": any(name in LINKS for name in builds),
        "rpmem": "rpmem" in builds,
        "kernel": variants,
        "pmem": memory["pmem_bytes"] or memory["block_bytes"] or memory["block_memories"],
        "block": devices,
    }
    return [role for role, is_needed in needed.items() if is_needed]


def sets_up_rdma(required: bool, if_offered: bool, soft: bool, offered: list[bool]) -> bool:
    """A plan that can do without RDMA gets it only if Soft-RoCE is asked for, or if every host's NIC has it."""
    return required or (if_offered and (soft or all(offered)))
