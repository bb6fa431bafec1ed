"""Kernel lockdown, which distributions turn on under Secure Boot. It forbids writes to a PCI device's registers."""

import re

from ..base.host import Host

SECURE_BOOT = "/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"


def is_locked_down(host: Host) -> bool:
    return bool(re.search(r"\[(integrity|confidentiality)\]", host.read("/sys/kernel/security/lockdown")))


def has_secure_boot(host: Host) -> bool:
    """The variable's one byte follows four of attributes."""
    return host.read(SECURE_BOOT).endswith("\x01")
