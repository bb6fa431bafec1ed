"""A host's sockets, PCIe switches, NICs, GPUs and PMem as a tree."""

from typing import NamedTuple

from ..model.flows import ports_of
from ..model.grouping import grouped
from ..model.host_facts import Device, HostFacts, PcieLink


class Node(NamedTuple):
    label: str
    # The PCIe link that leads to it, in words, and whether that runs below what this end can do.
    link: str = ""
    is_reduced: bool = False
    # As in `rail 2`.
    use: str = ""
    children: tuple["Node", ...] = ()


def _linked(node: Node, hop: PcieLink) -> Node:
    now, best = (hop["width"], hop["speed"]), (hop["max_width"] or hop["width"], hop["max_speed"] or hop["speed"])
    if not all(now):
        return node
    words = "x{} at {:g} GT/s".format
    return node._replace(
        link=f"{words(*now)}, of {words(*best)}" if now != best else words(*now), is_reduced=now != best
    )


def _use(host: HostFacts, device: Device) -> str:
    names, ports = {*device["names"], *(hop["pci"] for hop in device["pcie"][-1:])}, ports_of(host)
    own = [
        number
        for number, port in enumerate(ports, start=1)
        if names & {port["interface"], *(one["interface"] for one in port.get("physical_ports", []))}
    ]
    return ", ".join(f"rail {number}" if ports[1:] else "the test link" for number in own)


def _leaf(host: HostFacts, device: Device) -> Node:
    speed = [f"{device['mbps'] / 1000:g} Gb/s"] if device["mbps"] else []
    place = [hop["pci"] for hop in device["pcie"][-1:]]
    node = Node(f"{device['kind']} {', '.join([*device['names'], *place, *speed])}", use=_use(host, device))
    return _linked(node, device["pcie"][-1]) if device["pcie"] else node


def _below(host: HostFacts, devices: list[Device], depth: int) -> tuple[Node, ...]:
    """A path has a root port, the upstream and a downstream port of each switch, and the device."""
    nodes = [_leaf(host, one) for one in devices if len(one["pcie"]) <= depth + 1]
    further = (one for one in devices if len(one["pcie"]) > depth + 1)
    for pci, own in grouped(further, lambda one: one["pcie"][depth]["pci"]).items():
        if depth:
            nodes.append(
                _linked(Node(f"PCIe switch {pci}", children=_below(host, own, depth + 2)), own[0]["pcie"][depth])
            )
        else:
            nodes.append(Node(f"Root port {pci}", children=_below(host, own, 1)))
    return tuple(nodes)


def tree_of(host: HostFacts) -> tuple[Node, ...]:
    """It is empty for a run that has not recorded its hosts' devices."""
    sockets = grouped(host["system"].get("devices", []) if host["system"] else [], lambda one: one["socket"])
    return tuple(
        Node("Socket not reported" if socket is None else f"Socket {socket}", children=_below(host, sockets[socket], 0))
        for socket in sorted(sockets, key=lambda socket: (socket is None, socket))
    )


def trees_of(hosts: dict[str, HostFacts]) -> dict[tuple[Node, ...], list[str]]:
    """Returns each tree with the names of the hosts that have it."""
    return {tree: names for tree, names in grouped(hosts, lambda name: tree_of(hosts[name])).items() if tree}
