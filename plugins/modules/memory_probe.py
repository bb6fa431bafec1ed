from pathlib import Path
from typing import Any, Dict

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.base import digest
from ..module_utils.base.entry import run_module
from ..module_utils.base.options import options_in
from ..module_utils.builds import build_folder
from ..module_utils.settings.reconciler import COMMON_ARGUMENTS, Reconciler, as_role

DOCUMENTATION = """
module: memory_probe
short_description: Compile the program that times loads and stores, and finds where its pages lie
description:
  - Each source is compiled once, under /opt/rpma-testbed/memory.
extends_documentation_fragment: [rpma.testbed.reconciler]
author: The rpma.testbed maintainers
options: {
  "source": {"type": "str", "required": true, "description": "The program's source."}
  }
"""

PREFIX = "/opt/rpma-testbed/memory"
PROGRAM = "memory-probe"


def provide(reconciler: Reconciler) -> None:
    host, source = reconciler.host, reconciler.params["source"]
    build = host.path(PREFIX) / digest.of_data(source)

    def fill(scratch: Path) -> Dict[str, Any]:
        (scratch / "probe.c").write_text(f"{source}\n")
        host.run(["gcc", "-O2", "-std=gnu11", "-pthread", scratch / "probe.c", "-o", build / PROGRAM, "-lpmem"])
        return {}

    if not build_folder.is_complete(build, PROGRAM) and reconciler.require(["gcc", "libc6-dev", "libpmem-dev"]):
        reconciler.act(f"build {build}", lambda: build_folder.make(host, build, PROGRAM, fill), lasts=True)
    reconciler.facts["state"] = {"probe": str(build / PROGRAM)}


ARGUMENTS = {**COMMON_ARGUMENTS, **options_in(DOCUMENTATION)}
ensure = as_role("memory", provide)

if __name__ == "__main__":
    run_module(ensure, AnsibleModule(ARGUMENTS, supports_check_mode=True))
