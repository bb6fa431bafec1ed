from ansible.module_utils.basic import AnsibleModule

from ..module_utils.base.entry import run_module
from ..module_utils.base.options import options_in
from ..module_utils.base.problem import Problem
from ..module_utils.hardware import nic
from ..module_utils.network import port_speeds
from ..module_utils.network.ip_port import IpPort, parse_address
from ..module_utils.network.netdev import require_route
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
  "speed_mbps": {"type": "int", "description": "The speed that the link is meant to have. It is only recorded."},
  "pcie_width": {"type": "int", "description": "The lanes that the card is meant to have. They are only recorded."},
  "open_firewall": {"type": "bool", "default": true, "description": "Whether a host firewall is opened for O(peers)."},
  "allow_ssh_interface": {"type": "bool", "default": false,
    "description": "Whether an interface that carries an SSH session may be changed."}
  }
"""


def set_up(reconciler: Reconciler) -> None:
    host, name = reconciler.host, reconciler.params["interface"]
    interface = nic.interface_of(host, name)
    if interface is None:
        raise Problem(f"{name} has no network interface.", "Check that it is the NIC, and that its driver is loaded.")
    if not reconciler.require(tools={"ip": "iproute2"}):
        return
    port_speeds.provide_tool(reconciler, interface)
    port = IpPort(reconciler, interface)
    port.take_from_managers(port.desired_values())
    up = reconciler.want_all(port.desired_values())
    port.open_firewall()
    if not up or port.is_too_early():
        return
    port.require_carrier()
    for peer in reconciler.params["peers"]:
        require_route(host, interface, str(parse_address(peer).ip))
    reconciler.facts["link"] = {
        **port.describe_interface(),
        "transport": "IP",
        "soft": not nic.is_backed(host, interface),
    }


ARGUMENTS = {**COMMON_ARGUMENTS, **options_in(DOCUMENTATION)}
ensure = as_role("link", set_up)

if __name__ == "__main__":
    run_module(ensure, AnsibleModule(ARGUMENTS, supports_check_mode=True))
