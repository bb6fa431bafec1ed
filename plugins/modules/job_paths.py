from ansible.module_utils.basic import AnsibleModule

from ..module_utils.base.entry import run_module
from ..module_utils.base.options import options_in
from ..module_utils.erase.gate import gate_of
from ..module_utils.erase.paths import permit_paths
from ..module_utils.settings.reconciler import COMMON_ARGUMENTS, Reconciler, as_role

DOCUMENTATION = """
module: job_paths
short_description: Refuse any path of a job file that must not be overwritten
description:
  - Changes nothing. A device passes the erase gate as those of M(rpma.testbed.block_devices) do.
  - A file or a folder needs consent for itself, or for a folder that holds it.
  - In the C(state) that it returns, C(in_memory) says whether any of the files is on a file system in RAM.
extends_documentation_fragment: [rpma.testbed.reconciler]
author: The rpma.testbed maintainers
options: {
  "paths": {"type": "list", "elements": "str", "required": true, "description": "The absolute paths."},
  "patterns": {"type": "list", "elements": "str", "default": [],
    "description": "Absolute paths in whose last part C($jobnum) and C($filenum) stand for any number."},
  "allow_erase": {"type": "raw", "description": "The devices, files and folders that may be overwritten."}
  }
"""


def provide(reconciler: Reconciler) -> None:
    params = reconciler.params
    reconciler.facts["state"] = permit_paths(gate_of(reconciler), params["paths"], params["patterns"])


ARGUMENTS = {**COMMON_ARGUMENTS, **options_in(DOCUMENTATION)}
ensure = as_role("job_paths", provide)

if __name__ == "__main__":
    run_module(ensure, AnsibleModule(ARGUMENTS, supports_check_mode=True))
