"""The rails that the inventory gives a host."""

import ipaddress
from collections.abc import Mapping
from typing import Any

from ...module_utils.base.problem import Problem
from ..inputs.choices import unknown

Address = ipaddress.IPv4Address | ipaddress.IPv6Address
KEYS = ("interface", "rdma_device", "address", "rdma_port", "gid_index", "numa_node")
MOST_RAILS = 32
EXAMPLE = "Write each rail like `{interface: ens1, address: 192.0.2.1/24}` or `{rdma_device: mlx5_0}`."


def _checked(where: str, rail: Any) -> dict[str, Any]:
    if not isinstance(rail, Mapping):
        raise Problem(f"{where} is {rail!r}.", EXAMPLE)
    if strays := [key for key in rail if key not in KEYS]:
        problem = unknown("key", strays[0], KEYS)
        raise Problem(f"{where}: {problem.cause}", problem.remedy)
    given = {key: str(value).strip() for key, value in rail.items() if value not in (None, "")}
    if not given.keys() & {"interface", "rdma_device"}:
        raise Problem(f"{where} has neither an interface nor an rdma_device.", EXAMPLE)
    if key := next((key for key in KEYS[3:] if not given.get(key, "0").isdecimal()), None):
        raise Problem(f"{where} has the {key} {given[key]!r}.", "Give a whole number, or leave it out.")
    return given


def has_rails(variables: Mapping[str, Any]) -> bool:
    return variables.get("testbed_rails") not in (None, "", [])


def rails_of(host: str, variables: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Without testbed_rails, testbed_interface and its companions describe the only one."""
    if not has_rails(variables):
        for name, example in (("testbed_interface", "ens1f0"), ("testbed_address", "192.0.2.1/24")):
            if not variables.get(name):
                raise Problem(f"{host} has no {name}.", f"Set it in the inventory, as in `{name}: {example}`.")
        return [{key: value for key in KEYS if (value := variables.get(f"testbed_{key}")) not in (None, "")}]
    given = variables["testbed_rails"]
    if not isinstance(given, list) or len(given) > MOST_RAILS:
        raise Problem(f"{host}'s testbed_rails is no list of up to {MOST_RAILS} rails.", EXAMPLE)
    rails = [_checked(f"Rail {number} of {host}", rail) for number, rail in enumerate(given, start=1)]
    ports = [rail.get("interface") or f"{rail['rdma_device']} port {rail.get('rdma_port', 1)}" for rail in rails]
    if twice := next((port for port in ports if ports.count(port) > 1), None):
        raise Problem(f"{host}'s testbed_rails names {twice} twice.", "Give each rail a port of its own.")
    return rails


def addresses_of(host: str, variables: Mapping[str, Any]) -> dict[int, Address]:
    """Returns the addresses that the inventory gives, by the number of their rail."""
    found = {}
    for number, rail in enumerate(rails_of(host, variables), start=1):
        try:
            if "address" in rail:
                found[number] = ipaddress.ip_interface(str(rail["address"])).ip
        except ValueError as error:
            name = f"on rail {number} the address" if has_rails(variables) else "the testbed_address"
            raise Problem(
                f"{host} has {name} {rail['address']!r}, which is not an IP address.",
                "Give the address on the test link, such as 192.0.2.1/24 or 2001:db8::1/64, and not a host name.",
            ) from error
    return found


def most_rails(hosts: list[str], hostvars: Mapping[str, Mapping[str, Any]]) -> int:
    return max((len(rails_of(host, hostvars[host])) for host in hosts if has_rails(hostvars[host])), default=1)


def for_the_roles(hosts: list[str], hostvars: Mapping[str, Mapping[str, Any]]) -> dict[str, list[dict[str, Any]]]:
    """Returns the rails of every host if any has testbed_rails, so that all take the same steps."""
    is_used = any(has_rails(hostvars[host]) for host in hosts)
    return {host: rails_of(host, hostvars[host]) for host in hosts} if is_used else {}
