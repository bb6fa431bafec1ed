import ipaddress
from typing import Any, Dict

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.base.entry import run_module
from ..module_utils.base.host import Host
from ..module_utils.base.options import options_in
from ..module_utils.base.problem import Problem
from ..module_utils.network import rails, rdma, routes
from ..module_utils.settings import setting_rows
from ..module_utils.settings.reconciler import COMMON_ARGUMENTS, Reconciler, as_role

DOCUMENTATION = """
module: roce_reach
short_description: Check that the route takes the test link, and that full-size frames cross it
description:
  - With unequal MTUs writes succeed, reads hang and perftest lowers its MTU in silence, so both ends are compared.
extends_documentation_fragment: [rpma.testbed.reconciler]
author: The rpma.testbed maintainers
options: {
  "link": {"type": "dict", "required": true, "description": "This end, as M(rpma.testbed.roce_link) returns it."},
  "peers": {"type": "list", "elements": "dict", "required": true, "description": "The other ends, likewise."},
  "rails": {"type": "list", "elements": "dict", "default": [],
    "description": "The rails that M(rpma.testbed.roce_link) returns. They replace O(link)."},
  "peer_rails": {"type": "list", "elements": "list", "default": [], "description": "The rails of each peer, likewise."},
  "frames": {"type": "bool", "default": true,
    "description": "Whether to compare the MTUs and send frames. A link check does that itself."}
  }
"""

# By the version of IP.
IP_AND_ICMP_HEADERS = {4: 28, 6: 48}


def answers(host: Host, link: Dict[str, Any], address: str, size: int) -> bool:
    payload = str(size - IP_AND_ICMP_HEADERS[ipaddress.ip_address(address).version])
    ping = ["ping", "-n", "-c1", "-w10", "-Mdo", "-s", payload, "-I", routes.ping_source(link), address]
    return host.attempt(ping).returncode == 0


def check(reconciler: Reconciler) -> None:
    host, link = reconciler.host, reconciler.params["link"]
    for peer in reconciler.params["peers"]:
        address = peer["address"]
        if not (address and link["address"]):
            continue
        if "routed_by" not in link:
            routes.require_route(host, link["interface"], address)
        if not reconciler.params["frames"]:
            continue
        if peer.get("active_mtu") != link.get("active_mtu") and not rdma.why_incompatible(link, peer):
            raise Problem(
                f"active_mtu is {link['active_mtu']} here and {peer['active_mtu']} at {address}.",
                "Give both hosts the same roce_mtu. With testbed_tuning: none, give both interfaces the same MTU.",
            )
        size = min(link["mtu"], peer["mtu"])
        if answers(host, link, address, size):
            reconciler.report(f"frames of {size} bytes to {address}", "answered", "answered", setting_rows.OK)
            continue
        if answers(host, link, address, 84):
            raise Problem(
                f"Small frames reach {address} through {link['interface']}, but frames of {size} bytes do not.",
                f"Allow an MTU of {size} on every switch between the hosts, or choose a lower one.",
            )
        raise Problem(
            f"{address} does not answer through {link['interface']}.",
            "Check the cable, both hosts' interfaces and addresses, and that no firewall drops pings.",
        )


ARGUMENTS = {**COMMON_ARGUMENTS, **options_in(DOCUMENTATION)}
ensure = as_role("roce", rails.on_each(check, exports="reached", of_peers="link"))

if __name__ == "__main__":
    run_module(ensure, AnsibleModule(ARGUMENTS, supports_check_mode=True))
