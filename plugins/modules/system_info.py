import os
import re
import shutil
from pathlib import Path
from typing import Any, Dict, Iterable, List, Optional

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.base import digest
from ..module_utils.base.entry import run_module
from ..module_utils.base.host import BOOT_ID, environment
from ..module_utils.base.options import options_in
from ..module_utils.base.usage import is_virtual_machine
from ..module_utils.boot import boot_once, kernel_support, swap
from ..module_utils.hardware import dimm_balance, dimms, nic
from ..module_utils.hardware.numa_nodes import CPUS
from ..module_utils.hardware.system import CPUINFO, OS_RELEASE, field, is_intel
from ..module_utils.network import gpu_traffic, pcie, rdma, topology
from ..module_utils.packages.installer import installed_versions
from ..module_utils.settings import availability, guards, lease, setting_rows
from ..module_utils.settings.reconciler import COMMON_ARGUMENTS, Reconciler, as_role

DOCUMENTATION = """
module: system_info
short_description: Describe what no role manages, but an update may change
description:
  - Reads what bears on results, in a fraction of the time that gathering facts takes.
  - In an audit, it also says what would block traffic between the NIC and a GPU.
extends_documentation_fragment: [rpma.testbed.reconciler]
author: The rpma.testbed maintainers
options: {
  "interface": {"type": "str", "required": true, "description": "The interface on the test link, or empty."},
  "rails": {"type": "list", "elements": "dict", "default": [],
    "description": "The host's rails, as M(rpma.testbed.rail_survey) returns them. They replace O(interface)."},
  "slot_maps": {"type": "list", "elements": "dict", "default": [],
    "description": "Maps of the memory slots, each with the C(product) that it is for and its C(sockets)."},
  "in_variant": {"type": "bool", "default": false,
    "description": "Whether the host is meant to run a variant's kernel. Otherwise that waits for a reboot."},
  "programs": {"type": "dict", "default": {}, "description":
    "Further programs that the plan runs, each mapped to its Debian package. They are installed and hashed."},
  "kernel_modules": {"type": "list", "elements": "str", "default": [], "description":
    "Kernel modules that the plan needs. Each is returned with its version, or null if the host lacks it."},
  "kernel_features": {"type": "list", "elements": "str", "choices": ["io_uring"], "default": [],
    "description": "Features of the kernel that the plan needs."},
  "program_modules": {"type": "dict", "default": {}, "description":
    "For some of the programs, the kernel modules without which they are of no use and are not installed."}
  }
"""

DMI = ("sys_vendor", "product_name", "board_name", "bios_vendor", "bios_version", "bios_date")
PACKAGES = (
    *("ibverbs-providers", "libibverbs", "libibverbs1", "libpmem", "libpmem1", "librdmacm", "librdmacm1"),
    *("librpma", "librpma0", "ndctl", "perftest", "rdma-core"),
)
BINARIES = ("ib_read_lat", "ib_read_bw", "ib_write_bw")


def hashes(names: Iterable[str]) -> Dict[str, Any]:
    paths = {name: shutil.which(name, path=environment()["PATH"]) for name in names}
    return {name: digest.of_file(Path(path)) if path else None for name, path in paths.items()}


def survey_kernel(reconciler: Reconciler) -> Dict[str, Optional[str]]:
    """The version of each module that the plan needs, or None where it cannot be used."""
    host, modules = reconciler.host, reconciler.params["kernel_modules"]
    obstacles = {name: kernel_support.why_module_fails(host, name) for name in modules}
    obstacles.update({name: kernel_support.FEATURES[name](host) for name in reconciler.params["kernel_features"]})
    for name, why in obstacles.items():
        if why:
            availability.do_without(reconciler, name, why)
    return {name: None if obstacles[name] else kernel_support.module_version(host, name) for name in modules}


def is_worth_installing(reconciler: Reconciler, program: str, modules: Dict[str, Optional[str]]) -> bool:
    if reconciler.host.has(program):
        return True
    if not all(modules[name] for name in reconciler.params["program_modules"].get(program, [])):
        return False
    tools = {program: reconciler.params["programs"][program]}
    return availability.is_obtainable(
        reconciler, program, lambda: availability.why_not_installable(reconciler, tools=tools)
    )


def judge_memory(reconciler: Reconciler, slots: Optional[List[Dict[str, Any]]]) -> Dict[str, Any]:
    if not slots:
        return {}
    product = reconciler.host.read("/sys/class/dmi/id/product_name")
    sockets = dimm_balance.population(slots, reconciler.params["slot_maps"], product, is_intel(reconciler.host))
    for name, socket in sockets.items():
        found = f"{socket['verdict']}, with {socket['dimms']} DIMMs"
        if socket["verdict"] == dimm_balance.UNKNOWN:
            reconciler.not_applicable(f"the DRAM of {name}", dimm_balance.BALANCED, f"{found}; see testbed_dimm_slots")
        elif socket["verdict"] != dimm_balance.EMPTY:
            status = setting_rows.OK if socket["verdict"] == dimm_balance.BALANCED else setting_rows.WARNING
            remedy = "Give each memory controller the same modules. In Lenovo's study TCP and UDP lost up to a third."
            reconciler.report(f"the DRAM of {name}", dimm_balance.BALANCED, found, status, remedy)
    return sockets


def describe(reconciler: Reconciler) -> None:
    host = reconciler.host
    cpuinfo, held = host.read(CPUINFO), lease.read(host)
    # A host without SMBIOS tables has nothing for dmidecode to read.
    readable = host.path("/sys/firmware/dmi/tables").exists() and reconciler.require(tools={"dmidecode": "dmidecode"})
    programs, interface = reconciler.params["programs"], reconciler.params["interface"]
    interfaces = [rail["interface"] for rail in reconciler.params["rails"] if not rail.get("fault")] or [interface]
    if not reconciler.params["in_variant"]:
        boot_once.leave(reconciler)
    reconciler.facts["offers_rdma"] = all(name and rdma.own_devices(host, name) for name in interfaces)
    modules = survey_kernel(reconciler)
    wanted = {name: package for name, package in programs.items() if is_worth_installing(reconciler, name, modules)}
    if not reconciler.require(tools=wanted) and reconciler.mode == "reapply":
        return
    slots = dimms.parse(host.run(["dmidecode", "--type", "17"], "Run as root (become).")) if readable else None
    chain = nic.pci_chain(host, interfaces[0])
    if reconciler.mode == "audit":
        gpu_traffic.audit(reconciler, *interfaces)
    reconciler.facts["lease"] = lease.describe(held) if held else None
    reconciler.facts["system"] = {
        "virtual_machine": is_virtual_machine(host),
        "platform": {name: host.read(f"/sys/class/dmi/id/{name}") or None for name in DMI},
        "cpu": {
            "model": field(cpuinfo, "model name"),
            "microcode": field(cpuinfo, "microcode"),
            "online": host.read(f"{CPUS}/online"),
            "sockets": str(len(set(re.findall(r"^physical id\s*: (\d+)", cpuinfo, re.MULTILINE))) or "") or None,
            "smt": host.read(f"{CPUS}/smt/control") or None,
        },
        "memory": field(host.read("/proc/meminfo"), "MemTotal"),
        "swap": swap.areas(host),
        "dimms": slots,
        "population": judge_memory(reconciler, slots),
        "iommu": pcie.iommu_mode(host, chain[-1]) if chain else "off",
        "devices": topology.devices(host),
        "os": field(host.read(OS_RELEASE), "PRETTY_NAME"),
        "kernel": os.uname().release,
        "kernel_arguments": boot_once.running_arguments(host),
        "mitigations": {path.name: host.read(path) for path in host.glob(f"{CPUS}/vulnerabilities", "*")},
        "packages": installed_versions(host, (*PACKAGES, *programs.values())),
        "binaries": hashes((*BINARIES, *programs)),
        "modules": modules,
        "guards": [guards.fixed("the boot id", BOOT_ID, host.boot_id())],
    }


ARGUMENTS = {**COMMON_ARGUMENTS, **options_in(DOCUMENTATION)}
ensure = as_role("system", describe)

if __name__ == "__main__":
    run_module(ensure, AnsibleModule(ARGUMENTS, supports_check_mode=True))
