from typing import Any, Dict

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.base.entry import ModuleResult, run_module
from ..module_utils.base.host import Host
from ..module_utils.base.options import options_in
from ..module_utils.settings import lease

DOCUMENTATION = """
module: host_lease
short_description: Take, renew or release a host's lease
description:
  - The C(lease) action calls it. A lease is no setting, so it never counts as a change.
  - Returns as C(held) someone else's lease that stands in the way, and the C(boot_id), by which a reboot shows.
author: The rpma.testbed maintainers
options: {
  "state": {"type": "str", "choices": ["taken", "kept", "released"], "required": true,
    "description": "V(kept) fails unless the lease is still ours."},
  "claim": {"type": "dict", "required": true,
    "description": "The lease's C(id), C(owner), C(purpose) and C(controller)."},
  "seconds": {"type": "float", "default": 0, "description": "How much longer it is expected to be needed."},
  "replacing": {"type": "str", "default": "", "description": "The id of a lease that may be taken over."}
  }
"""


def ensure(host: Host, params: Dict[str, Any], _check_mode: bool) -> ModuleResult:
    held = None
    if params["state"] == "taken":
        held = lease.take(host, params["claim"], params["seconds"], params["replacing"])
    elif params["state"] == "kept":
        lease.extend(host, params["claim"]["id"], params["seconds"])
    else:
        lease.release(host, params["claim"]["id"])
    return {"held": held, "boot_id": host.boot_id()}


ARGUMENTS = options_in(DOCUMENTATION)

if __name__ == "__main__":
    run_module(ensure, AnsibleModule(ARGUMENTS))
