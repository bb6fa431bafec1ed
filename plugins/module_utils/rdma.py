"""RDMA devices, as sysfs and the rdma-core tools show them."""

import contextlib
import ipaddress
import os
import re
from pathlib import Path
from typing import Iterator, List, NamedTuple, Optional

from . import nic
from .host import Host
from .problem import Problem

DEVICES = "/sys/class/infiniband"
CM_SETTINGS = "/sys/kernel/config/rdma_cm"
ROCE_V2 = "RoCE v2"
# IB_UVERBS_DEVICE_FLUSH_GLOBAL and IB_UVERBS_DEVICE_FLUSH_PERSISTENT.
FLUSH_CAPABILITIES = 1 << 38 | 1 << 39


class Gid(NamedTuple):
    device: str
    port: int
    slot: int
    value: str

    @property
    def port_directory(self) -> str:
        return f"{DEVICES}/{self.device}/ports/{self.port}"


class Attributes(NamedTuple):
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


def port_is_active(host: Host, gid: Gid) -> bool:
    return host.read(f"{gid.port_directory}/state").endswith(": ACTIVE")


def query(host: Host, gid: Gid) -> Attributes:
    remedy = "Install the NIC's verbs provider."
    report = host.run(["ibv_devinfo", "-v", "-d", gid.device, "-i", str(gid.port)], remedy)
    mtu = re.search(r"active_mtu:\s+(\d+)", report)
    if not mtu:
        raise Problem(f"ibv_devinfo shows no active_mtu for {gid.device}.", remedy)
    flags = re.search(r"device_cap_flags_ex:\s+(0x\w+)", report)
    return Attributes(int(mtu.group(1)), bool(flags and int(flags.group(1), 16) & FLUSH_CAPABILITIES))


def mtu_within(frame_mtu: int, soft: bool) -> Optional[int]:
    """The largest RDMA payload that fits a frame beside the headers for which Linux reserves room."""
    return max((mtu for mtu in (256, 512, 1024, 2048, 4096) if mtu <= frame_mtu - (80 if soft else 96)), default=None)


@contextlib.contextmanager
def cm_defaults(host: Host, gid: Gid) -> Iterator[Path]:
    """The directory of rdma_cm's settings for the port. It exists on request; their values outlive it."""
    directory = host.path(CM_SETTINGS) / gid.device
    requested = not directory.exists()
    if requested:
        directory.mkdir()
    try:
        yield directory / f"ports/{gid.port}"
    finally:
        if requested:
            directory.rmdir()


def traffic_class(host: Host, gid: Gid) -> int:
    """What rdma_cm, and so fio, marks its packets with. It selects the lossless queue where there is one."""
    with cm_defaults(host, gid) as defaults:
        return int(host.read(defaults / "default_roce_tos") or 0)
