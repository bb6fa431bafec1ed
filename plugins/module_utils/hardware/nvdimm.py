"""Persistent memory regions and namespaces.

They are read from sysfs and not from ndctl, so that a layout can be checked before anything is installed.
"""

import errno
import os
from pathlib import Path
from typing import Dict, List, NamedTuple, Optional, Tuple

from ..base.host import Host
from ..base.problem import Problem
from ..base.units import MIB
from ..base.usage import is_virtual_machine, process_using

BUS = "/sys/bus/nd/devices"
CXL_BUS = "/sys/bus/cxl/devices"
# The second is that of kernels before 5.1.
DAX_DIRECTORIES = ("/sys/bus/dax/devices", "/sys/class/dax")
LABELLESS_TYPE = "4"
# Intel's JEDEC id, as it also opens a module's id in `ndctl list --dimms`.
OPTANE_VENDOR = "0x8089"
PERSISTENT_MEDIA = ("Optane", "NVDIMM")
MODES = {"dax": "devdax", "pfn": "fsdax", "btt": "sector"}


class Namespace(NamedTuple):
    dev: str
    name: str
    uuid: str
    mode: str
    size: int
    usable: int
    # None while it is disabled.
    device: Optional[str]
    # Its physical address.
    start: int
    device_number_file: str = ""


class Region(NamedTuple):
    dev: str
    node: int
    size: int
    start: int
    align: int
    ways: int
    has_labels: bool
    cookie: str
    medium: str
    persistence_domain: str
    namespaces: List[Namespace]
    # A disabled region does not show its namespaces.
    enabled: bool = True


def dax_devices(host: Host) -> Dict[str, Path]:
    return {path.name: path for directory in DAX_DIRECTORIES[::-1] for path in host.glob(directory, "dax*")}


def _number(host: Host, path: Path, default: int = 0) -> int:
    text = host.read(path)
    return int(text, 0) if text else default


def _namespace(host: Host, path: Path) -> Namespace:
    holder = host.read(path / "holder")
    front = path.parent / holder if holder else path
    # Kernels with the older device-dax class have one more level.
    numbers = [entry for pattern in ("block/*/dev", "dax*/dev", "dax/dax*/dev") for entry in front.glob(pattern)]
    return Namespace(
        dev=path.name,
        name=host.read(path / "alt_name"),
        uuid=host.read(path / "uuid"),
        mode=MODES.get(holder[:3], "raw"),
        size=_number(host, path / "size"),
        usable=_number(host, front / "size"),
        device=f"/dev/{numbers[0].parent.name}" if numbers else None,
        start=_number(host, path / "resource"),
        device_number_file=str(numbers[0]) if numbers else "",
    )


def has_optane(host: Host) -> bool:
    """Modules that are in no region count too."""
    return any(host.read(path) == OPTANE_VENDOR for path in host.glob(BUS, "nmem*/nfit/vendor"))


def _medium(host: Host, region: Path) -> str:
    module = host.read(region / "mapping0").partition(",")[0]
    # memmap= makes a region of DRAM, with no module behind it.
    if not module or host.read(region / "devtype") == "nd_volatile":
        return "volatile DAX"
    if is_virtual_machine(host):
        return "emulated"
    return "Optane" if host.read(f"{BUS}/{module}/nfit/vendor") == OPTANE_VENDOR else "NVDIMM"


def _node(host: Host, region: Path) -> int:
    """Linux says 0 for a CXL region whose addresses the firmware gave no node. Its devices know where they are."""
    start = _number(host, region / "resource")
    same = [one for one in host.glob(CXL_BUS, "region[0-9]*") if start and _number(host, one / "resource") == start]
    if not same:
        return _number(host, region / "numa_node", -1)
    decoders = (host.path(f"{CXL_BUS}/{host.read(target)}").resolve() for target in same[0].glob("target[0-9]*"))
    nodes = {_number(host, decoder.parent / "uport/numa_node", -1) for decoder in decoders}
    return nodes.pop() if len(nodes) == 1 else -1


def _region(host: Host, path: Path) -> Region:
    # Every region has an empty namespace from which the next one is made.
    namespaces = [_namespace(host, one) for one in sorted(path.glob("namespace[0-9]*")) if _number(host, one / "size")]
    return Region(
        dev=path.name,
        node=_node(host, path),
        size=_number(host, path / "size"),
        start=_number(host, path / "resource"),
        align=_number(host, path / "align", 16 * MIB),
        ways=_number(host, path / "mappings") or 1,
        has_labels=host.read(path / "nstype") != LABELLESS_TYPE,
        cookie=host.read(path / "set_cookie"),
        medium=_medium(host, path),
        persistence_domain=host.read(path / "persistence_domain") or "unknown",
        namespaces=namespaces,
        enabled=(path / "driver").exists(),
    )


def regions(host: Host) -> List[Region]:
    paths = host.glob(BUS, "region[0-9]*")
    return [_region(host, path) for path in paths if host.read(path / "devtype") != "nd_blk"]


def namespaces(host: Host) -> List[Tuple[Region, Namespace]]:
    return [(region, namespace) for region in regions(host) for namespace in region.namespaces]


def namespace_behind(host: Host, device: str) -> Optional[Tuple[Region, Namespace]]:
    """`device` is the kernel's name, such as dax0.0."""
    return next((pair for pair in namespaces(host) if pair[1].device == f"/dev/{device}"), None)


def is_system_ram(host: Host, dax_device: str) -> bool:
    return host.path(f"/sys/bus/dax/drivers/kmem/{dax_device}").exists()


def user_of(host: Host, namespace: Namespace) -> Optional[str]:
    """What has the namespace in use. Forcing ndctl past a mapping has been seen to panic the kernel."""
    device = namespace.device
    if device is None:
        return None
    if is_system_ram(host, Path(device).name):
        return "it is online as system memory"
    process = process_using(host, device)
    if process:
        return process
    if namespace.mode != "devdax":
        try:
            os.close(os.open(host.path(device), os.O_RDONLY | os.O_EXCL))
        except OSError as error:
            if error.errno != errno.EBUSY:
                raise
            return f"{device} is mounted, or part of another device"
    return None


def require_unused(host: Host, namespaces: List[Namespace], fate: str = "destroyed") -> None:
    for namespace in namespaces:
        user = user_of(host, namespace)
        if user:
            raise Problem(f"{namespace.dev} would have to be {fate}, but {user}.", "Release it, and run again.")


def destroy_command(namespace: Namespace) -> List[str]:
    return ["ndctl", "destroy-namespace", "--force", namespace.dev]
