"""The record of one host, as the provisioning modules describe it and a run's manifest stores it.

tests/unit/plugin_utils/hosts/test_record.py holds these types against what the modules return.
"""

import re
from typing import Any, Literal, NotRequired, TypedDict, TypeVar

from ...module_utils.base.problem import Problem

Section = TypeVar("Section")
FioBuild = Literal["fio", "fio_native", "fio_streams"]


class Guard(TypedDict):
    """A reading that must not change during a point. module_utils/settings/guards.py makes and checks them."""

    what: str
    value: NotRequired[str]
    path: NotRequired[str]
    argv: NotRequired[list[str]]
    offset: NotRequired[int]
    mask: NotRequired[int]
    exclusive: NotRequired[bool]
    # The process that is to load each CPU, and the percentage that the CPU must reach.
    workers: NotRequired[dict[str, int]]
    least: NotRequired[int]


class SettingRow(TypedDict):
    """How a role found one setting."""

    role: str
    setting: str
    wanted: str
    found: str
    status: str
    remedy: str
    needs_reboot: NotRequired[bool]
    holds_reboot: NotRequired[bool]
    # No role can set it.
    by_hand: NotRequired[bool]
    # The number of the rail that it is of.
    rail: NotRequired[int]


class Dimm(TypedDict):
    slot: str
    kind: str
    bytes: int
    bank: str
    type: NotRequired[str | None]
    speed: NotRequired[str | None]
    configured_speed: NotRequired[str | None]
    part: NotRequired[str | None]


class SocketBalance(TypedDict):
    dimms: int
    verdict: str


class PcieLink(TypedDict):
    """A PCIe link as the device at one of its ends describes it. Speeds are in GT/s."""

    pci: str
    width: int | None
    max_width: int | None
    speed: float | None
    max_speed: float | None


class Device(TypedDict):
    """A NIC, a GPU or a PMem region, with its place in the host."""

    kind: str
    names: list[str]
    socket: int | None
    # The speed of a NIC's fastest port.
    mbps: int | None
    # From the root port down to the device.
    pcie: list[PcieLink]


class SwapArea(TypedDict):
    path: str
    bytes: int
    priority: int


class SystemFacts(TypedDict):
    virtual_machine: bool
    platform: dict[str, str | None]
    cpu: dict[str, str | None]
    memory: str | None
    swap: NotRequired[list[SwapArea]]
    dimms: list[Dimm] | None
    population: dict[str, SocketBalance]
    iommu: str
    devices: NotRequired[list[Device]]
    os: str | None
    kernel: str
    kernel_arguments: str
    mitigations: dict[str, str]
    packages: dict[str, str]
    binaries: dict[str, str | None]
    modules: dict[str, str | None]
    # The only one is the boot id.
    guards: list[Guard]


class BiosDdio(TypedDict):
    state: str | None
    writable: bool
    verified: bool
    attributes: dict[str, object]


class BiosFacts(TypedDict):
    source: str
    attributes: dict[str, object]
    ddio: BiosDdio


class CpuFacts(TypedDict):
    scaling_driver: str | None
    scaling_governor: str | None
    scaling_min_freq: str | None
    scaling_max_freq: str | None
    idle_states: list[str]
    guards: list[Guard]


class AdapterFacts(TypedDict):
    pci: str | None
    firmware_options: dict[str, str] | None
    # infiniband, ethernet or auto, if a run can switch it.
    link_type: NotRequired[str]
    pcie: NotRequired[dict[str, float | None]]
    read_request_bytes: NotRequired[int | None]
    flow_control: NotRequired[dict[str, object]]


class RdmaPortFacts(TypedDict, total=False):
    """A link that carries only IP has none of these."""

    active_mtu: int
    # Only if so. The port's own MTU is then larger than `active_mtu`, which connections through the VLAN get.
    vlan_limits_mtu: bool
    device: str
    port: int
    gid: str
    gid_index: int
    gid_index_v1: int | None
    traffic_class: int
    native_flush: bool
    atomics: bool
    on_demand_paging: bool
    fec: str | None
    firmware: str | None


class PhysicalPort(TypedDict):
    interface: str
    speed_mbps: int | None
    # The most that the port says it can do.
    most_mbps: int | None
    # roce_speed_mbps and roce_pcie_width.
    wanted_mbps: int | None
    wanted_width: int | None
    # From the root port down to the card.
    pcie: list[PcieLink]


class LinkFacts(RdmaPortFacts):
    interface: str
    address: str
    mtu: int
    speed_mbps: int | None
    pci_id: str | None
    driver: NotRequired[str | None]
    transport: str
    soft: bool
    # Only for a bond or a VLAN, the physical interfaces under it.
    ports: NotRequired[list[str]]
    # The ports that carry its traffic.
    physical_ports: NotRequired[list[PhysicalPort]]
    # Only for InfiniBand, such as `40 Gb/sec (4X QDR)`.
    infiniband_rate: NotRequired[str]
    # Only if a queueing discipline shapes what it sends: that in tc's words, and its rate if it has one.
    queueing: NotRequired[str]
    shaped_mbps: NotRequired[float]
    # Only for a rail whose routes are not chosen by the destination alone: what chooses them, and the name of a VRF.
    routed_by: NotRequired[str]
    vrf: NotRequired[str]
    # Where perftest's two ends meet if they cannot at `address`. InfiniBand without IPoIB has an empty `address`.
    side_address: NotRequired[str]
    guards: list[Guard]


class NumaFacts(TypedDict):
    node: int
    nic_node: int | None
    cpus: str
    # The words before a command that bind it to the node.
    prefix: list[str]
    # The nodes on the same socket, which all count as local.
    socket_nodes: NotRequired[list[int]]
    # A node of another socket, if there is one.
    remote_node: NotRequired[int]
    # Only if the node has no memory of its own.
    memory_node: NotRequired[int]
    # Only if there is any, the nearest node that has memory and no CPUs, as CXL memory does.
    cpuless_node: NotRequired[int]


class FioFacts(TypedDict):
    binary: str
    version: str
    sha256: str
    librpma: dict[str, str] | None
    native_flush: bool
    sources: dict[str, object] | None
    # Each librpma engine with its options.
    engines: dict[str, list[str]]
    streams_engine: str | None


class RpmemFacts(TypedDict):
    driver: str
    rpmemd: str
    ssh: str
    origin: str
    version: str


class OptaneFacts(TypedDict):
    # Each module as ipmctl describes it.
    modules: list[dict[str, str]]


class NamespaceFacts(TypedDict):
    dev: str
    name: str
    uuid: str
    mode: str
    size: int
    usable: int
    device: str | None


class RegionFacts(TypedDict, total=False):
    """A host without PMem has none of these."""

    region: str | None
    node: int
    size: int
    interleave_ways: int
    medium: str
    persistent: bool
    persistence_domain: str
    namespaces: list[NamespaceFacts]


class PmemFacts(RegionFacts):
    # The device DAX that is measured.
    device: str | None
    guards: list[Guard]


class BlockFacts(TypedDict):
    medium: str
    id: str
    model: str
    size: int
    sector: int
    discards: bool
    persistent: str
    node: NotRequired[int]
    firmware: NotRequired[str]
    # It changes when the device is made again under the same id, and so has lost what was written to it.
    made: NotRequired[str]


class DdioFacts(TypedDict):
    state: str
    source: str
    # The states in which points can be measured, and how to reach the other if there is only one.
    states: list[str]
    how: NotRequired[str]
    trust: NotRequired[str]
    root_port: str | None
    pci_id: str | None
    guards: list[Guard]


class AuditFacts(TypedDict):
    settings: list[SettingRow]


# What a state's role has read back. Each kind of state defines its own fields.
ReadBack = dict[str, Any]


class PortFacts(LinkFacts):
    """One of a host's ports: its link with the guards, its NIC, and where the processes run that use it."""

    # It is None for a link that carries only IP.
    adapter: AdapterFacts | None
    numa: NumaFacts | None
    # Why a rail cannot be used. Its other facts are then empty.
    fault: NotRequired[str]


class WholeHostFacts(TypedDict):
    """What belongs to no port and no buffer. A section is None if its role was not needed, or met a fault."""

    system: SystemFacts | None
    bios: BiosFacts | None
    cpu: CpuFacts | None
    fio: FioFacts | None
    fio_native: NotRequired[FioFacts | None]
    fio_streams: NotRequired[FioFacts | None]
    optane: OptaneFacts | None
    block: dict[str, BlockFacts | None] | None
    rpmem: RpmemFacts | None
    ddio: DdioFacts | None
    # The builds, programs and kernel modules that the host cannot have, each with the reason.
    unavailable: NotRequired[dict[str, str]]


class RoleFacts(WholeHostFacts):
    """What the roles have found, as each returns it. An audit shows a NIC whose link is down, which is no port yet."""

    adapter: AdapterFacts | None
    link: LinkFacts | None
    numa: NumaFacts | None
    pmem: PmemFacts | None
    # With testbed_rails, what the roles have found of each. The sections above are then those of the first sound one.
    rails: NotRequired[list[dict[str, Any]]]


class HostFacts(WholeHostFacts):
    """A host's record. Its ports and buffers are reached through flows.py."""

    ports: list[PortFacts]
    buffers: list[PmemFacts]
    # Where the processes run if the plan needs no link. Otherwise each port says so.
    portless_numa: NumaFacts | None
    audit: NotRequired[AuditFacts]
    # While a point is measured, this holds what each state's role has read back on the host.
    entered: NotRequired[dict[str, ReadBack]]


class ProvisionResult(TypedDict):
    """What the provision role exports as `provision_found` after each pass over a host."""

    settings: list[SettingRow]
    # The packages that are still to be installed.
    missing: list[str]
    # Whether packages are missing, or anything else that lets the checks see more.
    needs_installing: bool
    # Whether a setting that needs a reboot is not as wanted.
    needs_staging: bool
    # Whether the pass found all as wanted, so that another would change nothing and learn nothing.
    settled: bool
    lease: str | None
    # For each section of the facts that a plan may do without, whether this one needs it.
    needs: dict[str, bool]
    facts: RoleFacts
    record: HostFacts


def required(section: Section | None) -> Section:
    """Returns a section of the record that provisioning must have filled for this plan."""
    if section is None:
        raise Problem("A host's record lacks something that this point needs.", "Run site.yml with the same suites.")
    return section


def package_version(host: HostFacts, name: str) -> tuple[int, ...]:
    """It is empty for a program that came from elsewhere."""
    system = host.get("system")
    version = system.get("packages", {}).get(name, "") if system else ""
    return tuple(map(int, re.findall(r"\d+", version)[:3]))


def block_device(host: HostFacts, name: str) -> BlockFacts:
    return required(required(host["block"])[name])


def boot_id(host: HostFacts) -> str | None:
    return next((guard["value"] for guard in required(host["system"])["guards"]), None)
