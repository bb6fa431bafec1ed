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

EXAMPLES = """
- name: Hold the host for an hour
  rpma.testbed.host_lease:
    state: taken
    claim: {id: example, owner: The storage team, purpose: a firmware update, controller: null}
    seconds: 3600
"""

RETURN = """
held:
  description: Someone else's lease, if one stands in the way.
  type: dict
  returned: always
boot_id:
  description: By which a reboot since an earlier call shows.
  type: str
  returned: always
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
