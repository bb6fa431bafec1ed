import os
from typing import Any, Dict

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.base.entry import ModuleResult, run_module
from ..module_utils.base.host import Host
from ..module_utils.base.options import options_in
from ..module_utils.base.problem import Problem
from ..module_utils.bios.bmc import is_own_bmc
from ..module_utils.power import records, ring
from ..module_utils.storage import cut_control

DOCUMENTATION = """
module: cut_target
short_description: Do a target's own part before and after a cut of its power
author: The rpma.testbed maintainers
options: {
  "step": {"type": "str", "choices": ["identify", "prepare", "check"], "required": true, "description": [
    "V(identify) fails unless the cut would hit this host, and none that the run needs.",
    "V(prepare) returns the C(identities) of the rings' devices, and syncs all file systems.",
    "V(check) returns what is C(found) in each ring, the C(boot_id), and whether the host C(was_shut_down)."]},
  "others": {"type": "dict", "default": {},
    "description": "The boot id of each machine that must keep its power, by a name for it."},
  "bmc": {"type": "dict", "description": "What M(rpma.testbed.redfish_power) has read, if a BMC is to cut."},
  "rings": {"type": "list", "elements": "dict", "default": [], "description": [
    "Each has a C(path).",
    "For the check it also has its C(identity), C(extents), C(mark), C(bs) and the number C(acknowledged)."]}
  }
"""


def identify(host: Host, params: Dict[str, Any]) -> ModuleResult:
    for name, boot_id in params["others"].items():
        if boot_id == host.boot_id():
            raise Problem(
                f"This target is also {name}, which must keep its power.", "Use another machine for one of the two."
            )
    if params["bmc"] and not is_own_bmc(host, params["bmc"]):
        raise Problem(
            "The BMC and the host show no serial number or UUID by which to match them, so it may be another server's.",
            "Give the server a serial number, or cut it with durability_off_command and durability_on_command.",
        )
    return {}


def prepare(host: Host, params: Dict[str, Any]) -> ModuleResult:
    identities = [ring.identity(host, one["path"]) for one in params["rings"]]
    os.sync()
    return {"identities": identities}


def _found(host: Host, one: Dict[str, Any]) -> Dict[str, Any]:
    try:
        content = ring.read(host, one["path"], one["identity"], one["extents"])
    except (Problem, OSError) as problem:
        return {"fault": str(problem)}
    return records.look_for(content, bytes.fromhex(one["mark"]), one["bs"], one["acknowledged"])


def check(host: Host, params: Dict[str, Any]) -> ModuleResult:
    found = [_found(host, one) for one in params["rings"]]
    return {"found": found, "boot_id": host.boot_id(), "was_shut_down": host.path(cut_control.SHUT_DOWN).exists()}


def take_step(host: Host, params: Dict[str, Any], _check_mode: bool) -> ModuleResult:
    return {"identify": identify, "prepare": prepare, "check": check}[params["step"]](host, params)


ARGUMENTS = options_in(DOCUMENTATION)

if __name__ == "__main__":
    run_module(take_step, AnsibleModule(ARGUMENTS, supports_check_mode=True))
