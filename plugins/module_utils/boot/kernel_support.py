"""Whether the running kernel has a module or a feature that works. Nothing is loaded or switched to find out."""

import ctypes
import errno
import re
from typing import Callable, Dict

from ..base.host import Host
from ..packages import vendor_stack

IO_URING_SWITCH = "/proc/sys/kernel/io_uring_disabled"
# The same on every architecture.
IO_URING_SETUP = 425
WITH_NVMF = "For NVMe-oF, install MLNX_OFED with --with-nvmf, or DOCA's package mlnx-nvme."


def module_version(host: Host, name: str) -> str:
    return host.run(["modinfo", "--field=version", name]).strip() or "the kernel's"


def _is_the_kernels(path: str) -> bool:
    """Modules from elsewhere are in extra, updates or weak-updates."""
    return bool(re.search(r"/modules/[^/]+/kernel/", path))


def why_module_fails(host: Host, name: str) -> str:
    description = host.attempt(["modinfo", "--field=description", name])
    if description.returncode:
        return f"The kernel has no module {name}. To measure these, install it."
    if "dummy" in description.stdout.lower():
        return f"The module {name} is a dummy, which does nothing. {WITH_NVMF}"
    is_loaded = host.path(f"/sys/module/{name.replace('-', '_')}").exists()
    if vendor_stack.is_installed(host) and not is_loaded:
        # The module itself is listed last, after those whose symbols it uses.
        files = re.findall(r"^insmod (\S+)", host.run(["modprobe", "--show-depends", name]), re.MULTILINE)
        replaced = [path for path in files[:-1] if not _is_the_kernels(path)]
        if replaced and _is_the_kernels(files[-1]):
            return f"The kernel's own module {name} does not fit the vendor's {replaced[-1]}. {WITH_NVMF}"
    return ""


def io_uring_error() -> int:
    """Asks for a ring without the parameters. A kernel that would have made one says EFAULT."""
    ctypes.CDLL(None, use_errno=True).syscall(IO_URING_SETUP, 1, None)
    return ctypes.get_errno()


def why_io_uring_fails(host: Host) -> str:
    if host.read(IO_URING_SWITCH) == "2":
        return "io_uring is switched off, also for root. To measure these, run `sysctl kernel.io_uring_disabled=1`."
    error = io_uring_error()
    if error == errno.ENOSYS:
        return "The kernel has no io_uring. Enterprise Linux has it from 9.3 on."
    if error in (errno.EPERM, errno.EACCES):
        return "A security policy, such as seccomp or SELinux, refuses io_uring. To measure these, allow it."
    return ""


FEATURES: Dict[str, Callable[[Host], str]] = {"io_uring": why_io_uring_fails}
