"""Where a NIC sits in its host. It is named by an interface or, where that name may change, by its PCI address."""

import re
from pathlib import Path
from typing import List, Optional

from ..base.host import Host
from ..base.problem import Problem

PCI_ADDRESS = re.compile(r"[0-9a-f]{4,}:[0-9a-f]{2}:[0-9a-f]{2}\.[0-7]")
INFINIBAND = "32"


def _device(host: Host, name: str) -> Path:
    if PCI_ADDRESS.fullmatch(name):
        if not host.path(f"/sys/bus/pci/devices/{name}").exists():
            raise Problem(f"There is no PCI device {name}.", "Write testbed_interface as `lspci -D` does.")
        return host.path(f"/sys/bus/pci/devices/{name}").resolve()
    names = [path.name for path in host.glob("/sys/class/net", "*") if path.is_dir()]
    if name not in names:
        others = ", ".join(other for other in names if other != "lo") or "none"
        raise Problem(
            f"There is no network interface {name!r}; this host has {others}.",
            "Set testbed_interface to the one on the test link.",
        )
    netdev = host.path(f"/sys/class/net/{name}")
    lower = list(netdev.glob("lower_*"))
    return ((lower[0] if len(lower) == 1 else netdev) / "device").resolve()


def pci_chain(host: Host, name: str) -> List[Path]:
    """The PCI devices from the root port down to the NIC. A VLAN counts as the interface under it."""
    if not name:
        return []
    device = _device(host, name)
    return [path for path in reversed([device, *device.parents]) if PCI_ADDRESS.fullmatch(path.name)]


def interface_of(host: Host, name: str) -> Optional[str]:
    """Returns None for a PCI device that has no interface now, such as an InfiniBand port without IPoIB."""
    device = _device(host, name)
    if not PCI_ADDRESS.fullmatch(name):
        return name
    found = sorted(path.name for pattern in ("net/*", "virtio*/net/*") for path in device.glob(pattern))
    if len(found) > 1:
        raise Problem(f"{name} has the interfaces {', '.join(found)}.", "Set testbed_interface to one of them.")
    return found[0] if found else None


def is_backed(host: Host, interface: str) -> bool:
    """Says whether a device lies under the interface, also through bonds and VLANs. A veth has none."""
    place = f"/sys/class/net/{interface}"
    lower = [path.name[len("lower_") :] for path in host.glob(place, "lower_*")]
    return host.path(f"{place}/device").exists() or any(is_backed(host, name) for name in lower)


def is_infiniband(host: Host, interface: str) -> bool:
    return host.read(f"/sys/class/net/{interface}/type") == INFINIBAND


def pci_id(host: Host, device: Path) -> str:
    return ":".join(host.read(device / name)[2:] for name in ("vendor", "device"))
