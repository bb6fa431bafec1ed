"""Keeps NetworkManager and systemd-networkd off the test interface until the next boot. Their files stay."""

from typing import Dict, List, Type

from ..base.problem import Problem
from ..settings.setting import Context, is_running
from .netdev import InterfaceSetting, addresses, assigned


class Manager(InterfaceSetting):
    settles_within = 20

    def permit(self, value: str) -> None:
        super().permit(value)
        held = assigned(addresses(self.host)[self.interface])
        others = [address for address in held if address.partition("/")[0] != self.args["address"]]
        if value == "unmanaged" and others:
            raise Problem(
                f"{self.interface} has the address {others[0]}, which its network manager could drop with it.",
                "Use that as testbed_address, or take the interface out of the network manager's configuration.",
            )


class NetworkManager(Manager):
    kind = "NetworkManager"
    title = "NetworkManager on {interface}"
    remedy = "See `nmcli device`."
    UNMANAGED = "10"

    def read(self) -> str:
        if not is_running(self.host, "NetworkManager"):
            return "unmanaged"
        state = self.host.run(["nmcli", "--get-values", "GENERAL.STATE", "device", "show", self.interface], self.remedy)
        return "unmanaged" if state.split()[:1] == [self.UNMANAGED] else "managed"

    def write(self, value: str) -> None:
        managed = "yes" if value == "managed" else "no"
        self.host.run(["nmcli", "device", "set", self.interface, "managed", managed], self.remedy)


class Networkd(Manager):
    kind = "Networkd"
    title = "systemd-networkd on {interface}"
    remedy = "See `networkctl status`. Before systemd 244, take the interface out of its configuration."

    def read(self) -> str:
        state = self.host.read(f"/run/systemd/netif/links/{self.sysfs('ifindex')}")
        managed = "NETWORK_FILE=" in state and "ADMIN_STATE=unmanaged" not in state
        return "managed" if managed and is_running(self.host, "systemd-networkd") else "unmanaged"

    def write(self, value: str) -> None:
        # The first file that matches an interface wins.
        path = self.host.path(f"/run/systemd/network/00-rpma-testbed-{self.interface}.network")
        if value == "unmanaged":
            self.host.write_whole(path, f"[Match]\nName={self.interface}\n\n[Link]\nUnmanaged=yes\n")
            path.chmod(0o644)
        elif path.exists():
            path.unlink()
        self.host.run(["networkctl", "reload"], self.remedy)


def managing(context: Context, interface: str, address: str) -> List[Manager]:
    kinds: Dict[str, Type[Manager]] = {"nmcli": NetworkManager, "networkctl": Networkd}
    managers = [kinds[tool](context, interface=interface, address=address) for tool in kinds if context.host.has(tool)]
    return [manager for manager in managers if manager.read() == "managed"]
