from typing import Optional

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.base.entry import run_module
from ..module_utils.base.host import Host
from ..module_utils.base.options import options_in
from ..module_utils.base.problem import Problem
from ..module_utils.hardware import nic
from ..module_utils.network import netdev, rails, rdma
from ..module_utils.settings.reconciler import COMMON_ARGUMENTS, Reconciler, as_role

DOCUMENTATION = """
module: rail_survey
short_description: Find the interface and the address of each rail
description:
  - It changes nothing. The modules that set rails up take the C(rails) that it returns.
extends_documentation_fragment: [rpma.testbed.reconciler]
author: The rpma.testbed maintainers
options: {
  "rails": {"type": "list", "elements": "dict", "required": true, "description": "The host's C(testbed_rails)."}
  }
"""

# The keys of a rail in the inventory, and the parameters that they become.
OVERRIDES = {"rdma_device": "device", "rdma_port": "port", "gid_index": "gid_index", "numa_node": "node"}


def interface_of_device(host: Host, device: str, port: int) -> str:
    """An InfiniBand port may have none. Its card's PCI address then stands for it."""
    known = [path.name for path in host.glob(rdma.DEVICES, "*")]
    if device not in known:
        remedy = "Correct its rdma_device in testbed_rails, or load the NIC's driver."
        raise Problem(f"There is no RDMA device {device!r}; this host has {', '.join(known) or 'none'}.", remedy)
    place = f"{rdma.DEVICES}/{device}"
    named = host.read(f"{place}/parent") or host.read(f"{place}/ports/{port}/gid_attrs/ndevs/0")
    own = (path.name for path in host.glob(f"{place}/device/net", "*") if nic.port_number(host, path.name) == port)
    return named or next(own, host.path(f"{place}/device").resolve().name)


def held_address(host: Host, interface: Optional[str]) -> str:
    held = netdev.assigned(netdev.addresses(host).get(interface or "", []))
    return min(held, key=lambda address: ":" in address, default="")


def locate(reconciler: Reconciler) -> None:
    host, rail = reconciler.host, reconciler.params
    name = rail.get("interface") or interface_of_device(host, rail["rdma_device"], int(rail.get("rdma_port") or 1))
    interface = nic.interface_of(host, name)
    reconciler.facts.update(interface=name, device="", port="")
    reconciler.facts.update({own: rail[key] for key, own in OVERRIDES.items() if rail.get(key) is not None})
    reconciler.facts["address"] = rail.get("address") or held_address(host, interface)
    if not reconciler.facts["address"] and interface and not nic.is_infiniband(host, interface):
        raise Problem(f"{name} has no address.", "Give it one in testbed_rails.")


ARGUMENTS = {**COMMON_ARGUMENTS, **options_in(DOCUMENTATION)}
ensure = as_role("rails", rails.on_each(locate, exports="interface"))

if __name__ == "__main__":
    run_module(ensure, AnsibleModule(ARGUMENTS, supports_check_mode=True))
