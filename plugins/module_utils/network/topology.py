"""Where a host's NICs, GPUs and PMem sit: on which socket, and behind which PCIe links."""

from pathlib import Path
from typing import Any, Dict, List, Optional

from ..base.host import Host
from ..hardware import gpus, nic, numa_nodes, nvdimm
from . import pcie, port_speeds

NETWORK_CLASS = "0x02"


def _socket(host: Host, node: int) -> Optional[int]:
    """Firmware names no node on a host that has only one."""
    sockets = {numa_nodes.socket_of(host, one) for one in numa_nodes.with_cpus(host)}
    if len(sockets) == 1:
        return sockets.pop()
    return numa_nodes.socket_of(host, node) if node >= 0 else None


def _pci_device(host: Host, kind: str, device: Path, names: List[str], mbps: Optional[int] = None) -> Dict[str, Any]:
    socket = _socket(host, int(host.read(device / "numa_node") or -1))
    return {"kind": kind, "names": names, "socket": socket, "mbps": mbps, "pcie": pcie.path(host, nic.chain_of(device))}


def _nic(host: Host, card: Path) -> Dict[str, Any]:
    interfaces = sorted(path.name for pattern in ("net/*", "virtio*/net/*") for path in card.glob(pattern))
    rates = (port_speeds.infiniband_mbps(host.read(path)) for path in card.glob("infiniband/*/ports/*/rate"))
    speeds = [port_speeds.speed_of(host, name) for name in interfaces] or list(rates)
    names = [*interfaces, *sorted(path.name for path in card.glob("infiniband/*"))]
    return _pci_device(host, "NIC", card, names, max(filter(None, speeds), default=None))


def devices(host: Host) -> List[Dict[str, Any]]:
    """A host's own virtual functions are left out. They can be hundreds, and share their card's place."""
    found = (path.resolve() for path in host.glob("/sys/bus/pci/devices", "*"))
    cards = [
        one for one in found if host.read(one / "class").startswith(NETWORK_CLASS) and not (one / "physfn").exists()
    ]
    return [
        *(_nic(host, card) for card in cards),
        *(_pci_device(host, "GPU", gpu, []) for gpu in gpus.find(host)),
        *(
            {"kind": "PMem", "names": [one.dev], "socket": _socket(host, one.node), "mbps": None, "pcie": []}
            for one in nvdimm.regions(host)
        ),
    ]
