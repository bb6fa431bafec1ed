from ansible.module_utils.basic import AnsibleModule

from ..module_utils.base.entry import run_module
from ..module_utils.base.options import options_in
from ..module_utils.erase.gate import claim
from ..module_utils.hardware import block
from ..module_utils.settings import fixture
from ..module_utils.settings.reconciler import COMMON_ARGUMENTS, Reconciler, as_role
from ..module_utils.storage import nvmeof

DOCUMENTATION = """
module: nvmeof_export
short_description: Export a block device with the kernel's NVMe-oF target, to one initiator
description:
  - Listens on the test address only. The export lasts until the next run, restore.yml or a reboot.
  - Under a lease, it also ends by itself when its run is no longer heard from.
extends_documentation_fragment: [rpma.testbed.reconciler]
author: The rpma.testbed maintainers
options: {
  "device": {"type": "str", "required": true,
    "description": "A path, or V(pmem) for the namespace that the pmem role made."},
  "allow_erase": {"type": "raw", "description": "The devices that may be overwritten."},
  "address": {"type": "str", "required": true, "description": "This host's address on the test link."},
  "initiator": {"type": "str", "required": true, "description": "The initiator's address, from which its NQN is made."},
  "transport": {"type": "str", "choices": ["rdma", "tcp"], "required": true, "description": "The transport."},
  "port": {"type": "int", "required": true, "description": "The port that the target listens on."},
  "buffered": {"type": "bool", "default": false,
    "description": "Whether writes are acknowledged from the page cache."}
  }
"""


def export(reconciler: Reconciler) -> None:
    host, params = reconciler.host, reconciler.params
    device, identifier = block.find(host, params["device"]), nvmeof.uuid_of(params["address"], params["device"])
    place = {key: params[key] for key in ("address", "initiator", "transport", "port")}
    place.update({"buffered": True} if params["buffered"] else {})
    wanted = nvmeof.NvmeExport(reconciler, **place, uuid=identifier, device=device and device.path)
    if device is None or not fixture.is_in_place(reconciler, wanted):
        fixture.clear(reconciler, wanted)
        wanted.erasing = claim(reconciler, params["device"])
    if device and fixture.set_up(reconciler, [wanted]):
        reconciler.facts["state"] = {
            "uuid": identifier,
            "below": device.path,
            "guards": block.guards_of(host, device.name),
        }


ARGUMENTS = {**COMMON_ARGUMENTS, **options_in(DOCUMENTATION)}
ensure = as_role("nvmeof", export)

if __name__ == "__main__":
    run_module(ensure, AnsibleModule(ARGUMENTS, supports_check_mode=True))
