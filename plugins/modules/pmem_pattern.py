import mmap
from typing import Any, Dict

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.base.entry import ModuleResult, run_module
from ..module_utils.base.host import Host
from ..module_utils.base.options import options_in
from ..module_utils.base.problem import Problem
from ..module_utils.base.units import round_up
from ..module_utils.pmem.pmem_layout import PAGE

DOCUMENTATION = """
module: pmem_pattern
short_description: Check that a devdax device holds the given patterns
description:
  - Reads through the CPU, so it shows where data went, and not that it would survive a power cut.
author: The rpma.testbed maintainers
options: {
  "device": {"type": "path", "required": true, "description": "The devdax device."},
  "patterns": {"type": "list", "elements": "dict", "required": true,
    "description": "Each with the C(method) that wrote it, its C(offset) and C(length), and the C(pattern) in hex."}
  }
"""


def check(host: Host, params: Dict[str, Any], _check_mode: bool) -> ModuleResult:
    # Device DAX cannot be read, only mapped, and only in whole pages.
    length = round_up(max(entry["offset"] + entry["length"] for entry in params["patterns"]), PAGE)
    with host.path(params["device"]).open("rb") as device, mmap.mmap(
        device.fileno(), length, mmap.MAP_SHARED, mmap.PROT_READ
    ) as memory:
        for entry in params["patterns"]:
            pattern, start = bytes.fromhex(entry["pattern"]), entry["offset"]
            if memory[start : start + entry["length"]] != pattern * (entry["length"] // len(pattern)):
                raise Problem(
                    f"What was written over {entry['method'].upper()} is not in {params['device']}.",
                    "Check that no other host has this testbed_address, and that nothing else uses the namespace.",
                )
    return {}


ARGUMENTS = options_in(DOCUMENTATION)

if __name__ == "__main__":
    run_module(check, AnsibleModule(ARGUMENTS, supports_check_mode=True))
