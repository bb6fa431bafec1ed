from ansible.module_utils.basic import AnsibleModule

from ..module_utils.base.entry import run_module
from ..module_utils.base.options import options_in
from ..module_utils.base.problem import Problem
from ..module_utils.hardware import nic
from ..module_utils.network import mellanox
from ..module_utils.settings import undo
from ..module_utils.settings.reconciler import COMMON_ARGUMENTS, Reconciler, as_role

DOCUMENTATION = """
module: link_type_switch
short_description: Have a Mellanox port become InfiniBand or Ethernet at the next boot, and read what it is now
extends_documentation_fragment: [rpma.testbed.reconciler]
author: The rpma.testbed maintainers
options: {
  "pci": {"type": "str", "required": true, "description": "The port's PCI address."},
  "state": {"type": "str", "required": true, "choices": ["infiniband", "ethernet", "restored"],
    "description": "With V(restored), the port gets back the type that it had before the first change."}
  }
"""


def switch(reconciler: Reconciler) -> None:
    host, pci, state = reconciler.host, reconciler.params["pci"], reconciler.params["state"]
    if state == "restored":
        undo.restore(reconciler, lambda entry: entry["kind"] == mellanox.LinkType.kind and entry["args"]["pci"] == pci)
        return
    if not host.path(f"/sys/bus/pci/devices/{pci}").exists():
        raise Problem(f"{pci} is no PCI device, and its name would change.", "Name the port by its PCI address.")
    setting = mellanox.LinkType(reconciler, pci=pci, port=mellanox.port_number(host, pci, nic.interface_of(host, pci)))
    reconciler.want(setting, next(code for code, name in mellanox.LINK_NAMES.items() if name == state))
    reconciler.facts["state"] = {"value": mellanox.LINK_NAMES[setting.read()]}


ARGUMENTS = {**COMMON_ARGUMENTS, **options_in(DOCUMENTATION)}
ensure = as_role("link_type", switch)

if __name__ == "__main__":
    run_module(ensure, AnsibleModule(ARGUMENTS, supports_check_mode=True))
