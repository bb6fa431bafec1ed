from ansible.module_utils.basic import AnsibleModule

from ..module_utils import nic
from ..module_utils.entry import run_module
from ..module_utils.ip_port import IpPort, parse_address
from ..module_utils.netdev import require_route
from ..module_utils.problem import Problem
from ..module_utils.work import COMMON_ARGUMENTS, Work, as_role

DOCUMENTATION = """
module: ip_link
short_description: Bring the test link up for a plan that needs no RDMA
description:
  - The MTU and the NIC stay as they are.
extends_documentation_fragment: [rpma.testbed.work]
options:
  interface:
    description: The network interface, or its PCI address.
    type: str
    required: true
  address:
    description: Its IPv4 address. Without a prefix length it is a /24.
    type: str
    required: true
  peers:
    description: The addresses at the other end.
    type: list
    elements: str
    default: []
  open_firewall:
    description: Whether a host firewall is opened for O(peers).
    type: bool
    default: true
  allow_ssh_interface:
    description: Whether an interface that carries an SSH session may be changed.
    type: bool
    default: false
author: The rpma.testbed maintainers
"""

RETURN = """
link:
  description: The link as read back. It is C(soft) if no NIC is under it.
  type: dict
  returned: once it is set up
"""


def set_up(work: Work) -> None:
    host, name = work.host, work.params["interface"]
    interface = nic.interface_of(host, name)
    if interface is None:
        raise Problem(f"{name} has no network interface.", "Check that it is the NIC, and that its driver is loaded.")
    if not work.require(tools={"ip": "iproute2"}):
        return
    port = IpPort(work, interface)
    port.take_from_managers(port.wishes())
    up = work.want_all(port.wishes())
    port.open_firewall()
    if not up or port.is_too_early():
        return
    port.require_carrier()
    for peer in work.params["peers"]:
        require_route(host, interface, str(parse_address(peer).ip))
    work.facts["link"] = {**port.describe_interface(), "transport": "IP", "soft": not nic.is_backed(host, interface)}


ARGUMENTS = {
    **COMMON_ARGUMENTS,
    "interface": {"type": "str", "required": True},
    "address": {"type": "str", "required": True},
    "peers": {"type": "list", "elements": "str", "default": []},
    "open_firewall": {"type": "bool", "default": True},
    "allow_ssh_interface": {"type": "bool", "default": False},
}
ensure = as_role("link", set_up)

if __name__ == "__main__":
    run_module(ensure, AnsibleModule(ARGUMENTS, supports_check_mode=True))
