from typing import Any, Dict

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.base.entry import ModuleResult, run_module
from ..module_utils.base.host import Host
from ..module_utils.base.options import options_in
from ..module_utils.base.problem import Problem
from ..module_utils.base.process import wait_until
from ..module_utils.bios import redfish

DOCUMENTATION = """
module: redfish_power
short_description: Cut a server's power with Redfish's ForceOff, or turn it on
description:
  - Runs on a host that reaches the BMC, and waits until that shows the new state.
  - M(community.general.redfish_command) would shut the server down in order where ForceOff is not offered.
extends_documentation_fragment: [rpma.testbed.bmc]
author: The rpma.testbed maintainers
options: {
  "state": {"type": "str", "choices": ["ready", "off", "on"], "required": true,
    "description": "V(ready) fails unless both switches are offered, and returns whose C(bmc) it is."},
  "switch_seconds": {"type": "int", "default": 120, "description": "How long the new state may take to show."}
  }
"""

# The ResetType for each PowerState.
RESETS = {"Off": "ForceOff", "On": "On"}
POLL_SECONDS = 0.5
BY_COMMANDS = "Cut the power with durability_off_command and durability_on_command."


def reset_action(bmc: redfish.Bmc, system: redfish.Resource) -> str:
    """A BMC lists what it allows in the action, in a resource that the action names, or not at all."""
    action = (system.get("Actions") or {}).get("#ComputerSystem.Reset")
    if not action:
        raise Problem(f"The BMC {bmc.address} has no action ComputerSystem.Reset.", BY_COMMANDS)
    allowed = action.get("ResetType@Redfish.AllowableValues")
    if allowed is None and "@Redfish.ActionInfo" in action:
        parameters = bmc.get(action["@Redfish.ActionInfo"])["Parameters"]
        allowed = next((one.get("AllowableValues") for one in parameters if one["Name"] == "ResetType"), None)
    for reset in RESETS.values():
        if allowed is not None and reset not in allowed:
            raise Problem(f"The BMC {bmc.address} does not offer {reset}, only {', '.join(allowed)}.", BY_COMMANDS)
    return str(action["target"])


def switch(bmc: redfish.Bmc, system: redfish.Resource, wanted: str) -> bool:
    """Returns whether it had to. Many BMCs refuse to turn on what is on, or is still on its way."""

    def reaches(*states: str) -> bool:
        patience = bmc.params["switch_seconds"]
        return wait_until(lambda: bmc.get(system["@odata.id"])["PowerState"] in states, patience, POLL_SECONDS)

    target = reset_action(bmc, system)
    reaches(*RESETS)
    if bmc.get(system["@odata.id"])["PowerState"] == wanted:
        return False
    bmc.call("POST", target, {"ResetType": RESETS[wanted]})
    if not reaches(wanted):
        raise Problem(f"The BMC {bmc.address} took {RESETS[wanted]}, but the power is not {wanted}.", "See its log.")
    return True


def ensure(_host: Host, params: Dict[str, Any], check_mode: bool) -> ModuleResult:
    bmc = redfish.Bmc(params)
    try:
        system = bmc.system(bmc.get("/redfish/v1/"))
        if params["state"] == "ready" or check_mode:
            reset_action(bmc, system)
            return {"bmc": redfish.identity_of(system)}
        is_switched = switch(bmc, system, params["state"].capitalize())
    except (KeyError, TypeError, AttributeError) as error:
        raise Problem(f"The BMC's answer is not as Redfish has it: {error!r}.", "Update its firmware.") from error
    return {"changes": [f"turn the power {params['state']}"] if is_switched else []}


ARGUMENTS = {**redfish.ACCESS_ARGUMENTS, **options_in(DOCUMENTATION)}

if __name__ == "__main__":
    run_module(ensure, AnsibleModule(ARGUMENTS, supports_check_mode=True))
