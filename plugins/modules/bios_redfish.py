import time
from typing import Any, Dict, List

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.base.entry import ModuleResult, run_module
from ..module_utils.base.host import Host
from ..module_utils.base.options import options_in
from ..module_utils.base.problem import Problem
from ..module_utils.bios import redfish
from ..module_utils.bios.registry import Attributes, condense
from ..module_utils.bios.vendor_map import SECRET

DOCUMENTATION = """
module: bios_redfish
short_description: Read a BIOS's current and pending attributes from its BMC, and withdraw pending ones
extends_documentation_fragment: [rpma.testbed.bmc]
description:
  - Runs on a host that reaches the BMC. M(community.general.redfish_config) sets attributes, but sees no pending ones.
  - While Dell's job is running the attributes cannot be trusted, so it is waited for.
  - If a mere reading fails, C(bmc) has only a C(fault), so that an audit can go on.
author: The rpma.testbed maintainers
options: {
  "job_seconds": {"type": "int", "default": 1200, "description": "How long a running job is waited for."},
  "registry": {"type": "bool", "default": false,
    "description": "Whether to read the BIOS's attribute registry too, where it has one."},
  "cancel_jobs": {"type": "list", "elements": "str", "default": [], "description": "Jobs to delete first."},
  "withdraw": {"type": "list", "elements": "str", "default": [],
    "description": "Attributes that are to have no pending value."},
  "expect": {"type": "dict", "default": {}, "description": "Attributes that must be staged with these values."}
  }
"""

POLL_SECONDS = 2


def settled_jobs(bmc: redfish.Bmc, queue: str) -> List[str]:
    deadline = time.monotonic() + bmc.params["job_seconds"]
    while True:
        jobs = bmc.bios_jobs(queue)
        running = [job["Id"] for job in jobs if job["JobState"] == "Running"]
        if not running:
            return [job["@odata.id"] for job in jobs]
        if time.monotonic() > deadline:
            raise Problem(f"The BIOS job {running[0]} is still running.", "See the BMC's job queue, and run again.")
        time.sleep(POLL_SECONDS)


def without_secrets(attributes: Attributes) -> Attributes:
    return {name: value for name, value in attributes.items() if not SECRET.search(name)}


def read_registry(bmc: redfish.Bmc, root: redfish.Resource, name: str) -> Dict[str, Any]:
    """Many BMCs name a registry that they do not serve. The BIOS can still be set."""
    try:
        return {"registry": condense(bmc.attribute_registry(root, name))}
    except (Problem, LookupError, TypeError) as error:
        cause = error.cause if isinstance(error, Problem) else f"It is not as Redfish has it: {error!r}."
        return {"notes": [f"The BIOS's registry {name} cannot be read, so no value is checked beforehand. {cause}"]}


def read(bmc: redfish.Bmc) -> Dict[str, Any]:
    root = bmc.get("/redfish/v1/")
    system = bmc.system(root)
    bios_uri = redfish.link(system, "Bios")
    if not bios_uri:
        raise Problem(f"The BMC {bmc.address} has no Bios resource.", "Update or license it, or leave bios_bmc out.")
    bios = bmc.get(bios_uri)
    settings_uri = redfish.link(bios, "@Redfish.Settings", "SettingsObject")
    queue = bmc.job_queue(root, system, settings_uri)
    jobs = settled_jobs(bmc, queue) if queue else None
    if queue:
        bios = bmc.get(bios_uri)
    # Stock OpenBMC has no attributes.
    current, registry = bios.get("Attributes") or {}, bmc.params["registry"] and bios.get("AttributeRegistry")
    described = read_registry(bmc, root, registry) if registry else {}
    # Some vendors list what is pending, and others a full copy. It is read last, as a PATCH needs its ETag.
    staged = (bmc.get(settings_uri).get("Attributes") or {}) if settings_uri else {}
    return {
        **described,
        **redfish.identity_of(system),
        "manufacturer": system.get("Manufacturer") or "",
        "attributes": without_secrets(current),
        "pending": without_secrets({name: value for name, value in staged.items() if value != current.get(name)}),
        "settings_uri": settings_uri,
        "jobs": jobs,
    }


def withdraw(bmc: redfish.Bmc, names: List[str]) -> Dict[str, Any]:
    found = read(bmc)
    still = {name: found["attributes"][name] for name in names if name in found["pending"]}
    if still:
        bmc.call("PATCH", found["settings_uri"], {"Attributes": still})
        found = read(bmc)
    stuck = [name for name in names if name in found["pending"]]
    if stuck:
        raise Problem(f"The BMC keeps {', '.join(stuck)} pending.", "Discard the pending values in its own interface.")
    return found


def require_staged(found: Dict[str, Any], wanted: Attributes) -> None:
    staged = {**found["attributes"], **({} if found["jobs"] == [] else found["pending"])}
    ignored = [name for name, value in wanted.items() if staged.get(name) != value]
    if ignored:
        raise Problem(
            f"The BMC took the request, but has not staged {', '.join(ignored)} for the next boot.",
            "See its log. Dell needs community.general 10.6.0 or later, which makes its job.",
        )


def ensure(_host: Host, params: Dict[str, Any], _check_mode: bool) -> ModuleResult:
    try:
        try:
            bmc = redfish.Bmc(params)
            for job in params["cancel_jobs"]:
                bmc.call("DELETE", job)
            found = withdraw(bmc, params["withdraw"])
        except (KeyError, TypeError, AttributeError) as error:
            raise Problem(f"The BMC's answer is not as Redfish has it: {error!r}.", "Update its firmware.") from error
    except Problem as problem:
        if params["cancel_jobs"] or params["withdraw"] or params["expect"]:
            raise
        return {"bmc": {"fault": [problem.cause, problem.remedy]}}
    require_staged(found, params["expect"])
    return {"bmc": found}


ARGUMENTS = {**redfish.ACCESS_ARGUMENTS, **options_in(DOCUMENTATION)}

if __name__ == "__main__":
    # The role changes nothing in check mode, and needs a reading then too.
    run_module(ensure, AnsibleModule(ARGUMENTS, supports_check_mode=True))
