"""The settings of a network interface, and whether SSH depends on it."""

import ipaddress
import json
import re
from typing import Any, Dict, List, Set, Tuple, Union

from ..base.host import Host
from ..base.problem import Problem
from ..hardware import nic
from ..settings.setting import Context, Keep, Setting


def addresses(host: Host) -> Dict[str, List[str]]:
    """Returns each interface's addresses, with their prefix lengths."""
    links = json.loads(host.run(["ip", "-json", "address", "show"]))
    return {
        link["ifname"]: [f"{entry['local']}/{entry['prefixlen']}" for entry in link.get("addr_info", []) if entry]
        for link in links
    }


def assigned(held: List[str]) -> List[str]:
    """Without the link-local addresses, which IPv6 gives to every interface that is up."""
    return [address for address in held if not address.startswith("fe80:")]


def _with_uppers(host: Host, interface: str) -> Set[str]:
    """The interface, and the VLANs, bonds and bridges that stand on it."""
    return {interface}.union(*(_with_uppers(host, upper) for upper in nic.uppers(host, interface)))


def _ssh_sessions(host: Host) -> List[List[str]]:
    """Returns the local and the remote address of each."""
    lines = (line for line in host.run(["ss", "-Htnp", "state", "established"]).splitlines() if "sshd" in line)
    return [[re.sub(r"^\[(::ffff:)?|\]?(%\S+)?:\d+$", "", word) for word in line.split()[2:4]] for line in lines]


def carries_ssh(host: Host, interface: str) -> bool:
    """Looks at both ends of each session, because its address may not be on the interface that its packets take."""
    names, held = _with_uppers(host, interface), addresses(host)
    own = {address.partition("/")[0] for name in names for address in held.get(name, [])}
    for local, peer in _ssh_sessions(host):
        route = host.attempt(["ip", "-json", "route", "get", peer]).stdout
        if local in own or any(hop.get("dev") in names for hop in json.loads(route or "[]")):
            return True
    return False


def login_address(host: Host) -> str:
    """perftest's two ends meet there if they cannot meet on their rail."""
    found = sorted(local for local, _ in _ssh_sessions(host) if not ipaddress.ip_address(local).is_loopback)
    if not found:
        raise Problem(
            "No SSH session shows an address at which other hosts reach this one.", "Give the rail an address."
        )
    return found[0]


def parse_address(text: str) -> Union[ipaddress.IPv4Interface, ipaddress.IPv6Interface]:
    try:
        return ipaddress.ip_interface(text if "/" in text else f"{text}/{64 if ':' in text else 24}")
    except ValueError as error:
        raise Problem(f"{text!r} is not an IP address.", "Write it like 192.0.2.1/24 or 2001:db8::1/64.") from error


def sibling_rails(context: Context) -> Dict[str, Any]:
    """Returns the subnet of each of the host's other rails, by its interface."""
    rails = (one for one in context.params.get("rails") or [] if one.get("address") and not one.get("fault"))
    others = (one for one in rails if one["interface"] != context.params["interface"])
    return {
        str(nic.interface_of(context.host, one["interface"])): parse_address(one["address"]).network for one in others
    }


def require_no_ssh(setting: Setting, interface: str) -> None:
    if not setting.params.get("allow_ssh_interface") and carries_ssh(setting.host, interface):
        raise Problem(
            f"{interface} carries an SSH session, which a change of {setting.name} could cut.",
            "Name the test link in testbed_interface or testbed_rails, or set roce_allow_ssh_interface: true.",
        )


class InterfaceSetting(Setting):
    remedy = "Check that the NIC and this kernel support it."

    @property
    def interface(self) -> str:
        return str(self.args["interface"])

    def sysfs(self, name: str) -> str:
        return nic.attribute(self.host, self.interface, name)

    def permit(self, _value: Any) -> None:
        require_no_ssh(self, self.interface)


class Mtu(InterfaceSetting):
    kind = "Mtu"
    title = "the MTU of {interface}"

    def read(self) -> int:
        return int(self.sysfs("mtu") or 0)

    def permit(self, value: int) -> None:
        super().permit(value)
        for port in nic.physical_ports(self.host, self.interface):
            (link,) = json.loads(self.host.run(["ip", "-json", "-details", "link", "show", "dev", port]))
            if value > (link.get("max_mtu") or value):
                raise Problem(
                    f"{port} takes an MTU of {link['max_mtu']} at most.",
                    "Lower roce_mtu, or the mtu that is varied, to that.",
                )

    def write(self, value: int) -> None:
        self.host.run(["ip", "link", "set", "dev", self.interface, "mtu", str(value)], self.remedy)

    def with_parents(self, value: int) -> List[Tuple[Setting, int]]:
        """A VLAN cannot exceed its parent's MTU. A parent's larger one stays, as other VLANs may need it."""
        context = Context(self.host, self.params)
        parents = [type(self)(context, interface=name) for name in nic.vlan_stack(self.host, self.interface)[:-1]]
        return [*((parent, max(parent.read(), value)) for parent in parents), (self, value)]


class MtuForPoints(Mtu):
    """It is journalled beside provisioning's MTU, and taken away first."""

    kind = "MtuForPoints"
    title = "the MTU of {interface} for the points"
    temporary = True


class Address(InterfaceSetting):
    kind = "Address"
    title = "the address {address} on {interface}"

    def read(self) -> str:
        """With any prefix length, as one that someone else gave it is theirs to choose."""
        held = [address.partition("/")[0] for address in addresses(self.host).get(self.interface, [])]
        return "present" if self.args["address"].partition("/")[0] in held else "absent"

    def permit(self, value: str) -> None:
        super().permit(value)
        if value != "present":
            return
        # A new address brings a route, which could take another interface's traffic away.
        ours = ipaddress.ip_interface(self.args["address"]).network
        rails = {self.interface, *sibling_rails(Context(self.host, self.params))}
        others = {name: held for name, held in addresses(self.host).items() if name not in rails}
        for name, held in others.items():
            for network in (ipaddress.ip_interface(address).network for address in held):
                if network.version == ours.version and network.overlaps(ours):
                    raise Problem(
                        f"{ours} overlaps {network}, which is in use on {name}.",
                        "Give both hosts' addresses a subnet that only the test link uses.",
                    )

    def undo(self, value: str) -> None:
        # Linux removes the later IPv4 addresses of a subnet with its first.
        ours = ipaddress.ip_interface(self.args["address"])
        held = map(ipaddress.ip_interface, addresses(self.host)[self.interface])
        others = [str(other) for other in held if other != ours and other.network == ours.network]
        if others and ours.version == 4:
            raise Keep(f"Removing it could take {others[0]} away too.", "Remove it by hand.")
        super().undo(value)

    def write(self, value: str) -> None:
        verb = "add" if value == "present" else "delete"
        # An IPv6 address cannot be used until a search for duplicates has ended, which needs the other end up.
        at_once = ["nodad"] if value == "present" and ":" in self.args["address"] else []
        self.host.run(["ip", "address", verb, self.args["address"], "dev", self.interface, *at_once], self.remedy)


class LinkState(InterfaceSetting):
    kind = "LinkState"
    title = "the state of {interface}"

    def read(self) -> str:
        return "up" if nic.is_up(self.host, self.interface) else "down"

    def undo(self, value: str) -> None:
        held, names = addresses(self.host), _with_uppers(self.host, self.interface)
        used = [address for name in sorted(names) for address in assigned(held.get(name, []))]
        if used:
            raise Keep(f"It is still in use, for {used[0]}.", "Take it down by hand.")
        super().undo(value)

    def write(self, value: str) -> None:
        self.host.run(["ip", "link", "set", "dev", self.interface, value], self.remedy)


def supported_speeds(report: str) -> List[int]:
    """In Mb/s, from what `ethtool INTERFACE` prints."""
    modes = re.search(r"Supported link modes:([^:]*)", report)
    return sorted(set(map(int, re.findall(r"(\d+)base", modes.group(1) if modes else ""))))


class Speed(InterfaceSetting):
    """`negotiated`, or the Mb/s that it is fixed at."""

    kind = "Speed"
    title = "the speed of {interface}"
    # Some drivers show no speed until the link is back.
    settles_within = 60
    remedy = "Check that both ends and the cable can do roce_speed_mbps."
    UNKNOWN = "4294967295"

    def read(self) -> str:
        report = self.host.run(["ethtool", self.interface], self.remedy)
        if re.search(r"^\s*Auto-negotiation: on", report, re.MULTILINE):
            return "negotiated"
        speed = re.search(r"Speed: (\d+)", report)
        return speed.group(1) if speed else "unknown"

    def permit(self, value: str) -> None:
        super().permit(value)
        speeds = list(map(str, supported_speeds(self.host.run(["ethtool", self.interface], self.remedy))))
        if value.isdigit() and speeds and value not in speeds:
            raise Problem(
                f"{self.interface} cannot do {value} Mb/s.", f"Choose roce_speed_mbps from {', '.join(speeds)}."
            )

    def conceals(self, value: str) -> bool:
        """The link goes down as soon as its other end is restored."""
        return value == "unknown"

    def write(self, value: str) -> None:
        fixed = ["speed", self.UNKNOWN if value == "unknown" else value, "autoneg", "off"]
        words = ["autoneg", "on"] if value == "negotiated" else fixed
        self.host.run(["ethtool", "--change", self.interface, *words], self.remedy)
