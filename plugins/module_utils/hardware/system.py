"""What /proc, /sys and /etc say of the CPU and the operating system."""

import re
from typing import Optional

from ..base.host import Host

CPUINFO, OS_RELEASE = "/proc/cpuinfo", "/etc/os-release"
SECURE_BOOT = "/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"


def field(text: str, name: str) -> Optional[str]:
    """Returns the first value of this name, from a file of lines such as `name: value` or `NAME="value"`."""
    match = re.search(rf'^{name}\s*[:=]\s*"?([^"\n]*)', text, re.MULTILINE)
    return match.group(1) if match else None


def is_intel(host: Host) -> bool:
    return "GenuineIntel" in host.read(CPUINFO)


def is_amd(host: Host) -> bool:
    return "AuthenticAMD" in host.read(CPUINFO)


def is_locked_down(host: Host) -> bool:
    """Distributions turn lockdown on under Secure Boot. It forbids writes to a PCI device's registers."""
    return bool(re.search(r"\[(integrity|confidentiality)\]", host.read("/sys/kernel/security/lockdown")))


def has_secure_boot(host: Host) -> bool:
    """The variable's one byte follows four of attributes."""
    return host.read(SECURE_BOOT).endswith("\x01")
