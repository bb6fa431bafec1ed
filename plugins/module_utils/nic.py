"""Where a network interface sits in its host."""

import re
from pathlib import Path
from typing import List

from .host import Host
from .problem import Problem

PCI_ADDRESS = re.compile(r"[0-9a-f]{4,}:[0-9a-f]{2}:[0-9a-f]{2}\.[0-7]")


def directory(host: Host, interface: str) -> Path:
    names = [path.name for path in host.glob("/sys/class/net", "*") if path.is_dir()]
    if interface not in names:
        others = ", ".join(name for name in names if name != "lo") or "none"
        raise Problem(
            f"There is no network interface {interface!r}; this host has {others}.",
            "Set testbed_interface to the one on the test link.",
        )
    return host.path(f"/sys/class/net/{interface}")


def pci_chain(host: Host, interface: str) -> List[Path]:
    """The PCI devices from the root port down to the NIC. A VLAN counts as the interface under it."""
    netdev = directory(host, interface)
    lower = list(netdev.glob("lower_*"))
    device = ((lower[0] if len(lower) == 1 else netdev) / "device").resolve()
    return [path for path in reversed([device, *device.parents]) if PCI_ADDRESS.fullmatch(path.name)]


def pci_id(host: Host, device: Path) -> str:
    return ":".join(host.read(device / name)[2:] for name in ("vendor", "device"))
