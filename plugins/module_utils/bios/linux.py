"""What Linux can see of the BIOS's settings. The registers are those of Intel's processors."""

import struct
from typing import Dict, Optional

from ..base.host import Host
from ..hardware.numa_nodes import CPUS
from ..hardware.system import CPUINFO, is_intel

MSR = "/dev/cpu/0/msr"
# For each setting: the register, the bits, and whether their being set means enabled.
# C1E, the thermal monitor and the energy bias are not among them, since Linux sets those itself at boot.
REGISTERS = {
    "package_c_states": (0xE2, 0b111, True),
    "energy_efficient_turbo": (0x1FC, 1 << 19, False),
    "turbo": (0x1A0, 1 << 38, False),
    "virtualization": (0x3A, 1 << 2, True),
}
ONLY_INTEL = ("c1e", "energy_efficient_turbo", "thermal_monitor")


def _register(host: Host, number: int) -> Optional[int]:
    """Returns None without the msr module, or on a processor that lacks the register."""
    try:
        with host.path(MSR).open("rb", buffering=0) as registers:
            registers.seek(number)
            return int(struct.unpack("<Q", registers.read(8))[0])
    except (OSError, struct.error):
        return None


def visible(host: Host) -> Dict[str, str]:
    smt = host.read(f"{CPUS}/smt/active")
    enabled = {"hyper_threading": smt == "1"} if smt else {}
    for name, (number, mask, set_is_enabled) in REGISTERS.items() if is_intel(host) else ():
        value = _register(host, number)
        if value is not None:
            enabled[name] = bool(value & mask) == set_is_enabled
    # The BIOS can also hide turbo altogether, and then the bit that disables it is clear.
    if enabled.get("turbo") or not is_intel(host):
        enabled["turbo"] = bool({"ida", "cpb"} & set(host.read(CPUINFO).split()))
    return {name: "enabled" if value else "disabled" for name, value in enabled.items()}
