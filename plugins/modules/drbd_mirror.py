from typing import Any, Dict

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.base.entry import run_module
from ..module_utils.base.options import options_in
from ..module_utils.base.problem import Problem
from ..module_utils.erase.gate import claim, gate_of
from ..module_utils.hardware import block
from ..module_utils.settings import fixture, guards
from ..module_utils.settings.reconciler import COMMON_ARGUMENTS, Reconciler, as_role
from ..module_utils.storage import drbd

DOCUMENTATION = """
module: drbd_mirror
short_description: Mirror a block device with DRBD's protocol C, and put ext4 with one file on it
description:
  - Called on both hosts, and then once more on the initiator with O(file_size).
  - All of it lasts until the next run, restore.yml or a reboot.
  - Under a lease, a mirror also ends by itself when its run is no longer heard from.
extends_documentation_fragment: [rpma.testbed.reconciler]
author: The rpma.testbed maintainers
options: {
  "device": {"type": "str", "required": true,
    "description": "A path, or V(pmem) for the namespace that the pmem role made."},
  "allow_erase": {"type": "raw", "description": "The devices that may be overwritten."},
  "address": {"type": "str", "required": true, "description": "This host's address on the test link."},
  "peer": {"type": "str", "required": true, "description": "The other host's address."},
  "transport": {"type": "str", "choices": ["tcp", "rdma", "none"], "required": true,
    "description": "V(none) leaves DRBD out, and puts the file system on the device itself."},
  "port": {"type": "int", "required": true, "description": "The port, on both hosts."},
  "minor": {"type": "int", "required": true, "description": "The DRBD device's number."},
  "secret": {"type": "str", "required": true, "description": "What the hosts know each other by."},
  "net_options": {"type": "dict", "default": {},
    "description": "Further options for the section C(net) of the resource."},
  "size": {"type": "int", "required": true, "description": "The file system's size."},
  "file_size": {"type": "int", "default": 0,
    "description": "Unless it is 0, this host becomes the primary, and gets a file of this size."}
  }
"""

TOOLS = {"mkfs.ext4": "e2fsprogs", "filefrag": "e2fsprogs", "wipefs": "util-linux"}


def describe(reconciler: Reconciler, resource: drbd.DrbdResource, files: drbd.ScratchFileSystem) -> Dict[str, Any]:
    if not reconciler.params["file_size"]:
        return {"path": resource.args["device"], "guards": []}
    watched = [guards.printed(reconciler.host, "the file system", ["stat", "--format=%d %i %s", str(files.file)])]
    if reconciler.params["transport"] != "none":
        # Alone, DRBD goes on writing, and faster. It takes a new generation then, which shows even after a resync.
        for what, question in (("DRBD's disks", "dstate"), ("DRBD's generation", "get-gi")):
            watched.append(guards.printed(reconciler.host, what, resource.command(question)))
    return {"path": str(files.file), "extents": files.extents(), "guards": watched}


def provide(reconciler: Reconciler) -> None:
    host, params, mirrored = reconciler.host, reconciler.params, reconciler.params["transport"] != "none"
    device = block.find(host, params["device"])
    place = {key: params[key] for key in ("address", "peer", "port", "transport", "minor", "size")}
    resource = drbd.DrbdResource(reconciler, **place, device=device and device.path)
    sizes = {key: params[key] for key in ("address", "size", "file_size")}
    files = drbd.ScratchFileSystem(reconciler, **sizes, device=resource.path if mirrored else resource.args["device"])
    is_outdated = mirrored and not resource.has_options(drbd.net_options(params["net_options"]))
    if is_outdated or not fixture.is_in_place(reconciler, resource if mirrored else files):
        fixture.clear(reconciler, resource)
        resource.erasing = files.erasing = claim(reconciler, params["device"])
    if not reconciler.require(tools={**TOOLS, **({"drbdadm": "drbd-utils"} if mirrored else {})}):
        return
    ready = not mirrored or fixture.set_up(reconciler, [resource])
    if ready and params["file_size"]:
        try:
            if mirrored and not fixture.is_in_place(reconciler, files):
                if reconciler.live:
                    files.erasing = gate_of(reconciler).own_fixture(reconciler, resource.name, resource.path)
                reconciler.act(f"make {resource.name} the primary", resource.lead)
        except Problem:
            fixture.clear(reconciler, resource)
            raise
        ready = fixture.set_up(reconciler, [files])
    if ready:
        reconciler.facts["state"] = describe(reconciler, resource, files)


ARGUMENTS: Dict[str, Any] = {**COMMON_ARGUMENTS, **options_in(DOCUMENTATION)}
ARGUMENTS["secret"].update(no_log=True)
ensure = as_role("drbd", provide)

if __name__ == "__main__":
    run_module(ensure, AnsibleModule(ARGUMENTS, supports_check_mode=True))
