"""The payload that a link can carry in one direction, by its speed, its frames' overhead and its PCIe slots."""

from typing import NamedTuple

from ...module_utils.network.rdma import mtu_within
from ..model.host_facts import HostFacts

# Beside its payload, a frame takes this many bytes on the wire. Ethernet's are its header, checksum, preamble and gap.
ETHERNET, ROCE, INFINIBAND, TCP_IP = 38, 44, 30, 52
# A PCIe packet of 256 bytes has about 26 more.
PCIE_PAYLOAD = 256 / 282


class LinkRate(NamedTuple):
    gbps: float
    # What sets it, in words.
    limit: str


def _of_the_wire(host: HostFacts, mbps: int, mtu: int | None, over_rdma: bool) -> LinkRate:
    link = host["link"]
    frame = mtu or (link["mtu"] if link else 1500)
    if link and over_rdma and link["transport"] != "iWARP":
        payload = (mtu and mtu_within(mtu, link["soft"])) or link["active_mtu"]
        share = payload / (payload + (INFINIBAND if link["transport"] == "InfiniBand" else ETHERNET + ROCE))
    else:
        share = (frame - TCP_IP) / (frame + ETHERNET)
    return LinkRate(mbps / 1000 * share, f"{mbps / 1000:g} Gb/s at MTU {frame}")


def _of_the_slot(name: str, host: HostFacts) -> LinkRate | None:
    slot = adapter.get("pcie", {}) if (adapter := host.get("adapter")) else {}
    lanes, transfers = slot.get("width"), slot.get("speed")
    if not (lanes and transfers):
        return None
    coding = 8 / 10 if transfers < 8 else 128 / 130
    return LinkRate(
        lanes * transfers * coding * PCIE_PAYLOAD, f"the PCIe slot of {name}, x{lanes} at {transfers:g} GT/s"
    )


def link_rate(
    hosts: dict[str, HostFacts], stated: dict[str, int], over_rdma: bool, mtu: int | None = None
) -> LinkRate | None:
    """It is None unless every end has a speed, of its own or from the inventory. `mtu` is one that was switched."""
    rates = []
    for name, host in hosts.items():
        link = host.get("link")
        mbps = stated.get(name) or (link["speed_mbps"] if link else None)
        if not mbps:
            return None
        rates += [_of_the_wire(host, mbps, mtu, over_rdma), _of_the_slot(name, host)]
    return min(filter(None, rates))
