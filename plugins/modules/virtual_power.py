from pathlib import Path
from typing import Any, Dict

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.base.entry import ModuleResult, run_module
from ..module_utils.base.host import Host
from ..module_utils.base.locking import locked
from ..module_utils.base.options import options_in
from ..module_utils.virtual import guest_process

DOCUMENTATION = """
module: virtual_power
short_description: Cut a guest's power by killing its QEMU, and start it again with its disks
description:
  - It runs on the control node, and does not wait for the boot.
author: The rpma.testbed maintainers
options: {
  "state": {"type": "str", "choices": ["ready", "off", "on"], "required": true,
    "description": "V(ready) fails unless the guest can be cut, and notes what a volatile NVDIMM holds."},
  "directory": {"type": "path", "required": true, "description": "The testbed's own directory."},
  "name": {"type": "str", "required": true, "description": "The guest's name."},
  "nvdimm_volatile": {"type": "bool", "default": false,
    "description": "Whether the NVDIMM loses all that was written to it since V(ready)."}
  }
"""


def ensure(host: Host, params: Dict[str, Any], check_mode: bool) -> ModuleResult:
    directory, name = Path(params["directory"]).absolute(), params["name"]
    with locked(directory.parent / f".{directory.name}.lock"):
        testbed = host.read_record(directory / guest_process.RECORD, "Run `make down`.")
        guest_process.require_can_be_cut(directory, testbed, name)
        if check_mode:
            return {}
        if params["state"] == "on":
            return {"changes": [f"turn {name} on"], "notes": guest_process.turn_on(host, directory, testbed, name)}
        if params["state"] == "off":
            guest_process.cut(directory, name, params["nvdimm_volatile"])
            return {"changes": [f"cut the power of {name}"]}
        if params["nvdimm_volatile"]:
            guest_process.note_nvdimm(host, directory, name)
        return {}


ARGUMENTS = options_in(DOCUMENTATION)

if __name__ == "__main__":
    run_module(ensure, AnsibleModule(ARGUMENTS, supports_check_mode=True))
