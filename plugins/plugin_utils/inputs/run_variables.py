"""Variables that hold for a whole run. Ansible reads them on one host, and an inventory may set them on another."""

import json
from collections.abc import Mapping
from typing import Any

from ...module_utils.base.problem import Problem
from .known_variables import defaults_of

HostVars = Mapping[str, Mapping[str, Any]]
# Tasks other than the plan's read these on the first host alone.
READ_ONCE = (
    *("testbed_allow_drift", "testbed_audit_file", "report_reference", "virtual_testbed_release"),
    *("virtual_testbed_memory_mib", "virtual_testbed_nvdimm_mib", "virtual_testbed_mirrors"),
)


def _agreed(name: str, hosts: list[str], hostvars: HostVars) -> dict[str, Any]:
    """Returns the value on each host that sets the variable. Raises Problem if they disagree."""
    values = {
        host: json.loads(json.dumps(hostvars[host][name], default=str)) for host in hosts if name in hostvars[host]
    }
    first = next(iter(values), "")
    for host, value in values.items():
        if str(value).lower() != str(values[first]).lower():
            raise Problem(
                f"{name} holds for the whole run, but is {values[first]!r} on {first} and {values[host]!r} on {host}.",
                "Set it once, in the group all or with -e.",
            )
    return values


def of_the_plan(args: dict[str, Any], own: str, hosts: list[str], hostvars: HostVars) -> dict[str, Any]:
    """The plan's arguments, with what other hosts than `own`, on which they were read, have set.

    Under `given` it lists those that the user has set, even if to their defaults.
    """
    found = {**args, "hooks": dict(args["hooks"]), "given": []}
    for name, default in defaults_of("testbed").items():
        key = name.removeprefix("testbed_")
        place, key = (found["hooks"], key.removesuffix("_point")) if key.endswith("_point") else (found, key)
        values = _agreed(name, hosts, hostvars)
        # Any other value is from the playbook, which comes before the inventory.
        if values and own not in values and place[key] == default:
            place[key] = next(iter(values.values()))
        if values or place.get(key, default) != default:
            found["given"].append(key)
    if found.get("margin") == "":
        found["margin"] = defaults_of("compare")["compare_margin"]
    for name in READ_ONCE:
        values = _agreed(name, hosts, hostvars)
        if values and own not in values:
            raise Problem(
                f"{name} holds for the whole run, but is set only on {', '.join(values)}.",
                "Set it in the group all, or with -e.",
            )
    return found
