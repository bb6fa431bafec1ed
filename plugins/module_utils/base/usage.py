"""What a host and its devices are being used for, as /proc shows it."""

import os
from pathlib import Path
from typing import Optional

from .host import Host


def is_virtual_machine(host: Host) -> bool:
    return "hypervisor" in host.read("/proc/cpuinfo").split()


def _holds_open(host: Host, process: Path, device: str) -> bool:
    try:
        opened = {os.readlink(entry) for entry in (process / "fd").iterdir() if entry.is_symlink()}
    except FileNotFoundError:
        opened = set()
    return device in opened or any(line.endswith(f" {device}") for line in host.read(process / "maps").splitlines())


def process_using(host: Host, device: str) -> Optional[str]:
    for process in host.glob("/proc", "[0-9]*"):
        if _holds_open(host, process, device):
            return f"process {process.name} ({host.read(process / 'comm')}) has {device} open"
    return None
