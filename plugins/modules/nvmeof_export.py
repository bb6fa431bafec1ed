from ansible.module_utils.basic import AnsibleModule

from ..module_utils import block, erase, fixture, guards, nvmeof
from ..module_utils.entry import run_module
from ..module_utils.work import COMMON_ARGUMENTS, Work, as_role

DOCUMENTATION = """
module: nvmeof_export
short_description: Export a block device with the kernel's NVMe-oF target, to one initiator
description:
  - Listens on the test address only. The export lasts until the next run, restore.yml or a reboot.
extends_documentation_fragment: [rpma.testbed.work]
options:
  device:
    description: A path, or V(pmem) for the namespace that the pmem role made.
    type: str
    required: true
  allow_erase:
    description: The devices that may be overwritten.
    type: raw
  address:
    description: This host's address on the test link.
    type: str
    required: true
  initiator:
    description: The initiator's address, from which its NQN is made.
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

RETURN = """
state:
  description: The namespace's C(uuid), and C(guards).
  type: dict
  returned: once it is ready
"""


def export(work: Work) -> None:
    host, params = work.host, work.params
    device, identifier = block.find(host, params["device"]), nvmeof.uuid_of(params["address"], params["device"])
    place = {key: params[key] for key in ("address", "initiator", "transport", "port")}
    wanted = nvmeof.NvmeExport(work, **place, uuid=identifier, device=device and device.path)
    if device is None or not fixture.is_in_place(work, wanted):
        fixture.clear(work, params["address"])
        wanted.erasing = erase.claim(work, params["device"])
    if device and fixture.set_up(work, [wanted]):
        watched = [*block.identity_guards(host, device.name), guards.unclaimed(device.path)]
        work.facts["state"] = {"uuid": identifier, "guards": watched}


ARGUMENTS = {
    **COMMON_ARGUMENTS,
    "device": {"type": "str", "required": True},
    "allow_erase": {"type": "raw"},
    "address": {"type": "str", "required": True},
    "initiator": {"type": "str", "required": True},
    "transport": {"type": "str", "choices": ["rdma", "tcp"], "required": True},
    "port": {"type": "int", "required": True},
}
ensure = as_role("nvmeof", export)

if __name__ == "__main__":
    run_module(ensure, AnsibleModule(ARGUMENTS, supports_check_mode=True))
