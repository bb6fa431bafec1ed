"""Finds a ring of records on the target again, although its device may have another name after the boot."""

import mmap
from pathlib import Path
from typing import List, Optional

from ..base.host import Host
from ..base.problem import Problem
from ..base.process import wait_until
from ..base.units import round_up
from ..erase.consent import identity_of
from ..hardware import block, nvdimm
from ..pmem.pmem_layout import PAGE

APPEARS_WITHIN = 60


def identity(host: Host, path: str) -> str:
    """A file is known by its path."""
    return identity_of(host, path) if path.startswith("/dev/") else path


def _device(host: Host, path: str, wanted: str) -> Optional[str]:
    others = (
        f"/dev/{name}" for name in (*nvdimm.dax_devices(host), *(one.name for one in host.glob(block.BLOCK, "*")))
    )
    return next((one for one in (path, *others) if host.path(one).exists() and identity(host, one) == wanted), None)


def read(host: Host, path: str, wanted: str, extents: List[List[int]]) -> bytes:
    """`path` and the identity `wanted` are from before the cut. Each extent is an offset and a length."""
    if not wait_until(lambda: _device(host, path, wanted) is not None, APPEARS_WITHIN, 0.5):
        raise Problem(
            f"{path} has not come back after the cut, so nothing can be looked for. It was {wanted}.",
            "See the kernel's log. A device must appear at boot without being set up by hand.",
        )
    found = str(_device(host, path, wanted))
    end = max(offset + length for offset, length in extents)
    # Device DAX cannot be read, only mapped, and only in whole pages.
    size = round_up(end, PAGE) if Path(found).name in nvdimm.dax_devices(host) else end
    with host.path(found).open("rb") as device, mmap.mmap(
        device.fileno(), size, mmap.MAP_SHARED, mmap.PROT_READ
    ) as memory:
        return b"".join(memory[offset : offset + length] for offset, length in extents)
