import os
import re
from typing import Any, Dict, Optional

from ansible.module_utils.basic import AnsibleModule

from ..module_utils import guards
from ..module_utils.entry import Result, run_module
from ..module_utils.host import Host
from ..module_utils.nvdimm import is_virtual_machine
from ..module_utils.packages import installed_versions

DOCUMENTATION = """
module: system_info
short_description: Describe a host's hardware, firmware and software for a run's manifest
description:
  - Reads what bears on results, in a fraction of the time that gathering facts takes.
author: The rpma.testbed maintainers
"""

RETURN = """
system:
  description: The description. What the host does not report is null.
  type: dict
  returned: always
"""

CPU = "/sys/devices/system/cpu"
BOOT_ID = "/proc/sys/kernel/random/boot_id"
DMI = ("sys_vendor", "product_name", "board_name", "bios_vendor", "bios_version", "bios_date")
PACKAGES = ("ibverbs-providers", "libibverbs1", "libpmem1", "librdmacm1", "librpma0", "ndctl", "perftest", "rdma-core")


def field(text: str, name: str) -> Optional[str]:
    match = re.search(rf'^{name}\s*[:=]\s*"?([^"\n]*)', text, re.MULTILINE)
    return match.group(1) if match else None


def describe(host: Host, _params: Dict[str, Any], _check_mode: bool) -> Result:
    cpuinfo = host.read("/proc/cpuinfo")
    return {
        "system": {
            "virtual_machine": is_virtual_machine(host),
            "platform": {name: host.read(f"/sys/class/dmi/id/{name}") or None for name in DMI},
            "cpu": {
                "model": field(cpuinfo, "model name"),
                "microcode": field(cpuinfo, "microcode"),
                "online": host.read(f"{CPU}/online"),
                "smt": host.read(f"{CPU}/smt/control") or None,
                "governor": host.read(f"{CPU}/cpu0/cpufreq/scaling_governor") or None,
            },
            "memory": field(host.read("/proc/meminfo"), "MemTotal"),
            "os": field(host.read("/etc/os-release"), "PRETTY_NAME"),
            "kernel": os.uname().release,
            "kernel_arguments": host.read("/proc/cmdline"),
            "mitigations": {path.name: host.read(path) for path in host.glob(f"{CPU}/vulnerabilities", "*")},
            "packages": installed_versions(host, PACKAGES),
            "guards": [guards.fixed("the boot id", BOOT_ID, host.read(BOOT_ID))],
        }
    }


if __name__ == "__main__":
    run_module(describe, AnsibleModule({}, supports_check_mode=True))
