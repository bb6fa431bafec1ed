from typing import Any, Dict, List

from ansible.module_utils.basic import AnsibleModule

from ..module_utils import guards, nvdimm, pmem_layout
from ..module_utils.entry import Result, require_provisioned, run_module
from ..module_utils.host import Host, command_line
from ..module_utils.problem import Problem
from ..module_utils.process import wait_until

DOCUMENTATION = """
module: pmem_namespaces
short_description: Make named namespaces in the region on a NUMA node
description:
  - Destroys a namespace only if it is in the way and not in use.
  - Unless this module made it to be measured, that also needs the user's consent.
options:
  namespaces:
    description: Each with a C(name), a C(mode) and, unless it is the first devdax one, the C(size) it must hold.
    type: list
    elements: dict
    required: true
  needed_bytes:
    description: What the first devdax namespace must hold.
    type: int
    default: 0
  node:
    description: The NUMA node.
    type: int
    required: true
  region:
    description: The region to use, wherever it is.
    type: str
    default: ""
  allow_erase:
    description: Regions, and namespaces by id, name, UUID or device, that may be erased.
    type: raw
  verify_only:
    description: Fail, instead of changing anything.
    type: bool
    default: false
author: The rpma.testbed maintainers
"""

RETURN = """
pmem:
  description: The C(region), its C(medium), the C(namespaces), and the devdax C(device) that is measured.
  type: dict
  returned: unless changes are pending in check mode
"""

SHOWN = ("dev", "name", "uuid", "mode", "size", "usable", "device")


def commands_for(layout: pmem_layout.Layout) -> List[List[str]]:
    region = layout.region
    return [["ndctl", "destroy-namespace", "--force", namespace.dev] for namespace in layout.destroy] + [
        [
            "ndctl",
            "create-namespace",
            f"--region={region.dev}",
            f"--name={wanted.name}",
            f"--mode={wanted.mode}",
            f"--size={pmem_layout.raw_size(region, wanted.usable)}",
            f"--align={pmem_layout.PAGE}",
            f"--uuid={pmem_layout.our_uuid(region, wanted.name, wanted.measured)}",
        ]
        for wanted in layout.create
    ]


def require_unused(host: Host, namespaces: List[nvdimm.Namespace]) -> None:
    for namespace in namespaces:
        user = nvdimm.user_of(host, namespace)
        if user:
            raise Problem(f"{namespace.dev} would have to be destroyed, but {user}.", "Release it, and run again.")


def identity_guards(host: Host, namespace: nvdimm.Namespace) -> List[guards.Guard]:
    """Device names are reused, and a point must never write into a namespace that took the place of ours."""
    directory, number = f"{nvdimm.BUS}/{namespace.dev}", namespace.device_number_file
    return [
        guards.fixed("the namespace's UUID", f"{directory}/uuid", namespace.uuid),
        guards.fixed("the namespace's holder", f"{directory}/holder", host.read(f"{directory}/holder")),
        guards.fixed(f"the number of {namespace.device}", number, host.read(number)),
    ]


def describe(host: Host, region: nvdimm.Region, wanted: List[pmem_layout.Wanted]) -> Dict[str, Any]:
    by_name = {namespace.name: namespace for namespace in region.namespaces}
    ours = [by_name[entry.name] for entry in wanted]
    measured = [namespace for namespace in ours if namespace.mode == "devdax"][:1]
    return {
        "region": region.dev,
        "node": region.node,
        "size": region.size,
        "interleave_ways": region.ways,
        "medium": region.medium,
        "persistence_domain": region.persistence_domain,
        "namespaces": [{key: getattr(namespace, key) for key in SHOWN} for namespace in ours],
        "device": measured[0].device if measured else None,
        "guards": identity_guards(host, measured[0]) if measured else [],
    }


def ensure(host: Host, params: Dict[str, Any], check_mode: bool) -> Result:
    wanted = pmem_layout.parse_wanted(params["namespaces"], params["needed_bytes"])
    consent = pmem_layout.parse_consent(params["allow_erase"])

    def decide(region: str) -> pmem_layout.Layout:
        return pmem_layout.decide(nvdimm.regions(host), params["node"], region, wanted, consent)

    layout = decide(params["region"])
    commands = commands_for(layout)
    changes = [command_line(command) for command in commands]
    require_provisioned(params, changes)
    require_unused(host, layout.destroy)
    if commands and check_mode:
        return {"changes": changes}
    for command in commands:
        host.run(command, "See `ndctl list -RNi` and the kernel's log.", timeout=1800)
    if commands and not wait_until(lambda: not decide(layout.region.dev).create, 30, 0.2):
        raise Problem("ndctl succeeded, but the namespaces are not as asked.", "See `ndctl list -RNi`.")
    return {"changes": changes, "pmem": describe(host, decide(layout.region.dev).region, wanted)}


ARGUMENTS = {
    "namespaces": {
        "type": "list",
        "elements": "dict",
        "required": True,
        "options": {
            "name": {"type": "str", "required": True},
            "mode": {"type": "str", "choices": ["devdax", "fsdax"], "required": True},
            "size": {"type": "raw"},
        },
    },
    "needed_bytes": {"type": "int", "default": 0},
    "node": {"type": "int", "required": True},
    "region": {"type": "str", "default": ""},
    "allow_erase": {"type": "raw"},
    "verify_only": {"type": "bool", "default": False},
}

if __name__ == "__main__":
    run_module(ensure, AnsibleModule(ARGUMENTS, supports_check_mode=True))
