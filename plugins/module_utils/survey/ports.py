"""The interfaces that could carry a test link. Nothing is loaded or brought up to find out."""

import json
from pathlib import Path
from typing import Any, Dict, List, Optional, Set

from ..base.host import Host
from ..hardware import nic, numa_nodes
from ..network import netdev, pcie, rdma, routes

PortRecord = Dict[str, Any]
# Of PCI devices: Ethernet and InfiniBand controllers, and the vendors that make hardly any without RDMA.
NETWORK_CLASS, RDMA_VENDORS = "0x02", {"15b3": "mlx5_ib or mlx4_ib"}
# Intel's E800 series has RDMA, and the driver `ice`.
RDMA_DRIVERS = {"ice": "irdma"}


def _rdma_port(host: Host, interface: str, devices: List[str]) -> Optional[Path]:
    number = nic.port_number(host, nic.physical_ports(host, interface)[0])
    ports = [port for device in devices for port in host.glob(f"{rdma.DEVICES}/{device}/ports", "*")]
    return next((port for port in ports if port.name == str(number)), ports[0] if ports else None)


def _link_layer(host: Host, port: Path) -> str:
    if host.read(port / "link_layer") == "InfiniBand":
        return "InfiniBand"
    if rdma.is_iwarp(host, port.parent.parent.name):
        return "iWARP"
    return "RoCEv2" if rdma.has_roce_v2(host, port) else "RoCEv1"


def _rdma_of(host: Host, port: Optional[Path]) -> Optional[Dict[str, Any]]:
    if port is None:
        return None
    rate = host.read(port / "rate").partition(" ")[0]
    return {
        "device": port.parent.parent.name,
        "port": int(port.name),
        "link_layer": _link_layer(host, port),
        "state": host.read(port / "state").partition(": ")[2],
        "gbps": float(rate) if rate else None,
    }


def _state(host: Host, interface: str) -> str:
    if not nic.is_up(host, interface):
        return "down"
    return "up" if nic.has_carrier(host, interface) else "no carrier"


def _is_enslaved(host: Host, interface: str) -> bool:
    return host.path(f"{nic.INTERFACES}/{interface}/master").exists() and not routes.vrf_of(host, interface)


def _is_overlay(host: Host, interface: str) -> bool:
    """Such as a macvlan or a VXLAN, which would pass for the NIC under it. Hyper-V's NIC over its VF is none."""
    is_stacked = nic.lowers(host, interface) and not host.path(f"{nic.INTERFACES}/{interface}/device").exists()
    return bool(is_stacked) and nic.kind_of(host, interface) not in ("bond", "vlan", "bridge")


def _routes(host: Host) -> List[Dict[str, Any]]:
    """Of all routing tables. Only those of another table than the main one name theirs."""
    return list(json.loads(host.run(["ip", "-json", "-4", "route", "show", "table", "all"]) or "[]"))


def _routed_networks(host: Host) -> Dict[str, str]:
    """Returns the interface by which each network behind a router is reached. The preferred route is listed first."""
    usable = (one for one in reversed(_routes(host)) if "gateway" in one and "table" not in one)
    return {one["dst"]: one["dev"] for one in usable if one["dst"] != "default"}


def _describe(host: Host, name: str, addresses: List[str], routed: Dict[str, str], gateways: Set[str]) -> PortRecord:
    speed, chain = nic.attribute(host, name, "speed"), nic.pci_chain(host, name)
    return {
        "interface": name,
        "kind": nic.kind_of(host, name),
        "ports": nic.physical_ports(host, name),
        "backed": nic.is_backed(host, name),
        "state": _state(host, name),
        "speed_mbps": int(speed) if speed.isdigit() else None,
        "mtu": int(nic.attribute(host, name, "mtu")),
        "node": numa_nodes.nic_node(host, name),
        "addresses": netdev.assigned(addresses),
        "routes": sorted(network for network, interface in routed.items() if interface == name),
        "has_gateway": name in gateways,
        "carries_ssh": netdev.carries_ssh(host, name),
        "rdma": _rdma_of(host, _rdma_port(host, name, rdma.own_devices(host, name))),
        "soft_device": next(iter(rdma.soft_devices(host, name)), ""),
        "pcie": pcie.link(host, chain) if chain else None,
    }


def _without_ipoib(host: Host) -> List[PortRecord]:
    """An InfiniBand port has no interface until ib_ipoib is loaded. Its PCI address stands for it."""
    cards = {path.resolve() for path in host.glob(rdma.DEVICES, "*/device")}
    return [
        {
            **{"interface": card.name, "kind": "", "ports": [], "backed": True, "state": "down", "speed_mbps": None},
            **{"mtu": None, "node": numa_nodes.nic_node(host, card.name), "addresses": [], "carries_ssh": False},
            **{"routes": [], "has_gateway": False},
            "rdma": _rdma_of(host, port),
            "soft_device": "",
            "pcie": pcie.link(host, nic.pci_chain(host, card.name)),
        }
        for card in sorted(cards)
        if nic.PCI_ADDRESS.fullmatch(card.name) and not any(card.glob("net/*"))
        for port in sorted(card.glob("infiniband/*/ports/1"))
        if host.read(port / "link_layer") == "InfiniBand"
    ]


def survey(host: Host) -> List[PortRecord]:
    """A port of a bond or a bridge is left out: the interface above it stands for it."""
    held, routed = netdev.addresses(host), _routed_networks(host)
    names = [name for name in held if name != "lo" and not _is_enslaved(host, name) and not _is_overlay(host, name)]
    hops = (hop for route in _routes(host) for hop in route.get("nexthops", [route]))
    gateways = {hop["dev"] for hop in hops if "gateway" in hop or "via" in hop}
    return [_describe(host, name, held[name], routed, gateways) for name in names] + _without_ipoib(host)


def other_rdma_devices(host: Host, ports: List[PortRecord]) -> Dict[str, str]:
    """Returns the RDMA devices that belong to none of these ports, such as Amazon's EFA, each with its driver."""
    listed = {name for port in ports for name in (port["soft_device"], *rdma.own_devices(host, port["interface"]))}
    return {
        path.name: (path / "device/driver").resolve().name if (path / "device/driver").exists() else "unknown"
        for path in host.glob(rdma.DEVICES, "*")
        if path.name not in listed
    }


def networks_in_use(host: Host) -> List[str]:
    """Returns the networks of all IPv4 addresses and routes, in any routing table."""
    held = [address for addresses in netdev.addresses(host).values() for address in addresses if ":" not in address]
    return sorted({*held, *(route["dst"] for route in _routes(host))} - {"default"})


def lacking_drivers(host: Host) -> Dict[str, str]:
    """The NICs that could do RDMA and have no RDMA device, each with the kernel module that would give it one."""
    found = {}
    for card in host.glob("/sys/bus/pci/devices", "*"):
        module = RDMA_VENDORS.get(nic.pci_id(host, card)[:4]) or RDMA_DRIVERS.get((card / "driver").resolve().name)
        # Under RoCE LAG, the card's other function has the device.
        functions = card.parent.glob(f"{card.name.rpartition('.')[0]}.*/infiniband/*")
        if module and host.read(card / "class").startswith(NETWORK_CLASS) and not any(functions):
            found[card.name] = module
    return found
