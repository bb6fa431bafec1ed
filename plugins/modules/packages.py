from ansible.module_utils.basic import AnsibleModule

from ..module_utils.base.entry import run_module
from ..module_utils.base.options import options_in
from ..module_utils.settings.reconciler import COMMON_ARGUMENTS, Reconciler, as_role

DOCUMENTATION = """
module: packages
short_description: Install those of some packages that a host lacks, with apt or dnf
description:
  - Removes nothing, and leaves the packages of MLNX_OFED and DOCA as they are.
extends_documentation_fragment: [rpma.testbed.reconciler]
author: The rpma.testbed maintainers
options: {
  "names": {"type": "list", "elements": "str", "required": true, "description": "The packages, by Debian's names."}
  }
"""


def provide(reconciler: Reconciler) -> None:
    reconciler.require(reconciler.params["names"])


ARGUMENTS = {**COMMON_ARGUMENTS, **options_in(DOCUMENTATION)}
ensure = as_role("fio", provide)

if __name__ == "__main__":
    run_module(ensure, AnsibleModule(ARGUMENTS, supports_check_mode=True))
