"""RDMA devices, as sysfs and the rdma-core tools show them."""

import contextlib
import ipaddress
import os
import re
from pathlib import Path
from typing import Iterator, List, NamedTuple, Optional

from .host import Host
from .problem import Problem

DEVICES = "/sys/class/infiniband"
CM_SETTINGS = "/sys/kernel/config/rdma_cm"
ROCE_V2 = "RoCE v2"


class Gid(NamedTuple):
    device: str
    port: int
    slot: int
    value: str

    @property
    def port_directory(self) -> str:
        return f"{DEVICES}/{self.device}/ports/{self.port}"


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


def active_mtu(host: Host, gid: Gid) -> int:
    report = host.run(["ibv_devinfo", "-d", gid.device, "-i", str(gid.port)], "Install the NIC's verbs provider.")
    match = re.search(r"active_mtu:\s+(\d+)", report)
    if not match:
        raise Problem(f"ibv_devinfo shows no active_mtu for {gid.device}.", "Install the NIC's verbs provider.")
    return int(match.group(1))


def mtu_within(frame_mtu: int, soft: bool) -> Optional[int]:
    """The largest RDMA payload that fits a frame beside the headers for which Linux reserves room."""
    return max((mtu for mtu in (256, 512, 1024, 2048, 4096) if mtu <= frame_mtu - (80 if soft else 96)), default=None)


@contextlib.contextmanager
def default_mode_setting(host: Host, gid: Gid) -> Iterator[Path]:
    """The file that says which RoCE version rdma_cm uses. It exists on request; its value outlives it."""
    directory = host.path(CM_SETTINGS) / gid.device
    requested = not directory.exists()
    if requested:
        directory.mkdir()
    try:
        yield directory / f"ports/{gid.port}/default_roce_mode"
    finally:
        if requested:
            directory.rmdir()
