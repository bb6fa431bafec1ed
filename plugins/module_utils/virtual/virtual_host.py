"""Whether this control node can host the virtual testbed. It is asked before anything is built."""

import os
import platform
from pathlib import Path
from typing import Iterable

from ..base.host import Host
from ..base.problem import Problem, tail
from ..packages import apt_source

KEYRING = f"/{apt_source.KEYRINGS[0]}"
APPARMOR_SWITCH = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns"
ELSEWHERE = "Your own servers need none of this: name their inventory with -i."


def require_tools(host: Host, tools: Iterable[str]) -> None:
    missing = [tool for tool in tools if not host.has(tool)]
    if missing:
        raise Problem(
            f"The control node lacks {', '.join(missing)}, which the VMs need.",
            f"On Debian or Ubuntu, run `make setup`. Elsewhere, install them. {ELSEWHERE}",
        )


def _require_root_of_a_namespace(host: Host, as_root: Path) -> None:
    trial = host.attempt(["sh", as_root, "true"])
    if not trial.returncode:
        return
    cause = f"The VMs' image is built in a namespace, which this user cannot make: {tail(trial.stderr, 2)}"
    if os.geteuid() == 0:
        raise Problem(cause, "In a container, allow it to mount (CAP_SYS_ADMIN).")
    if "map-auto" in trial.stderr:
        raise Problem(cause, "Build the image as root, or install util-linux 2.38 or later. Ubuntu 22.04 has 2.37.")
    if host.read(APPARMOR_SWITCH) == "1":
        raise Problem(
            f"{cause}\nAppArmor denies such namespaces, as it does on Ubuntu since 24.04.",
            "Run `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0` for the build, or build as root.",
        )
    raise Problem(cause, "Install the package uidmap, and give this user a range in /etc/subuid and /etc/subgid.")


def require_image_can_be_built(host: Host, as_root: Path) -> None:
    if platform.machine() != "x86_64":
        raise Problem(f"The VMs' image is built on x86_64, and this control node is {platform.machine()}.", ELSEWHERE)
    require_tools(host, ("mmdebstrap", "mke2fs", "sfdisk", "unshare", "qemu-system-x86_64", "qemu-img"))
    if not host.path(KEYRING).exists():
        raise Problem(
            f"The control node lacks Debian's keys, {KEYRING}, by which the VMs' packages are checked.",
            f"Run `make setup`, or install the package {apt_source.KEYRING_PACKAGE}.",
        )
    _require_root_of_a_namespace(host, as_root)
