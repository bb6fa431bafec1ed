"""The steps for the test link's interface that do not depend on RDMA."""

import time
from typing import Any, Callable, Dict, List, Optional

from ..base.problem import Problem
from ..base.process import wait_until
from ..hardware import nic
from ..settings import guards
from ..settings.reconciler import DesiredValue, Reconciler
from . import firewalls, netdev, network_managers, port_speeds, routes, shaping

CARRIER_SECONDS, LEAST_CARRIER_SECONDS = 60, 10


class IpPort:
    def __init__(self, reconciler: Reconciler, interface: str) -> None:
        self.reconciler, self.host, self.params = reconciler, reconciler.host, reconciler.params
        self.interface = interface
        self.address, self.began = netdev.parse_address(self.params["address"]), time.monotonic()
        self.peers = [str(netdev.parse_address(peer).ip) for peer in self.params["peers"]]
        self.infiniband = nic.is_infiniband(self.host, interface)
        self.stack, self.ports = nic.vlan_stack(self.host, interface), nic.physical_ports(self.host, interface)

    def desired_values(self) -> List[DesiredValue]:
        return [
            *((netdev.LinkState(self.reconciler, interface=name), "up") for name in self.stack),
            (netdev.Address(self.reconciler, interface=self.interface, address=str(self.address)), "present"),
        ]

    def take_from_managers(self, desired_values: List[DesiredValue]) -> None:
        """A manager that has set the interface up as wanted may keep it."""
        if any(setting.read() != value for setting, value in desired_values):
            managers = network_managers.managing(self.reconciler, self.interface, str(self.address.ip))
            self.reconciler.want_all([(manager, "unmanaged") for manager in managers])

    def open_firewall(self) -> None:
        if self.params["open_firewall"]:
            self.reconciler.want_all(
                [(rule, "open") for rule in firewalls.openings(self.reconciler, self.interface, self.peers)]
            )

    def comes_true(self, condition: Callable[[], bool], seconds: float) -> bool:
        """The other end may be coming up at this moment, so a mode that changes the hosts waits for it."""
        is_patient = self.reconciler.mode in ("apply", "reapply") and not self.reconciler.check_mode
        return wait_until(condition, seconds if is_patient else 0, 0.2)

    def has_carrier(self, seconds: float) -> bool:
        return self.comes_true(lambda: nic.has_carrier(self.host, self.interface), seconds)

    def is_too_early(self) -> bool:
        """A dry run may come before the other end is up."""
        dry = self.reconciler.check_mode or self.reconciler.mode in ("check", "install", "stage")
        return dry and self.reconciler.mode != "audit" and not nic.has_carrier(self.host, self.interface)

    def require_carrier(self) -> None:
        """The rails of a host have all come up before the first is waited for, so their waits do not add up."""
        waited = time.monotonic() - self.began if self.params["rails"] else 0
        if not self.has_carrier(max(CARRIER_SECONDS - waited, LEAST_CARRIER_SECONDS)):
            also = ", that a subnet manager runs" if self.infiniband else ""
            raise Problem(f"{self.interface} has no carrier.", f"Check the cable{also}, and that the other end is up.")

    def steer(self) -> Optional[Dict[str, Any]]:
        """Returns the facts of a rail's routes, or None while its traffic may take another rail."""
        if not self.params["rails"]:
            return {}
        if not routes.separate(self.reconciler, self.interface, str(self.address), self.peers):
            return None
        found = routes.describe(self.host, self.interface, str(self.address.ip), self.peers)
        if found.get("routed_by") == routes.BY_SOURCE:
            found["side_address"] = netdev.login_address(self.host)
        return found

    def describe_interface(self) -> Dict[str, Any]:
        host, place = self.host, f"{nic.INTERFACES}/{self.interface}"
        chain, mtu = nic.pci_chain(host, self.interface), host.read(f"{place}/mtu")
        physical = port_speeds.describe(host, self.interface, self.params["speed_mbps"], self.params["pcie_width"])
        rate = port_speeds.infiniband_rate(host, self.interface)
        flaps = f"{place}/carrier_changes"
        active = nic.active_port_file(host, self.interface)
        under = [host.path(f"{nic.INTERFACES}/{port}/carrier_changes") for port in self.ports if port != self.interface]
        return {
            "interface": self.interface,
            "address": str(self.address.ip),
            "mtu": int(mtu),
            "speed_mbps": port_speeds.speed_of(host, self.interface),
            **({"infiniband_rate": rate} if rate else {}),
            **shaping.audit(self.reconciler, self.interface),
            "physical_ports": physical,
            "pci_id": nic.pci_id(host, chain[-1]) if chain else None,
            "driver": nic.driver(host, self.interface),
            **({"ports": self.ports} if under else {}),
            "guards": [
                guards.fixed("the MTU", f"{place}/mtu", mtu),
                guards.fixed("the link's carrier", f"{place}/carrier", "1"),
                *([guards.steady("the count of link losses", flaps)] if host.read(flaps) else []),
                # A bond stays up when it loses a port, and only gets slower.
                *(guards.steady(f"the count of link losses of {path.parent.name}", path) for path in under),
                *([guards.fixed("the bond's active port", active, host.read(active))] if host.read(active) else []),
            ],
        }
