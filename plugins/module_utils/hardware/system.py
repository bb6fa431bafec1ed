"""What /proc and /etc say of the CPU and the operating system."""

import re
from typing import Optional

from ..base.host import Host

CPUINFO, OS_RELEASE = "/proc/cpuinfo", "/etc/os-release"


def field(text: str, name: str) -> Optional[str]:
    """Returns the first value of this name, from a file of lines such as `name: value` or `NAME="value"`."""
    match = re.search(rf'^{name}\s*[:=]\s*"?([^"\n]*)', text, re.MULTILINE)
    return match.group(1) if match else None


def is_intel(host: Host) -> bool:
    return "GenuineIntel" in host.read(CPUINFO)


def is_amd(host: Host) -> bool:
    return "AuthenticAMD" in host.read(CPUINFO)
