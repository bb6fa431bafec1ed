from typing import Any, Dict

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.base.entry import run_module
from ..module_utils.base.host import Host
from ..module_utils.base.options import options_in
from ..module_utils.base.problem import Problem
from ..module_utils.base.process import wait_until
from ..module_utils.hardware import nic
from ..module_utils.network import netdev, rdma
from ..module_utils.settings import fixture, guards
from ..module_utils.settings.reconciler import COMMON_ARGUMENTS, Reconciler, as_role

DOCUMENTATION = """
module: mtu_switch
short_description: Set the test link's MTU for some points, and read back what RDMA makes of it
description:
  - The MTU lasts until the end of the run, restore.yml or a reboot.
extends_documentation_fragment: [rpma.testbed.reconciler]
author: The rpma.testbed maintainers
options: {
  "link": {"type": "dict",
    "description": "The link, as M(rpma.testbed.roce_link) or M(rpma.testbed.ip_link) returns it."},
  "links": {"type": "dict", "default": {}, "description": "Without O(link), several links by any names."},
  "bytes": {"type": "raw", "description": "The MTU. Without it, the link gets back the one that it had."},
  "allow_ssh_interface": {"type": "bool", "default": false,
    "description": "Whether an interface that carries an SSH session may be changed."}
  }
"""

SETTLING_SECONDS = 60


def _rdma_facts(host: Host, link: Dict[str, Any], mtu: int) -> Dict[str, Any]:
    """The port follows its interface a moment later. Under a VLAN it stays at the parent's MTU."""
    gid = rdma.Gid(link["device"], link["port"], link["gid_index"], link["gid"])
    fitting, is_vlan = rdma.mtu_within(mtu, link["soft"]) or 0, len(nic.vlan_stack(host, link["interface"])) > 1

    def follows() -> bool:
        active = rdma.query(host, gid).active_mtu
        return rdma.port_is_active(host, gid) and fitting <= active and (active <= mtu or is_vlan)

    if link["transport"] == "iWARP":
        return {"active_mtu": rdma.query(host, gid).active_mtu}
    if not wait_until(follows, SETTLING_SECONDS, 0.2):
        raise Problem(f"{gid.device} has not followed the MTU of {mtu}.", "Check that the NIC allows this MTU.")
    active = rdma.query(host, gid).active_mtu
    return {"active_mtu": fitting if active > mtu else active, "vlan_limits_mtu": active > mtu}


def switch(reconciler: Reconciler, link: Dict[str, Any]) -> Dict[str, Any]:
    """Returns the link's facts that follow from its MTU."""
    host, wanted = reconciler.host, int(reconciler.params["bytes"] or 0)
    own, stack = netdev.MtuForPoints(reconciler, interface=link["interface"]), nic.vlan_stack(host, link["interface"])
    if own.read() != wanted:
        fixture.take_away(reconciler, lambda entry: entry["kind"] == own.kind and entry["args"]["interface"] in stack)
    if wanted:
        reconciler.want_all(own.with_parents(wanted))
    # Many drivers reset the link for a new MTU.
    if not wait_until(lambda: nic.has_carrier(host, own.interface), SETTLING_SECONDS, 0.2):
        raise Problem(f"{own.interface} has had no carrier since its MTU was set.", "See the kernel's log.")
    mtu = own.read()
    return {"mtu": mtu, **(_rdma_facts(host, link, mtu) if link.get("device") else {})}


def provide(reconciler: Reconciler) -> None:
    links = {"link": reconciler.params["link"]} if reconciler.params["link"] else reconciler.params["links"]
    facts = {section: switch(reconciler, link) for section, link in links.items()}
    now = reconciler.facts["links"] = {section: {**link, **facts[section]} for section, link in links.items()}
    reconciler.facts["state"] = {
        "value": min(link["mtu"] for link in now.values()),
        "facts": facts,
        "guards": [
            guards.fixed("the MTU", f"{nic.INTERFACES}/{link['interface']}/mtu", str(link["mtu"]))
            for link in now.values()
        ],
    }


ARGUMENTS = {**COMMON_ARGUMENTS, **options_in(DOCUMENTATION)}
ensure = as_role("mtu", provide)

if __name__ == "__main__":
    run_module(ensure, AnsibleModule(ARGUMENTS, supports_check_mode=True))
