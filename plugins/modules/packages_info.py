from typing import Any, Dict

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.entry import Result, run_module
from ..module_utils.host import Host
from ..module_utils.packages import installed_versions
from ..module_utils.problem import Problem

DOCUMENTATION = """
module: packages_info
short_description: Find the packages that a host lacks
description:
  - A tool that is on the path counts as present, so a vendor's build of it is left alone.
options:
  names:
    description: Packages that must be installed.
    type: list
    elements: str
    default: []
  tools:
    description: Programs that must be on the path, each mapped to the package that has it.
    type: dict
    default: {}
author: The rpma.testbed maintainers
"""

RETURN = """
missing:
  description: The packages to install.
  type: list
  returned: always
"""


def find_missing(host: Host, params: Dict[str, Any], _check_mode: bool) -> Result:
    missing = set(params["names"]) - set(installed_versions(host, params["names"]))
    missing |= {package for tool, package in params["tools"].items() if not host.has(tool)}
    if missing and not host.has("apt-get"):
        raise Problem(
            f"This host has no apt, and lacks what Debian calls {', '.join(sorted(missing))}.",
            "Install their equivalents, and give your distribution's names in the role's *_packages variable.",
        )
    return {"missing": sorted(missing)}


ARGUMENTS = {
    "names": {"type": "list", "elements": "str", "default": []},
    "tools": {"type": "dict", "default": {}},
}

if __name__ == "__main__":
    run_module(find_missing, AnsibleModule(ARGUMENTS, supports_check_mode=True))
