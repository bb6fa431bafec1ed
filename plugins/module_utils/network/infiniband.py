"""An InfiniBand rail that has no address. It is measured through its RDMA device alone, and IPoIB is left as it is."""

from pathlib import Path
from typing import Any, Dict, List

from ..base.problem import Problem
from ..hardware import nic
from ..settings import guards
from ..settings.reconciler import Reconciler
from . import netdev, pcie, port_speeds, rdma


def _port(reconciler: Reconciler, card: Path) -> rdma.Gid:
    host, params = reconciler.host, reconciler.params
    device = params["device"] or next((path.name for path in card.glob("infiniband/*")), "")
    number = int(params["port"] or nic.port_number(host, params["interface"]))
    place = f"{rdma.DEVICES}/{device}/ports/{number}"
    if host.read(f"{place}/link_layer") != "InfiniBand":
        raise Problem(
            f"{params['interface']} has no address, and is no InfiniBand port.", "Give it one in testbed_rails."
        )
    gid = rdma.Gid(device, number, 0, host.read(f"{place}/gids/0"))
    if not rdma.port_is_active(host, gid):
        state = host.read(f"{place}/state").partition(": ")[2]
        raise Problem(f"The port {number} of {device} is {state}.", "Check the cable, and that a subnet manager runs.")
    return gid


def describe(reconciler: Reconciler, chain: List[Path]) -> Dict[str, Any]:
    host, name = reconciler.host, reconciler.params["interface"]
    gid = _port(reconciler, chain[-1])
    place, found = gid.port_directory, rdma.query(host, gid)
    rate = host.read(f"{place}/rate")
    speed = port_speeds.infiniband_mbps(rate)
    physical = {
        "interface": name,
        "speed_mbps": speed,
        "most_mbps": port_speeds.most_of_infiniband(host, gid, speed or 0),
    }
    physical.update(wanted_mbps=None, wanted_width=reconciler.params["pcie_width"], pcie=pcie.path(host, chain))
    driver, flaps = chain[-1] / "driver", f"{place}/counters/link_downed"
    return {
        **{"interface": name, "address": "", "side_address": netdev.login_address(host), "mtu": found.active_mtu},
        **{"transport": "InfiniBand", "soft": False, "speed_mbps": speed, "infiniband_rate": rate},
        **{"device": gid.device, "port": gid.port, "gid": gid.value, "gid_index": 0, "gid_index_v1": None},
        **found._asdict(),
        "traffic_class": 0,
        "physical_ports": [physical],
        "pci_id": nic.pci_id(host, chain[-1]),
        "driver": driver.resolve().name if driver.exists() else None,
        "firmware": host.read(f"{rdma.DEVICES}/{gid.device}/fw_ver") or None,
        "guards": [
            guards.fixed("the port's state", f"{place}/state", host.read(f"{place}/state")),
            *([guards.steady("the count of link losses", flaps)] if host.read(flaps) else []),
        ],
    }
