from typing import Any, Dict

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.base.entry import ModuleResult, run_module
from ..module_utils.base.host import Host
from ..module_utils.capture import tracing
from ..module_utils.capture.tally import Tally
from ..module_utils.settings import lease

DOCUMENTATION = """
module: block_trace
short_description: Count the requests to a block device by their stream and their time, without opening the device
description:
  - In check mode it only looks for the device.
options:
  device:
    description: The path of a disk or a partition.
    type: str
    required: true
  seconds:
    description: How long to watch.
    type: float
    required: true
author: The rpma.testbed maintainers
"""


def trace(host: Host, params: Dict[str, Any], check_mode: bool) -> ModuleResult:
    wanted, tally, held = tracing.filter_for(host, params["device"]), Tally(), lease.read(host)
    lost = 0 if check_mode else tracing.watch(host, wanted, params["seconds"], tally)
    return {"capture": {**tally.summary(), "lost": lost}, "lease": lease.describe(held) if held else None}


ARGUMENTS: Dict[str, Any] = {
    "device": {"type": "str", "required": True},
    "seconds": {"type": "float", "required": True},
}

if __name__ == "__main__":
    run_module(trace, AnsibleModule(ARGUMENTS, supports_check_mode=True))
