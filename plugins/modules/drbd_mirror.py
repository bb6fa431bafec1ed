from typing import Any, Dict

from ansible.module_utils.basic import AnsibleModule

from ..module_utils import block, drbd, erase, fixture, guards
from ..module_utils.entry import run_module
from ..module_utils.problem import Problem
from ..module_utils.work import COMMON_ARGUMENTS, Work, as_role

DOCUMENTATION = """
module: drbd_mirror
short_description: Mirror a block device with DRBD's protocol C, and put ext4 with one file on it
description:
  - Called on both hosts, and then once more on the initiator with O(file_size).
  - All of it lasts until the next run, restore.yml or a reboot.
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
  peer:
    description: The other host's address.
    type: str
    required: true
  transport:
    description: V(none) leaves DRBD out, and puts the file system on the device itself.
    type: str
    choices: [tcp, rdma, none]
    required: true
  port:
    description: The port, on both hosts.
    type: int
    required: true
  minor:
    description: The DRBD device's number.
    type: int
    required: true
  secret:
    description: What the hosts know each other by.
    type: str
    required: true
  size:
    description: The file system's size.
    type: int
    required: true
  file_size:
    description: Unless it is 0, this host becomes the primary, and gets a file of this size.
    type: int
    default: 0
author: The rpma.testbed maintainers
"""

RETURN = """
state:
  description: The C(path) of the file, or else of the device below DRBD; the file's C(extents); and C(guards).
  type: dict
  returned: once it is ready
"""

TOOLS = {"mkfs.ext4": "e2fsprogs", "filefrag": "e2fsprogs", "wipefs": "util-linux"}


def describe(work: Work, resource: drbd.DrbdResource, files: drbd.ScratchFileSystem) -> Dict[str, Any]:
    if not work.params["file_size"]:
        return {"path": resource.args["device"], "guards": []}
    watched = [guards.printed(work.host, "the file system", ["stat", "--format=%d %i %s", str(files.file)])]
    if work.params["transport"] != "none":
        # Alone, DRBD goes on writing, and faster. It takes a new generation then, which shows even after a resync.
        for what, question in (("DRBD's disks", "dstate"), ("DRBD's generation", "get-gi")):
            watched.append(guards.printed(work.host, what, resource.command(question)))
    return {"path": str(files.file), "extents": files.extents(), "guards": watched}


def provide(work: Work) -> None:
    host, params, mirrored = work.host, work.params, work.params["transport"] != "none"
    device = block.find(host, params["device"])
    place = {key: params[key] for key in ("address", "peer", "port", "transport", "minor", "size")}
    resource = drbd.DrbdResource(work, **place, device=device and device.path)
    sizes = {key: params[key] for key in ("address", "size", "file_size")}
    files = drbd.ScratchFileSystem(work, **sizes, device=resource.path if mirrored else resource.args["device"])
    if not fixture.is_in_place(work, resource if mirrored else files):
        fixture.clear(work, params["address"])
        resource.erasing = files.erasing = erase.claim(work, params["device"])
    if not work.require(tools={**TOOLS, **({"drbdadm": "drbd-utils"} if mirrored else {})}):
        return
    ready = not mirrored or fixture.set_up(work, [resource])
    if ready and params["file_size"]:
        try:
            if mirrored and not fixture.is_in_place(work, files):
                if work.live:
                    files.erasing = erase.gate_of(work).own_mirror(work, resource.name, resource.path)
                work.act(f"make {resource.name} the primary", resource.lead)
        except Problem:
            fixture.clear(work, params["address"])
            raise
        ready = fixture.set_up(work, [files])
    if ready:
        work.facts["state"] = describe(work, resource, files)


ARGUMENTS = {
    **COMMON_ARGUMENTS,
    "device": {"type": "str", "required": True},
    "allow_erase": {"type": "raw"},
    "address": {"type": "str", "required": True},
    "peer": {"type": "str", "required": True},
    "transport": {"type": "str", "choices": ["tcp", "rdma", "none"], "required": True},
    "port": {"type": "int", "required": True},
    "minor": {"type": "int", "required": True},
    "secret": {"type": "str", "required": True, "no_log": True},
    "size": {"type": "int", "required": True},
    "file_size": {"type": "int", "default": 0},
}
ensure = as_role("drbd", provide)

if __name__ == "__main__":
    run_module(ensure, AnsibleModule(ARGUMENTS, supports_check_mode=True))
