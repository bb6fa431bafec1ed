"""RDMA devices, as sysfs and the rdma-core tools show them."""

import ipaddress
import os
import re
from pathlib import Path
from typing import Any, Iterator, List, Mapping, NamedTuple, Optional

from ..base.host import Host
from ..base.problem import Problem
from ..hardware import nic

DEVICES = "/sys/class/infiniband"
ROCE_V1, ROCE_V2 = "IB/RoCE v1", "RoCE v2"
# IB_UVERBS_DEVICE_FLUSH_GLOBAL and IB_UVERBS_DEVICE_FLUSH_PERSISTENT. librpma flushes natively only with both.
FLUSH_CAPABILITIES = 1 << 38 | 1 << 39


class Gid(NamedTuple):
    device: str
    port: int
    slot: int
    value: str

    @property
    def port_directory(self) -> str:
        return f"{DEVICES}/{self.device}/ports/{self.port}"


class RdmaAttributes(NamedTuple):
    active_mtu: int
    native_flush: bool
    atomics: bool
    on_demand_paging: bool


def own_devices(host: Host, interface: str) -> List[str]:
    """The NIC's RDMA devices, and any Soft-iWARP that the user has put on the interface."""
    of_cards = {path.name for card in nic.pci_devices(host, interface) for path in card.glob("infiniband/*")}
    return sorted(of_cards.union(gid.device for gid in iwarp_gids(host, interface)))


def soft_devices(host: Host, interface: str) -> List[str]:
    """Returns its Soft-RoCE devices. The kernel takes none on a VLAN, whose parent's device serves it."""
    base = nic.vlan_stack(host, interface)[0]
    return [path.name for path in host.glob(DEVICES, "*") if host.read(path / "parent") == base]


def _slots(port: Path) -> range:
    return range(sum(1 for _ in os.scandir(str(port / "gids"))))


def has_roce_v2(host: Host, port: Path) -> bool:
    """Even without an address, a port has a link-local GID of each version that it can do."""
    return any(host.read(port / f"gid_attrs/types/{slot}") == ROCE_V2 for slot in _slots(port))


def roce_gids(host: Host, interface: str, address: str, version: str = ROCE_V2) -> Iterator[Gid]:
    """The GIDs that stand for this address. Their indexes differ between hosts, and move when a link flaps."""
    packed = ipaddress.ip_address(address).packed.rjust(6, b"\xff").rjust(16, b"\0")
    # Hyper-V pairs its own interface, which has the address, with a virtual function that has the RDMA device.
    names = {interface, *(() if nic.kind_of(host, interface) else nic.lowers(host, interface))}
    wanted = ":".join(packed[at : at + 2].hex() for at in range(0, len(packed), 2))
    for port in host.glob(DEVICES, "*/ports/*"):
        # A table can have a thousand slots, nearly all empty, so it is read only as far as the caller asks.
        for slot in _slots(port):
            if (
                host.read(port / f"gids/{slot}") == wanted
                and host.read(port / f"gid_attrs/types/{slot}") == version
                and host.read(port / f"gid_attrs/ndevs/{slot}") in names
            ):
                yield Gid(port.parent.parent.name, int(port.name), slot, wanted)


def is_iwarp(host: Host, device: str) -> bool:
    return host.read(f"{DEVICES}/{device}/node_type").endswith(": RNIC")


def iwarp_gids(host: Host, interface: str) -> Iterator[Gid]:
    """An iWARP port has one GID, made of its interface's hardware address. It also serves that one's VLANs."""
    names = {*nic.vlan_stack(host, interface), *nic.physical_ports(host, interface)}
    for port in host.glob(DEVICES, "*/ports/*"):
        device = port.parent.parent.name
        if is_iwarp(host, device) and host.read(port / "gid_attrs/ndevs/0") in names:
            yield Gid(device, int(port.name), 0, host.read(port / "gids/0"))


def roce_v1_twin(host: Host, gid: Gid) -> Optional[int]:
    """The index of the same address as RoCEv1. The kernel adds that one first."""
    interface = host.read(f"{gid.port_directory}/gid_attrs/ndevs/{gid.slot}")
    wanted = {"gids": gid.value, "gid_attrs/types": ROCE_V1, "gid_attrs/ndevs": interface}
    for slot in reversed(range(gid.slot)):
        if all(host.read(f"{gid.port_directory}/{name}/{slot}") == value for name, value in wanted.items()):
            return slot
    return None


def infiniband_gids(host: Host, interface: str) -> Iterator[Gid]:
    """An IPoIB interface's hardware address ends in its port's GID."""
    wanted = nic.attribute(host, interface, "address").replace(":", "")[-16:]
    for port in host.glob(DEVICES, "*/ports/*"):
        value = host.read(port / "gids/0")
        if wanted and value.replace(":", "").endswith(wanted):
            yield Gid(port.parent.parent.name, int(port.name), 0, value)


def port_is_active(host: Host, gid: Gid) -> bool:
    return host.read(f"{gid.port_directory}/state").endswith(": ACTIVE")


def query(host: Host, gid: Gid) -> RdmaAttributes:
    remedy = "Install the NIC's verbs provider."
    report = host.run(["ibv_devinfo", "-v", "-d", gid.device, "-i", str(gid.port)], remedy)
    mtu = re.search(r"active_mtu:\s+(\d+)", report)
    if not mtu:
        raise Problem(f"ibv_devinfo shows no active_mtu for {gid.device}.", remedy)
    flags = re.search(r"device_cap_flags_ex:\s+(0x\w+)", report)
    capabilities = int(flags.group(1), 16) if flags else 0
    atomics = not re.search(r"^\s*atomic_cap:\s+ATOMIC_NONE", report, re.MULTILINE)
    # librpma asks for the same.
    paging = re.search(r"rc_odp_caps:((?:\s+SUPPORT_\w+)*)", report) if "\tODP_SUPPORT\n" in report else None
    pages = bool(paging and {"SUPPORT_READ", "SUPPORT_WRITE"} <= set(paging.group(1).split()))
    return RdmaAttributes(int(mtu.group(1)), capabilities & FLUSH_CAPABILITIES == FLUSH_CAPABILITIES, atomics, pages)


def mtu_within(frame_mtu: int, soft: bool) -> Optional[int]:
    """The largest RDMA payload that fits a frame beside the headers for which Linux reserves room."""
    return max((mtu for mtu in (256, 512, 1024, 2048, 4096) if mtu <= frame_mtu - (80 if soft else 96)), default=None)


def why_incompatible(one: Mapping[str, Any], other: Mapping[str, Any]) -> str:
    """Takes the records of two links. The reason is empty if their RDMA devices can talk to each other."""
    kinds = [{"Soft-RoCE": "RoCEv2"}.get(kind, kind) for kind in (link.get("transport", "") for link in (one, other))]
    if kinds[0] == kinds[1]:
        return ""
    return f"One end has {kinds[0]} and the other {kinds[1]}. To measure these, set both NICs to one kind of RDMA."
