"""Where a NIC sits in its host. It is named by an interface or, where that name may change, by its PCI address."""

import re
from pathlib import Path
from typing import List, Optional

from ..base.host import Host
from ..base.problem import Problem

PCI_ADDRESS = re.compile(r"[0-9a-f]{4,}:[0-9a-f]{2}:[0-9a-f]{2}\.[0-7]")
INTERFACES = "/sys/class/net"
INFINIBAND = "32"
IFF_UP = 1


def attribute(host: Host, interface: str, name: str) -> str:
    return host.read(f"{INTERFACES}/{interface}/{name}")


def is_up(host: Host, interface: str) -> bool:
    """Says whether it has been set up, which it can be without a cable."""
    return bool(int(attribute(host, interface, "flags") or "0", 16) & IFF_UP)


def has_carrier(host: Host, interface: str) -> bool:
    return attribute(host, interface, "carrier") == "1"


def port_number(host: Host, interface: Optional[str]) -> int:
    """A card with one PCI function for two ports numbers its interfaces. Any other has only port 1."""
    return int(attribute(host, str(interface), "dev_port") or 0) + 1


def lowers(host: Host, interface: str) -> List[str]:
    """A VLAN's parent, or the ports of a bond or a bridge."""
    return [path.name[len("lower_") :] for path in host.glob(f"{INTERFACES}/{interface}", "lower_*")]


def uppers(host: Host, interface: str) -> List[str]:
    return [path.name[len("upper_") :] for path in host.glob(f"{INTERFACES}/{interface}", "upper_*")]


def kind_of(host: Host, interface: str) -> str:
    """Such as `vlan`, `bond` or `bridge`. It is empty for a plain interface."""
    found = re.search(r"^DEVTYPE=(.*)", attribute(host, interface, "uevent"), re.MULTILINE)
    return found.group(1) if found else ""


def physical_ports(host: Host, interface: str) -> List[str]:
    """The interfaces at the bottom of any VLANs and bonds. For a plain one, that is itself."""
    return [port for lower in lowers(host, interface) for port in physical_ports(host, lower)] or [interface]


def vlan_stack(host: Host, interface: str) -> List[str]:
    """From the interface that a VLAN stands on, up to the VLAN. RDMA devices belong to the first."""
    below = lowers(host, interface) if kind_of(host, interface) == "vlan" else []
    return [*vlan_stack(host, below[0]), interface] if below else [interface]


def active_port_file(host: Host, interface: str) -> str:
    """It names the one port that carries an active-backup bond's traffic. For anything else it reads as empty."""
    return f"{INTERFACES}/{vlan_stack(host, interface)[0]}/bonding/active_slave"


def _device(host: Host, name: str) -> Path:
    if PCI_ADDRESS.fullmatch(name):
        if not host.path(f"/sys/bus/pci/devices/{name}").exists():
            raise Problem(f"There is no PCI device {name}.", "Write testbed_interface as `lspci -D` does.")
        return host.path(f"/sys/bus/pci/devices/{name}").resolve()
    if "/" in name or name in ("", ".", "..") or not host.path(f"{INTERFACES}/{name}").is_dir():
        names = [path.name for path in host.glob(INTERFACES, "*") if path.is_dir()]
        others = ", ".join(other for other in names if other != "lo") or "none"
        raise Problem(
            f"There is no network interface {name!r}; this host has {others}.",
            "Name the one on the test link in testbed_interface or testbed_rails.",
        )
    ports = sorted(physical_ports(host, name), key=lambda port: port != host.read(active_port_file(host, name)))
    devices = [host.path(f"{INTERFACES}/{port}/device").resolve() for port in ports]
    # Under RoCE LAG, one port's function has the RDMA device of the whole bond.
    return next((device for device in devices if any(device.glob("infiniband/*"))), devices[0])


def chain_of(device: Path) -> List[Path]:
    return [path for path in reversed([device, *device.parents]) if PCI_ADDRESS.fullmatch(path.name)]


def pci_chain(host: Host, name: str) -> List[Path]:
    """The PCI devices from the root port down to the NIC. A VLAN or a bond counts as a port under it."""
    return chain_of(_device(host, name)) if name else []


def pci_devices(host: Host, name: str) -> List[Path]:
    """The PCI function of each physical port."""
    ports = [name] if not name or PCI_ADDRESS.fullmatch(name) else physical_ports(host, name)
    return [chain[-1] for chain in (pci_chain(host, port) for port in ports) if chain]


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
    return any(host.path(f"{INTERFACES}/{port}/device").exists() for port in physical_ports(host, interface))


def driver(host: Host, interface: str) -> Optional[str]:
    """With its version, which as a rule only a vendor's own driver states."""
    link = host.path(f"{INTERFACES}/{physical_ports(host, interface)[0]}/device/driver")
    return f"{link.resolve().name} {host.read(link / 'module/version')}".strip() if link.exists() else None


def is_infiniband(host: Host, interface: str) -> bool:
    return attribute(host, interface, "type") == INFINIBAND


def pci_id(host: Host, device: Path) -> str:
    return ":".join(host.read(device / name)[2:] for name in ("vendor", "device"))
