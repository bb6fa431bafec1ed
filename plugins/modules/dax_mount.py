from ansible.module_utils.basic import AnsibleModule

from ..module_utils.base.entry import run_module
from ..module_utils.base.options import options_in
from ..module_utils.erase.gate import claim
from ..module_utils.hardware import block
from ..module_utils.settings import fixture, guards
from ..module_utils.settings.reconciler import COMMON_ARGUMENTS, Reconciler, as_role
from ..module_utils.storage.dax_files import DaxFileSystem

DOCUMENTATION = """
module: dax_mount
short_description: Mount an empty ext4 with DAX, or a tmpfs, for the files that fio's server maps
description:
  - The mount lasts until the next run, restore.yml or a reboot.
extends_documentation_fragment: [rpma.testbed.reconciler]
author: The rpma.testbed maintainers
options: {
  "name": {"type": "str", "required": true, "description": "The host's name in the inventory."},
  "device": {"type": "str", "required": true,
    "description": "A path, V(pmem) for the namespace that the pmem role made, or nothing for tmpfs."},
  "allow_erase": {"type": "raw", "description": "The devices that may be overwritten."}
  }
"""


def provide(reconciler: Reconciler) -> None:
    host, given = reconciler.host, reconciler.params["device"]
    device = block.find(host, given) if given else None
    files = DaxFileSystem(reconciler, address=reconciler.params["name"], device=device.path if device else "")
    if not fixture.is_in_place(reconciler, files):
        fixture.clear(reconciler, files)
        if given:
            files.erasing = claim(reconciler, given)
    if reconciler.require(tools={"mkfs.ext4": "e2fsprogs"} if given else {}) and fixture.set_up(reconciler, [files]):
        watched = [guards.printed(host, "the file system", ["stat", "--format=%d %i", str(files.file)])]
        reconciler.facts["state"] = {"directory": str(files.place), "guards": watched}


ARGUMENTS = {**COMMON_ARGUMENTS, **options_in(DOCUMENTATION)}
ensure = as_role("dax_files", provide)

if __name__ == "__main__":
    run_module(ensure, AnsibleModule(ARGUMENTS, supports_check_mode=True))
