from ansible.module_utils.basic import AnsibleModule

from ..module_utils.base.entry import run_module
from ..module_utils.base.options import options_in
from ..module_utils.base.units import MIB, round_up
from ..module_utils.erase.gate import claim
from ..module_utils.hardware import block, numa_nodes
from ..module_utils.settings import fixture, guards
from ..module_utils.settings.reconciler import COMMON_ARGUMENTS, Reconciler, as_role
from ..module_utils.storage.cache_files import CacheFiles

DOCUMENTATION = """
module: pagecache_files
short_description: Mount ext4 without DAX, with a file for each of fio's jobs
description:
  - The mount lasts until the next run, restore.yml or a reboot. Files of the same sizes are used again.
extends_documentation_fragment: [rpma.testbed.reconciler]
author: The rpma.testbed maintainers
options: {
  "name": {"type": "str", "required": true, "description": "The host's name in the inventory."},
  "device": {"type": "str", "required": true,
    "description": "A path, or V(pmem) for the namespace that the pmem role made."},
  "allow_erase": {"type": "raw", "description": "The devices that may be overwritten."},
  "node": {"type": "int", "required": true, "description": "The NUMA node whose CPUs and memory are counted."},
  "jobs_per_cpu": {"type": "int", "required": true, "description": "The files for each of its CPUs."},
  "memories": {"type": "float", "required": true, "description": "The size of all files, in multiples of its memory."},
  "size": {"type": "int", "default": 0, "description": "Unless it is 0, the size of all files instead."}
  }
"""

TOOLS = {"mkfs.ext4": "e2fsprogs", "blkid": "util-linux"}


def provide(reconciler: Reconciler) -> None:
    host, params = reconciler.host, reconciler.params
    count = params["jobs_per_cpu"] * len(numa_nodes.cpus_of(host, params["node"]))
    total = params["size"] or round(params["memories"] * numa_nodes.memory_of(host, params["node"]))
    sizes, device = {"count": count, "file_size": round_up(total // count, MIB)}, block.find(host, params["device"])
    files = CacheFiles(reconciler, address=params["name"], device=device.path if device else "", **sizes)
    if not fixture.is_in_place(reconciler, files):
        fixture.clear(reconciler, files)
        files.erasing = claim(reconciler, params["device"])
    if reconciler.require(tools=TOOLS) and fixture.set_up(reconciler, [files]):
        watched = [guards.printed(host, "the file system", ["stat", "--format=%d %i", str(files.file)])]
        reconciler.facts["state"] = {"directory": str(files.place), **sizes, "guards": watched}


ARGUMENTS = {**COMMON_ARGUMENTS, **options_in(DOCUMENTATION)}
ensure = as_role("pagecache", provide)

if __name__ == "__main__":
    run_module(ensure, AnsibleModule(ARGUMENTS, supports_check_mode=True))
