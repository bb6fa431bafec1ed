"""A host's record, in words."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from ...module_utils.base.units import show_size
from ...module_utils.builds.fio_check import NATIVE, READING, STREAMS
from ...module_utils.settings.setting_rows import DRIFT, NOT_APPLICABLE, UNTUNED
from ..hosts.identity import NO_SETTING
from ..model.flows import buffers_of, numa_of, ports_of, sound_ports
from ..model.host_facts import Dimm, HostFacts, PmemFacts, PortFacts, SettingRow, SwapArea
from . import formatting

Rows = Mapping[str, object]
Description = dict[str, dict[str, str]]
ALL_BIOS_ATTRIBUTES = "All BIOS attributes"
NOT_REPORTED = "not reported"


def _get(facts: Any, path: str) -> Any:
    """What a host does not have is null, at any level."""
    for key in path.split("."):
        facts = facts.get(key) if isinstance(facts, dict) else None
    return facts


def _join(*parts: Any, separator: str = ", ") -> str:
    return separator.join(str(part) for part in parts if part not in (None, "", "Unknown", "Not Specified"))


def _with(template: str, value: Any) -> str:
    return template.format(value) if value else ""


def audit_rows(host: HostFacts) -> list[SettingRow]:
    return list(_get(host, "audit.settings") or [])


def drift(host: HostFacts) -> list[str]:
    drifted = [row for row in audit_rows(host) if row["status"] in DRIFT]
    return [f"{row['setting']} is {row['found']}, and was to be {row['wanted']}" for row in drifted]


def untuned(host: HostFacts) -> list[str]:
    rows = [row for row in audit_rows(host) if row["status"] == UNTUNED]
    return [f"{row['setting']} is {row['found']}, not {row['wanted']}" for row in rows]


def _link(port: PortFacts | None) -> str:
    speed = _get(port, "speed_mbps")
    kind = _join(speed and f"{speed / 1000:g} Gb/s", _get(port, "transport"), separator=" ")
    return _join(kind, _with("MTU {}", _get(port, "mtu")))


def _medium(host: HostFacts, buffer: PmemFacts | None) -> str:
    """Only a plan that needs a host's PMem reads it."""
    if buffer is None:
        return "not read"
    has_modules = _get(host, "optane.modules") or any(one["kind"] == "PMem" for one in _get(host, "system.dimms") or [])
    return buffer.get("medium") or ("modules in no region" if has_modules else "none")


def _interleave(buffer: PmemFacts | None) -> str:
    ways = _get(buffer, "interleave_ways")
    return formatting.count(ways, "way") if ways else ""


def _librpma(host: HostFacts, build: str = READING) -> str:
    origin = _get(host, f"{build}.sources.librpma.origin")
    packaged = _get(host, "system.packages.librpma0") or _get(host, "system.packages.librpma")
    return str(packaged if origin == "the distribution" and packaged else origin or "")


def _fio(host: HostFacts, build: str, use: str = "") -> dict[str, str]:
    found = _get(host, build) or {}
    return {
        f"fio{use}": _join(found.get("version"), _with("from {}", _get(host, f"{build}.sources.fio.origin"))),
        f"fio's SHA-256{use}": (found.get("sha256") or "")[:16],
        f"librpma in fio{use}": _librpma(host, build),
        f"librpma's SHA-256{use}": (_get(host, f"{build}.librpma.sha256") or "")[:16],
    }


def essentials(host: HostFacts) -> dict[str, str]:
    """What a published testbed is described by."""
    port, buffer = next(iter(sound_ports(host).values()), None), next(iter(buffers_of(host)), None)
    items = {
        "CPU": _get(host, "system.cpu.model"),
        "Link": _link(port),
        "Medium": _medium(host, buffer),
        "Interleave": _interleave(buffer),
        "fio": _get(host, "fio.version"),
        "librpma": _librpma(host),
        "Kernel": _get(host, "system.kernel"),
    }
    return {item: value or NOT_REPORTED for item, value in items.items()}


def dimm_kind(dimm: Dimm) -> str:
    return _join(show_size(dimm["bytes"]) if dimm["bytes"] else None, dimm.get("type"), dimm.get("configured_speed"))


def _dimms(host: HostFacts) -> dict[str, str]:
    slots: dict[str, list[str]] = {}
    for dimm in _get(host, "system.dimms") or []:
        details = _join(dimm_kind(dimm), dimm.get("part"))
        slots.setdefault(_join(dimm["kind"], details, separator=": "), []).append(dimm["slot"])
    verdicts = {name: one["verdict"] for name, one in (_get(host, "system.population") or {}).items()}
    return {kind: f"{len(names)}, in {', '.join(names)}" for kind, names in slots.items()} | {
        f"Balance of {name}": verdict for name, verdict in verdicts.items()
    }


def _node(number: int | None) -> str:
    return "node unknown" if number in (None, -1) else f"node {number}"


def _pmem(host: HostFacts, buffer: PmemFacts | None) -> Rows:
    modules = Counter(
        _join(one.get("Capacity"), one.get("PartNumber"), _with("firmware {}", one.get("FWVersion")))
        for one in _get(host, "optane.modules") or []
    )
    size, namespaces = _get(buffer, "size"), _get(buffer, "namespaces") or []
    return {
        "Medium": _medium(host, buffer),
        "Modules": "; ".join(f"{count} × {kind}" for kind, count in modules.items()),
        "Region": _join(size and show_size(size), None if size is None else _node(_get(buffer, "node"))),
        "Interleave": _interleave(buffer),
        "Persistence domain": _get(buffer, "persistence_domain"),
        "Namespaces": "; ".join(_join(one["name"], one["mode"], show_size(one["size"])) for one in namespaces),
    }


def _block_devices(host: HostFacts) -> dict[str, str]:
    return {
        name: _join(
            *(one["medium"], one["model"], _with("firmware {}", one.get("firmware")), show_size(one["size"])),
            f"sectors of {show_size(one['sector'])}",
        )
        for name, one in (host.get("block") or {}).items()
        if one
    }


def nic(port: PortFacts | None) -> Rows:
    get = partial(_get, port)
    return {
        "Fault": get("fault"),
        "Link": _link(port) or NOT_REPORTED,
        "Device": _join(get("device"), get("interface"), _with("PCI id {}", get("pci_id"))),
        "Firmware": get("firmware") or NOT_REPORTED,
        "Driver": get("driver"),
        "Native flush": "offered" if get("native_flush") else None,
        "RDMA MTU": get("active_mtu"),
        "FEC": get("fec"),
        "Traffic class": get("traffic_class"),
        "Flow control": _join(*(f"{name} {value}" for name, value in (get("adapter.flow_control") or {}).items())),
        "PCIe": _join(_with("x{}", get("adapter.pcie.width")), _with("{} GT/s", get("adapter.pcie.speed"))),
        "PCIe read request": _with("{} B", get("adapter.read_request_bytes")),
        "Queueing": get("queueing"),
        "Routed by": _join(get("routed_by"), get("vrf")),
        "NUMA node": get("numa.nic_node"),
    }


def _swap(areas: list[SwapArea] | None) -> str:
    """Not every stored run has recorded it."""
    return "" if areas is None else "; ".join(_join(one["path"], show_size(one["bytes"])) for one in areas) or "none"


def _mitigations(host: HostFacts) -> dict[str, str]:
    found = _get(host, "system.mitigations") or {}
    unaffected = ", ".join(name for name, state in found.items() if state == "Not affected")
    return {**{name: state for name, state in found.items() if state != "Not affected"}, "Not affected": unaffected}


def _numbered(title: str, sections: Iterable[Rows]) -> dict[str, Rows]:
    """Each port and each buffer gets a section, and all but the first a number."""
    return {f"{title} {index + 1}" if index else title: rows for index, rows in enumerate(sections)}


def describe(host: HostFacts) -> Description:
    get, numa = partial(_get, host), numa_of(host)

    def platform(*names: str) -> str:
        return _join(*(get(f"system.platform.{name}") for name in names))

    managed = [row for row in audit_rows(host) if row.get("role") == "bios" and row["status"] != NOT_APPLICABLE]
    attributes = get("bios.attributes") or {}
    sections: dict[str, Rows] = {
        "Platform": {
            "System": platform("sys_vendor", "product_name") or NOT_REPORTED,
            "Board": platform("board_name"),
            "Virtual machine": {True: "yes", False: "no"}.get(get("system.virtual_machine"), NOT_REPORTED),
        },
        "CPU": {
            "Model": get("system.cpu.model") or NOT_REPORTED,
            "Microcode": get("system.cpu.microcode"),
            "Processors": get("system.cpu.sockets"),
            "Online": get("system.cpu.online"),
            "SMT": get("system.cpu.smt"),
            "Governor": _join(get("cpu.scaling_governor"), get("cpu.scaling_driver")),
            "Frequency": _with(
                "{} kHz", _join(get("cpu.scaling_min_freq"), get("cpu.scaling_max_freq"), separator=" to ")
            ),
            "Idle states": _join(*get("cpu.idle_states") or []),
            "Benchmark's CPUs": numa and _join(numa.get("cpus"), f"on node {numa['node']}"),
        },
        "DIMMs": _dimms(host) or {"Slots": NOT_REPORTED},
        **_numbered("PMem", [_pmem(host, buffer) for buffer in buffers_of(host)] or [_pmem(host, None)]),
        "Block devices": _block_devices(host),
        **_numbered("NIC", [nic(port) for port in ports_of(host)] or [nic(None)]),
        "BIOS": {
            "Version": platform("bios_vendor", "bios_version", "bios_date") or NOT_REPORTED,
            **{row["setting"]: row["found"] for row in managed},
        },
        "Kernel": {
            "System": get("system.os"),
            "Release": get("system.kernel"),
            "Swap": _swap(get("system.swap")),
            "Arguments": get("system.kernel_arguments"),
            "IOMMU": get("system.iommu"),
        },
        "Mitigations": _mitigations(host),
        "Versions": {
            **_fio(host, READING),
            **_fio(host, NATIVE, ", for the native flush"),
            **_fio(host, STREAMS, ", for block storage"),
            "librpmem": _join(get("rpmem.version"), _with("from {}", get("rpmem.origin"))),
            **{f"Module {name}": version for name, version in (get("system.modules") or {}).items()},
            # The row fio is that of our own build, if the plan has one.
            **{
                "fio, the package" if name == "fio" and get("fio") else name: version
                for name, version in (get("system.packages") or {}).items()
            },
        },
        ALL_BIOS_ATTRIBUTES: {
            name: value for name, value in attributes.items() if not NO_SETTING.match(f"bios.attributes.{name}")
        },
    }
    return {
        section: {label: str(value) for label, value in rows.items() if value not in (None, "")}
        for section, rows in sections.items()
    }


def side_by_side(first: Description, second: Description) -> dict[str, list[tuple[str, str, str]]]:
    both = {section: (first.get(section, {}), second.get(section, {})) for section in first | second}
    return {
        section: [(label, left.get(label, "–"), right.get(label, "–")) for label in left | right]
        for section, (left, right) in both.items()
    }
