"""Block devices that a suite may overwrite: which one is meant, whether it is in use, and what it is."""

import os
import re
from pathlib import Path
from typing import Any, Dict, Iterator, List, NamedTuple, Optional, Tuple

from ..base.host import Host
from ..base.ids import OWN_PMEM
from ..base.problem import Problem
from ..base.usage import is_virtual_machine, process_using
from ..settings import guards
from . import nvdimm
from .scratch import BLOCK_NAME, is_scratch

BLOCK = "/sys/class/block"
NVME_TARGET = "/sys/kernel/config/nvmet"
FSTAB_TAGS = {"UUID": "by-uuid", "LABEL": "by-label", "PARTUUID": "by-partuuid", "PARTLABEL": "by-partlabel"}
SERIALS = ("wwid", "device/wwid", "serial", "device/serial", "dm/uuid", "md/uuid", "loop/backing_file")
IN_MEMORY = re.compile(r"(z?ram|nullb)\d+")
SYSTEM_PLACES = re.compile(r"/|/(boot|efi|usr|var|etc)(/.*)?")


class Device(NamedTuple):
    # The kernel's, such as nvme0n1.
    name: str
    nvdimm: Optional[Tuple[nvdimm.Region, nvdimm.Namespace]]

    @property
    def path(self) -> str:
        return f"/dev/{self.name}"


def kernel_name(host: Host, path: str) -> str:
    """Returns the kernel's name for a device, following links such as those in /dev/disk/by-id."""
    target = Path(os.path.realpath(host.path(path if path.startswith("/") else f"/dev/{path}")))
    return target.name if target.parent == host.path("/dev") else ""


def find(host: Host, given: str) -> Optional[Device]:
    """Returns None if our own PMem namespace is meant, and the host has none."""
    pairs = [(region, one) for region, one in nvdimm.namespaces(host) if one.device]
    if given == OWN_PMEM:
        ours = [pair for pair in pairs if pair[1].name == BLOCK_NAME and is_scratch(*pair)]
        return Device(Path(str(ours[0][1].device)).name, ours[0]) if ours else None
    name = kernel_name(host, given)
    if not name or not host.path(f"{BLOCK}/{name}").exists():
        known = ", ".join(path.name for path in host.glob("/sys/block", "*") if (path / "device").exists())
        raise Problem(f"There is no block device {given}; this host has {known}.", "Correct testbed_devices.")
    if host.read(f"{BLOCK}/{name}/size") == "0" or host.read(f"{BLOCK}/{name}/ro") == "1":
        raise Problem(f"{given} is read-only, or is not set up and has no capacity.", "Correct testbed_devices.")
    return Device(name, next((pair for pair in pairs if pair[1].device == f"/dev/{name}"), None))


def disk_of(host: Host, name: str) -> Path:
    directory = host.path(f"{BLOCK}/{name}").resolve()
    return directory.parent if (directory / "partition").exists() else directory


def _in_fstab(host: Host) -> Iterator[Tuple[str, str]]:
    for words in (line.split() for line in host.read("/etc/fstab").splitlines()):
        if len(words) > 1 and not words[0].startswith("#"):
            tag, _, value = words[0].partition("=")
            source = "/dev/disk/{}/{}".format(FSTAB_TAGS[tag], value.strip('"')) if tag in FSTAB_TAGS else words[0]
            yield kernel_name(host, source), words[1]


def uses(host: Host, name: str) -> Iterator[str]:
    directory = host.path(f"{BLOCK}/{name}")
    parts = [name, *(path.parent.name for path in sorted(directory.glob("*/partition")))]
    numbers = {host.read(f"{BLOCK}/{part}/dev"): part for part in parts}
    for words in (line.split() for line in host.read("/proc/self/mountinfo").splitlines()):
        if words[2] in numbers:
            system = ", and carries the system" if SYSTEM_PLACES.fullmatch(words[4]) else ""
            yield f"{numbers[words[2]]} is mounted on {words[4]}{system}"
    yield from (f"/etc/fstab has {part} for {place}" for part, place in _in_fstab(host) if part in parts)
    for part in parts:
        yield from (f"{part} is held by {holder.name}" for holder in host.glob(f"{BLOCK}/{part}/holders", "*"))
    # None of the rest claims a device, and whoever uses a whole disk uses its partitions.
    overlapping = sorted({*parts, disk_of(host, name).name})
    for path in host.glob(NVME_TARGET, "subsystems/*/namespaces/*/device_path"):
        if kernel_name(host, host.read(path)) in overlapping:
            yield f"it is exported over NVMe-oF, as {path.parents[2].name}"
    for path in host.glob(BLOCK, "loop*/loop/backing_file"):
        if kernel_name(host, host.read(path)) in overlapping:
            yield f"it is behind {path.parents[1].name}"
    if guards.claim_on(host, f"/dev/{name}") == guards.CLAIMED:
        yield "it is swap, mounted, or part of another device"
    yield from filter(None, (process_using(host, f"/dev/{part}") for part in overlapping))


def require_unused(host: Host, device: Device) -> None:
    if not any(uses(host, device.name)):
        return
    # udev opens a device for a moment after each writer has closed it.
    if host.has("udevadm"):
        host.attempt(["udevadm", "settle"])
    use = next(uses(host, device.name), None)
    if use:
        raise Problem(
            f"{device.path} would be overwritten, but {use}.",
            "Choose another in testbed_devices, or release it. No consent overrides this.",
        )


def lasting_name(host: Host, device: Device) -> str:
    """The kernel's names can change places at a reboot."""
    links = (f"/dev/disk/by-id/{path.name}" for path in host.glob("/dev/disk/by-id", "*"))
    return next((link for link in links if kernel_name(host, link) == device.name), device.path)


def identity(host: Host, name: str) -> str:
    """What tells the device from any other that could get its name."""
    disk, start = disk_of(host, name), host.read(f"{BLOCK}/{name}/start")
    serials = (host.read(disk / key) for key in SERIALS)
    # Without a serial number, it is known by where it is attached and by its size.
    place = f"{host.read(disk / 'size')} sectors at {(disk / 'device').resolve()}"
    whole = f"the disk {next(filter(None, serials), f'of {place}')}"
    return f"the partition at sector {start} of {whole}" if start else whole


def guards_of(host: Host, name: str) -> List[guards.Guard]:
    """Names are reused, and a point must never write to a device that took the place of ours, or is now in use."""
    paths = [host.path(f"{BLOCK}/{name}/{key}") for key in ("size", "diskseq", "wwid", "device/uuid")]
    same = [guards.fixed(f"the {path.name} of {name}", path, host.read(path)) for path in paths if host.read(path)]
    return [*same, guards.unclaimed(f"/dev/{name}")]


def _medium_of(host: Host, disk: Path) -> Tuple[str, str]:
    """What it is, and whether a completed write is persistent. Only a drive that says so is believed."""
    if IN_MEMORY.fullmatch(disk.name) or host.read(disk / "device/model") == "scsi_debug":
        return "volatile disk", "no"
    cache, bus = host.read(disk / "queue/write_cache"), "NVMe" if disk.name.startswith("nvme") else "disk"
    unless_cached = "no" if cache == "write back" else "unverified"
    if not (disk / "device").exists():
        # Such as a loop device, a logical volume or an array, whose backing we do not see.
        return "virtual disk", unless_cached
    if is_virtual_machine(host):
        return f"emulated {bus}", unless_cached
    return bus, "yes" if cache == "write through" else unless_cached


def describe(host: Host, device: Device) -> Dict[str, Any]:
    disk = disk_of(host, device.name)
    if device.nvdimm:
        region, namespace = device.nvdimm
        kind = {"medium": region.medium, "id": namespace.uuid, "model": f"PMem, {namespace.mode}", "node": region.node}
        lasting = "yes" if region.medium in nvdimm.PERSISTENT_MEDIA else "no"
    else:
        medium, lasting = _medium_of(host, disk)
        kind = {
            "medium": medium,
            "id": host.read(disk / "wwid") or host.read(disk / "device/wwid") or host.read(disk / "serial"),
            "model": host.read(disk / "device/model"),
            "firmware": host.read(disk / "device/firmware_rev"),
        }
    return {
        **kind,
        "size": 512 * int(host.read(f"{BLOCK}/{device.name}/size")),
        "sector": int(host.read(disk / "queue/logical_block_size")),
        "discards": host.read(disk / "queue/discard_max_bytes") not in ("", "0"),
        # Whether a direct write that has completed would survive a loss of power.
        "persistent": lasting,
    }
