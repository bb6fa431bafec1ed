"""RDMA devices, as sysfs and the rdma-core tools show them."""

import ipaddress
import os
import re
from typing import Iterator, List, NamedTuple, Optional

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


def own_devices(host: Host, interface: str) -> List[str]:
    chain = nic.pci_chain(host, interface)
    return sorted(path.name for path in chain[-1].glob("infiniband/*")) if chain else []


def soft_devices(host: Host, interface: str) -> List[str]:
    return [path.name for path in host.glob(DEVICES, "*") if host.read(path / "parent") == interface]


def roce_v2_gids(host: Host, interface: str, address: str) -> Iterator[Gid]:
    """The GIDs that stand for this address. Their indexes differ between hosts, and move when a link flaps."""
    wanted = "0000:0000:0000:0000:0000:ffff:{:02x}{:02x}:{:02x}{:02x}".format(*ipaddress.IPv4Address(address).packed)
    for port in host.glob(DEVICES, "*/ports/*"):
        # A table can have a thousand slots, nearly all empty, so it is read only as far as the caller asks.
        for slot in range(sum(1 for _ in os.scandir(str(port / "gids")))):
            if (
                host.read(port / f"gids/{slot}") == wanted
                and host.read(port / f"gid_attrs/types/{slot}") == ROCE_V2
                and host.read(port / f"gid_attrs/ndevs/{slot}") == interface
            ):
                yield Gid(port.parent.parent.name, int(port.name), slot, wanted)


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
    wanted = host.read(f"/sys/class/net/{interface}/address").replace(":", "")[-16:]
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
    return RdmaAttributes(int(mtu.group(1)), capabilities & FLUSH_CAPABILITIES == FLUSH_CAPABILITIES)


def mtu_within(frame_mtu: int, soft: bool) -> Optional[int]:
    """The largest RDMA payload that fits a frame beside the headers for which Linux reserves room."""
    return max((mtu for mtu in (256, 512, 1024, 2048, 4096) if mtu <= frame_mtu - (80 if soft else 96)), default=None)
