from ansible.module_utils.basic import AnsibleModule

from ..module_utils.base.entry import run_module
from ..module_utils.base.options import options_in
from ..module_utils.settings import fixture
from ..module_utils.settings.reconciler import COMMON_ARGUMENTS, Reconciler, as_role
from ..module_utils.storage import nvmeof

DOCUMENTATION = """
module: nvmeof_connection
short_description: Connect to an NVMe-oF export, and find its device by UUID
description:
  - The connection lasts until the next run, restore.yml or a reboot.
extends_documentation_fragment: [rpma.testbed.reconciler]
author: The rpma.testbed maintainers
options: {
  "uuid": {"type": "str", "required": true, "description": "The namespace's UUID, from M(rpma.testbed.nvmeof_export)."},
  "address": {"type": "str", "required": true, "description": "This host's address on the test link."},
  "target": {"type": "str", "required": true, "description": "The target's address."},
  "transport": {"type": "str", "choices": ["rdma", "tcp"], "required": true, "description": "The transport."},
  "port": {"type": "int", "required": true, "description": "The port that the target listens on."}
  }
"""


def connect(reconciler: Reconciler) -> None:
    place = {key: reconciler.params[key] for key in ("address", "target", "transport", "port", "uuid")}
    wanted = nvmeof.NvmeConnection(reconciler, **place)
    if not fixture.is_in_place(reconciler, wanted):
        fixture.clear(reconciler, wanted)
    if reconciler.require(tools={"nvme": "nvme-cli"}) and fixture.set_up(reconciler, [wanted]):
        reconciler.facts["state"] = wanted.describe()


ARGUMENTS = {**COMMON_ARGUMENTS, **options_in(DOCUMENTATION)}
ensure = as_role("nvmeof", connect)

if __name__ == "__main__":
    run_module(ensure, AnsibleModule(ARGUMENTS, supports_check_mode=True))
