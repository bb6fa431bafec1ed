from ansible.module_utils.basic import AnsibleModule

from ..module_utils.base.entry import run_module
from ..module_utils.hardware import block
from ..module_utils.settings import fixture, guards
from ..module_utils.settings.reconciler import COMMON_ARGUMENTS, Reconciler, as_role
from ..module_utils.storage import nvmeof

DOCUMENTATION = """
module: nvmeof_connection
short_description: Connect to an NVMe-oF export, and find its device by UUID
description:
  - The connection lasts until the next run, restore.yml or a reboot.
extends_documentation_fragment: [rpma.testbed.reconciler]
options:
  uuid:
    description: The namespace's UUID, from M(rpma.testbed.nvmeof_export).
    type: str
    required: true
  address:
    description: This host's address on the test link.
    type: str
    required: true
  target:
    description: The target's address.
    type: str
    required: true
  transport:
    description: The transport.
    type: str
    choices: [rdma, tcp]
    required: true
  port:
    description: The port that the target listens on.
    type: int
    required: true
author: The rpma.testbed maintainers
"""

EXAMPLES = """
- name: Connect to the target's export
  rpma.testbed.nvmeof_connection:
    uuid: "{{ hostvars.target.exported.state.uuid }}"
    address: 192.0.2.1
    target: 192.0.2.2
    transport: rdma
    port: 4420
"""

RETURN = """
state:
  description: The device's C(path), and C(guards).
  type: dict
  returned: once it is ready
"""


def connect(reconciler: Reconciler) -> None:
    place = {key: reconciler.params[key] for key in ("address", "target", "transport", "port", "uuid")}
    wanted = nvmeof.NvmeConnection(reconciler, **place)
    if not fixture.is_in_place(reconciler, wanted):
        fixture.clear(reconciler, place["address"])
    if reconciler.require(tools={"nvme": "nvme-cli"}) and fixture.set_up(reconciler, [wanted]):
        name = str(wanted.device())
        live = [guards.fixed("the NVMe-oF connection", one / "state", "live") for one in wanted.controllers()]
        watched = [*live, *block.identity_guards(reconciler.host, name), guards.unclaimed(f"/dev/{name}")]
        reconciler.facts["state"] = {"path": f"/dev/{name}", "guards": watched}


ARGUMENTS = {
    **COMMON_ARGUMENTS,
    "uuid": {"type": "str", "required": True},
    "address": {"type": "str", "required": True},
    "target": {"type": "str", "required": True},
    "transport": {"type": "str", "choices": ["rdma", "tcp"], "required": True},
    "port": {"type": "int", "required": True},
}
ensure = as_role("nvmeof", connect)

if __name__ == "__main__":
    run_module(ensure, AnsibleModule(ARGUMENTS, supports_check_mode=True))
