from pathlib import Path
from typing import Any, Dict

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.base.entry import ModuleResult, run_module
from ..module_utils.base.host import Host
from ..module_utils.base.options import options_in
from ..module_utils.base.problem import Problem
from ..module_utils.builds import sources

DOCUMENTATION = """
module: mlnx_tools_source
short_description: Fetch the source of mlnx-tools to the control node
description:
  - As M(rpma.testbed.fio_sources) does for fio.
author: The rpma.testbed maintainers
options: {
  "source": {"type": "raw", "required": true, "description": "C({git, ref}) or C({archive, checksum})."},
  "cache": {"type": "path", "required": true, "description": "The directory that keeps what was fetched."}
  }
"""


def fetch(host: Host, params: Dict[str, Any], _check_mode: bool) -> ModuleResult:
    source, files = sources.fetch(host, Path(params["cache"]), "roce_mlnx_tools_source", params["source"])
    if "python/mlnx_qos" not in files:
        raise Problem(f"{source['origin']} has no python/mlnx_qos.", "Point roce_mlnx_tools_source at mlnx-tools.")
    return {"source": source}


ARGUMENTS = options_in(DOCUMENTATION)

if __name__ == "__main__":
    run_module(fetch, AnsibleModule(ARGUMENTS, supports_check_mode=True))
