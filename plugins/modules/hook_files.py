import base64
import re
import shutil
from typing import Any, Dict

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.base.entry import ModuleResult, run_module
from ..module_utils.base.host import Host
from ..module_utils.base.problem import Problem
from ..module_utils.base.units import MIB, show_size

DOCUMENTATION = """
module: hook_files
short_description: Give the user's tasks around a point a directory, and hand over what they left in it
options:
  name:
    description: The directory's name. One of that name is emptied first.
    type: str
    required: true
  state:
    description: V(fetched) returns the C(files) in base64. The others return the C(dir), or null if it is not there.
    type: str
    choices: [empty, found, fetched, absent]
    required: true
author: The rpma.testbed maintainers
"""

DIRECTORY = "/run/rpma-testbed/hooks"
MOST_BYTES = 64 * MIB


def ensure(host: Host, params: Dict[str, Any], _check_mode: bool) -> ModuleResult:
    if not re.fullmatch(r"[\w-]+", params["name"]):
        raise Problem(f"{params['name']!r} cannot name a directory.", "Use letters, digits and hyphens.")
    place = host.path(DIRECTORY) / params["name"]
    if params["state"] in ("empty", "absent") and place.exists():
        shutil.rmtree(place)
    if params["state"] == "empty":
        place.mkdir(parents=True)
    if params["state"] != "fetched":
        return {"dir": str(place) if place.exists() else None}
    paths = [path for path in sorted(place.rglob("*")) if path.is_file()]
    size = sum(path.stat().st_size for path in paths)
    if size > MOST_BYTES:
        raise Problem(
            f"The tasks around a point left {show_size(size)} in {place}; the limit is {show_size(MOST_BYTES)}.",
            "Sample less often, or compress the files in testbed_after_point.",
        )
    return {"files": {str(path.relative_to(place)): base64.b64encode(path.read_bytes()).decode() for path in paths}}


ARGUMENTS = {
    "name": {"type": "str", "required": True},
    "state": {"type": "str", "choices": ["empty", "found", "fetched", "absent"], "required": True},
}

if __name__ == "__main__":
    run_module(ensure, AnsibleModule(ARGUMENTS))
