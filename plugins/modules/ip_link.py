from typing import Callable, Optional

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.base.entry import run_module
from ..module_utils.base.options import options_in
from ..module_utils.base.problem import Problem
from ..module_utils.hardware import nic
from ..module_utils.network import port_speeds, rails, routes
from ..module_utils.network.ip_port import IpPort
from ..module_utils.settings.reconciler import COMMON_ARGUMENTS, Reconciler, as_role

DOCUMENTATION = """
module: ip_link
short_description: Bring the test link up for a plan that needs no RDMA
description:
  - The MTU and the NIC stay as they are.
  - The link that it returns is C(soft) if no NIC is under it.
extends_documentation_fragment: [rpma.testbed.reconciler]
author: The rpma.testbed maintainers
options: {
  "interface": {"type": "str", "required": true, "description": "The network interface, or its PCI address."},
  "address": {"type": "str", "required": true, "description": "Its IPv4 address. Without a prefix length it is a /24."},
  "peers": {"type": "list", "elements": "str", "default": [], "description": "The addresses at the other end."},
  "rails": {"type": "list", "elements": "dict", "default": [],
    "description": "The host's rails, as M(rpma.testbed.rail_survey) returns them. They replace O(interface)."},
  "peer_rails": {"type": "list", "elements": "list", "default": [], "description": "The rails of each peer, likewise."},
  "speed_mbps": {"type": "int", "description": "The speed that the link is meant to have. It is only recorded."},
  "pcie_width": {"type": "int", "description": "The lanes that the card is meant to have. They are only recorded."},
  "open_firewall": {"type": "bool", "default": true, "description": "Whether a host firewall is opened for O(peers)."},
  "allow_ssh_interface": {"type": "bool", "default": false,
    "description": "Whether an interface that carries an SSH session may be changed."}
  }
"""


def describe(reconciler: Reconciler, port: IpPort) -> None:
    if port.is_too_early():
        return
    port.require_carrier()
    for peer in [] if reconciler.params["rails"] else port.peers:
        routes.require_route(port.host, port.interface, peer)
    routing = port.steer()
    if routing is not None:
        is_soft = not nic.is_backed(port.host, port.interface)
        reconciler.facts["link"] = {**port.describe_interface(), **routing, "transport": "IP", "soft": is_soft}


def set_up(reconciler: Reconciler) -> Optional[Callable[[], None]]:
    host, name = reconciler.host, reconciler.params["interface"]
    if not reconciler.params["address"]:
        raise Problem(f"{name} has no address, which TCP and UDP need.", "Give it one in testbed_rails.")
    interface = nic.interface_of(host, name)
    if interface is None:
        raise Problem(f"{name} has no network interface.", "Check that it is the NIC, and that its driver is loaded.")
    if not reconciler.require(tools={"ip": "iproute2"}):
        return None
    port_speeds.provide_tool(reconciler, interface)
    port = IpPort(reconciler, interface)
    port.take_from_managers(port.desired_values())
    up = reconciler.want_all(port.desired_values())
    port.open_firewall()
    return (lambda: describe(reconciler, port)) if up else None


ARGUMENTS = {**COMMON_ARGUMENTS, **options_in(DOCUMENTATION)}
ensure = as_role("link", rails.on_each(set_up, exports="link"))

if __name__ == "__main__":
    run_module(ensure, AnsibleModule(ARGUMENTS, supports_check_mode=True))
