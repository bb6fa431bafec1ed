"""The memory devices and the disks that could be measured. Nothing is opened for writing."""

from typing import Any, Dict, List

from ..base.host import Host
from ..hardware import block, nvdimm
from ..hardware.scratch import is_scratch
from ..pmem import dax

SECTOR = 512


def regions(host: Host) -> List[Dict[str, Any]]:
    """`free` counts our own scratch namespaces too, which a run may make anew."""
    return [
        {
            "name": region.dev,
            "medium": region.medium,
            "node": region.node,
            "size": region.size,
            "free": region.size - sum(one.size for one in region.namespaces if not is_scratch(region, one)),
            "usable": region.enabled and region.has_labels,
            "enabled": region.enabled,
            "namespaces": [f"{one.name or one.dev}{'' if one.device else ' (disabled)'}" for one in region.namespaces],
        }
        for region in nvdimm.regions(host)
    ]


def dax_devices(host: Host) -> List[Dict[str, Any]]:
    """Describes the DAX devices that are no namespace, such as CXL memory."""
    namespaces = {one.device for _, one in nvdimm.namespaces(host)}
    return [
        {
            "name": name,
            "medium": dax.medium_of(path),
            "node": dax.nearest_node(host, path),
            "size": int(host.read(path / "size") or 0),
            "system_ram": nvdimm.is_system_ram(host, name),
        }
        for name, path in sorted(nvdimm.dax_devices(host).items())
        if f"/dev/{name}" not in namespaces
    ]


def free_disks(host: Host) -> List[Dict[str, Any]]:
    """Whole drives that nothing uses now. They may hold data all the same."""
    found = []
    for path in host.glob("/sys/block", "*"):
        size = SECTOR * int(host.read(path / "size") or 0)
        unfit = "1" in (host.read(path / name) for name in ("ro", "removable", "hidden"))
        if not size or unfit or not (path / "device").exists() or path.name.startswith("pmem"):
            continue
        if not any(block.uses(host, path.name)):
            found.append(
                {
                    "path": block.lasting_name(host, block.Device(path.name, None)),
                    "size": size,
                    "model": host.read(path / "device/model"),
                    "partitions": len(list(path.glob("*/partition"))),
                }
            )
    return found
