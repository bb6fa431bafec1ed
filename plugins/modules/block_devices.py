from typing import Dict

from ansible.module_utils.basic import AnsibleModule

from ..module_utils import block, erase, guards, rows
from ..module_utils.entry import run_module
from ..module_utils.problem import Problem
from ..module_utils.work import COMMON_ARGUMENTS, Work, as_role

DOCUMENTATION = """
module: block_devices
short_description: Find the block devices to measure, and refuse any that must not be overwritten
description:
  - Changes no device, and only notes which one each word of consent names.
  - A device that is in use is refused whatever the consent.
extends_documentation_fragment: [rpma.testbed.work]
options:
  devices:
    description: Each name mapped to a path, or to V(pmem) for the namespace that the pmem role made.
    type: dict
    required: true
  allow_erase:
    description: The devices that may be overwritten.
    type: raw
author: The rpma.testbed maintainers
"""

RETURN = """
block:
  description: A description of each device. It is null for V(pmem) where there is no such namespace.
  type: dict
  returned: unless there is a fault
states:
  description: For each device its C(path), and the C(guards) that hold while it is still the same and unused.
  type: dict
  returned: unless there is a fault
"""


def look(work: Work) -> None:
    host, described, states = work.host, {}, {}
    names: Dict[str, str] = {}
    gate = erase.gate_of(work)
    for name, given in work.params["devices"].items():
        device = block.find(host, given)
        described[name] = device and block.describe(host, device)
        if device:
            if names.setdefault(device.name, name) != name:
                raise Problem(f"{names[device.name]} and {name} are both {device.path}.", "Correct testbed_devices.")
            gate.block_device(device)
            watched = [*block.identity_guards(host, device.name), guards.unclaimed(device.path)]
            states[name] = {"path": device.path, "guards": watched}
            work.report(f"the block device {name}", "ours to overwrite", device.path, rows.OK)
    work.facts.update(block=described, states=states)


ARGUMENTS = {
    **COMMON_ARGUMENTS,
    "devices": {"type": "dict", "required": True},
    "allow_erase": {"type": "raw"},
}
ensure = as_role("block", look)

if __name__ == "__main__":
    run_module(ensure, AnsibleModule(ARGUMENTS, supports_check_mode=True))
