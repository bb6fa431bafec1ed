from typing import Any, Dict

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.base.entry import run_module
from ..module_utils.base.options import options_in
from ..module_utils.base.problem import Problem
from ..module_utils.erase.gate import gate_of
from ..module_utils.hardware import block
from ..module_utils.settings import setting_rows
from ..module_utils.settings.reconciler import COMMON_ARGUMENTS, Reconciler, as_role

DOCUMENTATION = """
module: block_devices
short_description: Find the block devices to measure, and refuse any that must not be overwritten
description:
  - Changes no device, and only notes which one each word of consent names.
  - A device that is in use is refused whatever the consent.
  - Returns C(states), with each device's path and the guards that hold while it is still the same and unused.
extends_documentation_fragment: [rpma.testbed.reconciler]
author: The rpma.testbed maintainers
options: {
  "devices": {"type": "dict", "required": true,
    "description": "Each name mapped to a path, or to V(pmem) for the namespace that the pmem role made."},
  "allow_erase": {"type": "raw", "description": "The devices that may be overwritten."}
  }
"""


def making(reconciler: Reconciler, device: block.Device, described: Dict[str, Any]) -> str:
    """Returns what changes when the device is made again under the same id. It is empty for a drive."""
    host, directory = reconciler.host, f"{block.BLOCK}/{device.name}"
    if described["medium"].startswith(("volatile", "virtual")):
        of_volume = host.read(f"{directory}/dm/uuid") or host.read(f"{directory}/md/uuid")
        # A kernel too old for diskseq still gives each new device's directory another inode.
        return (
            of_volume or f"{host.boot_id()} {host.read(f'{directory}/diskseq') or host.path(directory).stat().st_ino}"
        )
    entries = reconciler.journal.entries.values()
    return next((one["made"] for one in entries if "made" in one and one["args"]["uuid"] == described["id"]), "")


def describe(reconciler: Reconciler, device: block.Device) -> Dict[str, Any]:
    described = block.describe(reconciler.host, device)
    return {**described, "made": making(reconciler, device, described)}


def look(reconciler: Reconciler) -> None:
    host, described, states = reconciler.host, {}, {}
    names: Dict[str, str] = {}
    gate = gate_of(reconciler)
    for name, given in reconciler.params["devices"].items():
        device = block.find(host, given)
        described[name] = device and describe(reconciler, device)
        if device:
            if names.setdefault(device.name, name) != name:
                raise Problem(f"{names[device.name]} and {name} are both {device.path}.", "Correct testbed_devices.")
            gate.block_device(device)
            states[name] = {"path": device.path, "guards": block.guards_of(host, device.name)}
            reconciler.report(f"the block device {name}", "ours to overwrite", device.path, setting_rows.OK)
    reconciler.facts.update(block=described, states=states)


ARGUMENTS = {**COMMON_ARGUMENTS, **options_in(DOCUMENTATION)}
ensure = as_role("block", look)

if __name__ == "__main__":
    run_module(ensure, AnsibleModule(ARGUMENTS, supports_check_mode=True))
