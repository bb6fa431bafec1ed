import os
from typing import Any, Dict

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.base.entry import ModuleResult, run_module
from ..module_utils.base.host import Host
from ..module_utils.base.usage import is_virtual_machine
from ..module_utils.hardware import numa_nodes, nvdimm, system
from ..module_utils.settings import lease
from ..module_utils.settings.setting import is_running
from ..module_utils.survey import devices, ports

DOCUMENTATION = """
module: host_survey
short_description: Describe a host's RDMA ports, memory devices and free disks, changing and installing nothing
description:
  - It needs only Python and iproute2. Without root it cannot tell which disks are free, nor which port carries SSH.
author: The rpma.testbed maintainers
"""

SERVICES = ("tuned", "irqbalance")


def can_have_soft_roce(host: Host) -> bool:
    if host.path("/sys/module/rdma_rxe").exists():
        return True
    return host.has("modinfo") and host.attempt(["modinfo", "--field=name", "rdma_rxe"]).returncode == 0


def survey(host: Host, _params: Dict[str, Any], _check_mode: bool) -> ModuleResult:
    release, is_root, held = host.read(system.OS_RELEASE), os.geteuid() == 0, lease.read(host)
    interfaces = ports.survey(host)
    found = {
        "root": is_root,
        "machine": host.boot_id(),
        "os": {key: system.field(release, key.upper()) or "" for key in ("id", "version_id", "pretty_name")},
        "has_package_manager": any(map(host.has, ("apt-get", "dnf", "zypper"))),
        "cpu": system.field(host.read(system.CPUINFO), "model name") or "",
        "virtual_machine": is_virtual_machine(host),
        "sockets": [[node, numa_nodes.socket_of(host, node)] for node in numa_nodes.with_cpus(host)],
        "ports": interfaces,
        "other_rdma_devices": ports.other_rdma_devices(host, interfaces),
        "networks": ports.networks_in_use(host),
        "lacking_drivers": ports.lacking_drivers(host),
        "soft_roce": can_have_soft_roce(host),
        "regions": devices.regions(host),
        "has_optane": nvdimm.has_optane(host),
        "dax_devices": devices.dax_devices(host),
        "disks": devices.free_disks(host) if is_root else [],
        "locked_down": system.is_locked_down(host),
        "secure_boot": system.has_secure_boot(host),
        "services": [name for name in SERVICES if is_running(host, name)],
        "lease": lease.describe(held) if held else None,
    }
    return {"survey": found}


ARGUMENTS: Dict[str, Any] = {}

if __name__ == "__main__":
    # Logging the call would write to the host's journal.
    run_module(survey, AnsibleModule(ARGUMENTS, supports_check_mode=True, no_log=True))
