"""The payload that a link should carry in one direction, and what in the hosts keeps it from that.

A bar that followed the speeds at which the ports and their PCIe links have trained would sink with every fault. So the
link's rate follows what the ports and the cards can do, or what the inventory states.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

from ...module_utils.network.rdma import mtu_within
from ..model.flows import Endpoint
from ..model.host_facts import HostFacts, PcieLink, PhysicalPort, required

# Beside its payload, a frame takes this many bytes on the wire. Ethernet's are its header, checksum, preamble and gap.
ETHERNET, ROCE, INFINIBAND, TCP_IP = 38, 44, 30, 52
# A PCIe packet of 256 bytes has about 26 more.
PCIE_PAYLOAD = 256 / 282
# InfiniBand up to FDR is named by its signals, so its line code has yet to be taken off. Ethernet, FDR10, and
# InfiniBand from EDR on are named by their data.
SDR_TO_QDR_MBPS = {lanes * lane for lanes in (1, 4, 8, 12) for lane in (2500, 5000, 10000)}
FDR_LANE_MBPS, FDR_CODING = 14000, 14.0625 / 14 * 64 / 66


class LinkRate(NamedTuple):
    gbps: float
    # What sets it, in words.
    limit: str
    is_of_a_card: bool = False


def _pcie_gbps(lanes: float | None, transfers: float | None) -> float:
    """It is 0 for a link that does not say, as that of a virtual function."""
    if not (lanes and transfers):
        return 0
    return lanes * transfers * (8 / 10 if transfers < 8 else 128 / 130) * PCIE_PAYLOAD


def _is_downgraded(path: list[PcieLink]) -> bool:
    """Whether a link on the path runs below what both its ends can do. Each link has two entries, one for each end."""
    for last in range(len(path), 0, -2):
        ends = path[max(last - 2, 0) : last]
        lanes = min(filter(None, (end.get("max_width") for end in ends)), default=0)
        transfers = min(filter(None, (end.get("max_speed") for end in ends)), default=0)
        if any((end["width"] or lanes) < lanes or (end["speed"] or transfers) < transfers for end in ends):
            return True
    return False


class LinkEnd:
    """One host's end of the test link. `stated` is its testbed_link_mbps."""

    def __init__(self, name: str, host: HostFacts, stated: int | None, port_index: int = 0) -> None:
        self.name, self.host, self.stated = name, host, stated
        self.link = Endpoint(name, host, port_index).port
        self.speed, self.ports = self.link["speed_mbps"], self.link.get("physical_ports", [])

    @property
    def is_virtual_machine(self) -> bool:
        return required(self.host["system"])["virtual_machine"]

    @property
    def is_emulated(self) -> bool:
        """Soft-RoCE on a server's own NIC still has a real wire under it."""
        return self.is_virtual_machine or (self.link["soft"] and not self.link["pci_id"])

    @property
    def is_infiniband(self) -> bool:
        return "infiniband_rate" in self.link or self.link["transport"] == "InfiniBand"

    def data_gbps(self, mbps: int) -> float:
        """What a speed leaves for whole frames."""
        if self.is_infiniband and mbps in SDR_TO_QDR_MBPS and "FDR10" not in self.link.get("infiniband_rate", ""):
            return mbps / 1000 * 8 / 10
        if self.is_infiniband and mbps % FDR_LANE_MBPS == 0:
            return mbps / 1000 * FDR_CODING
        return mbps / 1000

    @staticmethod
    def _due_of(port: PhysicalPort) -> int:
        return port["wanted_mbps"] or max(port["most_mbps"] or 0, port["speed_mbps"] or 0)

    @property
    def due_mbps(self) -> int | None:
        """The speed that the link should have here."""
        lacking = sum(self._due_of(port) - (port["speed_mbps"] or 0) for port in self.ports)
        return self.stated or (self.speed and self.speed + lacking)

    @property
    def hides_its_best(self) -> bool:
        """Whether it has a speed, and nothing says whether that is the right one."""
        silent = [one for one in self.ports if not (one["most_mbps"] or one["wanted_mbps"])]
        return bool(silent and self.speed and not self.stated)

    @staticmethod
    def _card(port: PhysicalPort) -> tuple[float | None, float | None]:
        """The lanes and the GT/s that the card would have in a slot that suits it, or in the one that is accepted."""
        card = port["pcie"][-1]
        if port["wanted_width"]:
            speeds = [one["max_speed"] for one in port["pcie"][-2:] if one["max_speed"]]
            return port["wanted_width"], min(speeds, default=None)
        return card.get("max_width") or card["width"], card.get("max_speed") or card["speed"]

    def _of_the_wire(self, mbps: int, over_rdma: bool, mtu: int | None, block: float = math.inf) -> LinkRate:
        link, frame = self.link, mtu or self.link["mtu"]
        if over_rdma and link["transport"] != "iWARP":
            payload = min((mtu and mtu_within(mtu, link["soft"])) or link["active_mtu"], block)
            share = payload / (payload + (INFINIBAND if link["transport"] == "InfiniBand" else ETHERNET + ROCE))
        else:
            share = (frame - TCP_IP) / (frame + ETHERNET)
        return LinkRate(self.data_gbps(mbps) * share, f"{mbps / 1000:g} Gb/s at MTU {frame}")

    def rate(self, over_rdma: bool, mtu: int | None = None) -> LinkRate | None:
        """It is None if no speed is known. `mtu` is one that was switched."""
        if not self.due_mbps:
            return None
        wire = self._of_the_wire(self.due_mbps, over_rdma, mtu)
        # The ports of one card are functions of one device, and share its lanes. A hypervisor makes its lanes up.
        cards = {one["pcie"][-1]["pci"].partition(".")[0]: self._card(one) for one in self.ports if one["pcie"]}
        each = [_pcie_gbps(*card) for card in cards.values()]
        if self.is_virtual_machine or not (each and all(each)):
            return wire
        shape = " and ".join(f"x{lanes} at {transfers:g} GT/s" for lanes, transfers in cards.values())
        return min(wire, LinkRate(sum(each), f"the card of {self.name} with PCIe {shape}", True))

    def as_trained(self, over_rdma: bool, mtu: int | None, block: float, sends: bool) -> LinkRate | None:
        """What it carries as it is, and not as it should be. The speed of an emulated NIC is made up."""
        speeds = [mbps for mbps in (self.stated, None if self.is_emulated else self.speed) if mbps]
        rates = [self._of_the_wire(min(speeds), over_rdma, mtu, block)] if speeds else []
        # An RDMA NIC's traffic passes the kernel by.
        if sends and "shaped_mbps" in self.link and (self.link["soft"] or not over_rdma):
            shaped = (
                self._of_the_wire(1000, over_rdma, mtu, block).gbps
                / self.data_gbps(1000)
                * self.link["shaped_mbps"]
                / 1000
            )
            rates.append(LinkRate(shaped, f"`{self.link['queueing']}` on {self.link['interface']} of {self.name}"))
        return min(rates, default=None)

    def pcie_links(self) -> dict[str, LinkRate]:
        """Returns each link on the way to its card, by the address of a device. A hypervisor makes them up."""
        hops = [] if self.is_virtual_machine or self.ports[1:] else [hop for one in self.ports for hop in one["pcie"]]
        return {
            hop["pci"].partition(".")[0]: LinkRate(
                gbps, f"x{hop['width']} at {hop['speed']:g} GT/s at {hop['pci']} of {self.name}"
            )
            for hop in hops
            if (gbps := _pcie_gbps(hop["width"], hop["speed"]))
        }

    def slow_port(self, due_mbps: int) -> Iterator[str]:
        """`due_mbps` is what both ends should have. An emulated NIC's own speed gives way to a stated one."""
        if self.speed and self.speed < due_mbps and not (self.stated and self.is_emulated):
            is_stated = self.stated or any(port["wanted_mbps"] for port in self.ports)
            yield (
                f"{self.link['interface']} of {self.name} has trained at {self.speed / 1000:g} Gb/s, and "
                f"{'the inventory asks for' if is_stated else 'the ports can do'} {due_mbps / 1000:g} Gb/s. Check the "
                f"cable and the switch's port. If that speed is meant, set testbed_link_mbps: {self.speed}."
            )

    def narrow_pcie(self, due_gbps: float, only_downgraded: bool) -> Iterator[str]:
        """Names the narrowest link on each card's way to its root port, if it holds the card below `due_gbps`."""
        for port in self.ports:
            if not port["pcie"] or (only_downgraded and not _is_downgraded(port["pcie"])):
                continue
            needed, narrow = min(due_gbps, _pcie_gbps(*self._card(port)) or due_gbps), []
            # A hypervisor makes up the bridges above a card that it passes through.
            for hop in port["pcie"][-1:] if self.is_virtual_machine else port["pcie"]:
                behind = sum(self._due_of(other) for other in self.ports if hop in other["pcie"]) / 1000
                if 0 < (gbps := _pcie_gbps(hop["width"], hop["speed"])) < min(needed, behind or needed):
                    narrow.append((gbps, hop))
            if narrow:
                least, hop = min(narrow, key=lambda one: one[0])
                places = " and ".join(one["pci"] for gbps, one in narrow if gbps == least)
                yield (
                    f"The PCIe link of {self.name} at {places} runs x{hop['width']} at {hop['speed']:g} GT/s, which "
                    f"carries {least:.1f} of the {needed:.1f} Gb/s that {port['interface']} needs. Reseat or move the "
                    "card, and check the slot's BIOS settings. If that is meant, state a lower testbed_link_mbps."
                )


def link_rate(ends: list[LinkEnd], over_rdma: bool, mtu: int | None = None) -> LinkRate | None:
    """The target comes first. Several initiators together are no faster than it is, or than the sum of their own."""
    rates = [rate for end in ends if (rate := end.rate(over_rdma, mtu))]
    if len(rates) < len(ends):
        return None
    target, *initiators = rates
    limits = " and ".join(dict.fromkeys(one.limit for one in initiators))
    together = LinkRate(sum(one.gbps for one in initiators), limits, any(one.is_of_a_card for one in initiators))
    return min(target, together)


def top_gbps(ends: list[LinkEnd]) -> float | None:
    """What no payload can exceed, by the speeds at which the ports have trained. The target comes first."""
    target, *initiators = (end.data_gbps(end.speed or end.stated or 0) for end in ends)
    together = sum(initiators) if all(initiators) else 0.0
    return min((gbps for gbps in (target, together) if gbps), default=None)


def faults(ends: list[LinkEnd], over_rdma: bool, only_downgraded: bool = False) -> list[str]:
    """A sentence for each port and each PCIe link that keeps the link below its rate. The target comes first.

    `only_downgraded` leaves out a slot that gives all that it has.
    """
    rate = link_rate(ends, over_rdma)
    if not rate:
        return []
    speeds = [end.due_mbps or 0 for end in ends]
    due, found = min(speeds[0], sum(speeds[1:])), list[str]()
    for end, own in zip(ends, speeds, strict=True):
        found += end.slow_port(min(due, own))
        found += end.narrow_pcie(min(rate, end.rate(over_rdma) or rate).gbps, only_downgraded)
    return list(dict.fromkeys(found))
