"""Takes a path that a user's job file names through the erase gate."""

import os
from pathlib import Path
from typing import List, Optional

from ..base.host import Host
from ..base.problem import Problem
from ..base.usage import process_using
from ..hardware import block, nvdimm
from ..settings import guards
from .gate import Gate

HARMLESS = ("/dev/null", "/dev/zero", "/dev/urandom")
OF_THE_KERNEL = ("/dev", "/proc", "/sys")


def _resolved(host: Host, path: str) -> Path:
    return Path(os.path.realpath(host.path(path)))


def _is_within(path: Path, folder: Path) -> bool:
    return path == folder or folder in path.parents


def _user_of(host: Host, file: str) -> Optional[str]:
    if any(line.split()[0] == file.replace(" ", r"\040") for line in host.read("/proc/swaps").splitlines()):
        return "it is swap space"
    loops = [
        one.parents[1].name for one in host.glob("/sys/block", "loop*/loop/backing_file") if host.read(one) == file
    ]
    return f"it backs {loops[0]}" if loops else process_using(host, file)


def _permit_dax(gate: Gate, name: str) -> None:
    refusal = Problem(
        f"/dev/{name} would be overwritten, and may hold data.", f"Add {name} to testbed_allow_erase to lose that."
    )
    for region in nvdimm.regions(gate.host):
        for namespace in region.namespaces:
            if namespace.device == f"/dev/{name}":
                gate.namespace(region, namespace, refusal, "overwritten")
                return
    gate.dax_device(name, refusal)


def permit_path(gate: Gate, given: str) -> List[guards.Guard]:
    """Raises Problem unless the path may be overwritten. Returns the guards that hold while that stays so."""
    host, path, name = gate.host, _resolved(gate.host, given), block.kernel_name(gate.host, given)
    if path in map(host.path, HARMLESS):
        return []
    if name in nvdimm.dax_devices(host):
        _permit_dax(gate, name)
        return []
    device = block.find(host, given) if name and host.path(f"{block.BLOCK}/{name}").exists() else None
    if device:
        gate.block_device(device)
        return [*block.identity_guards(host, device.name), guards.unclaimed(device.path)]
    is_special = path.exists() and not (path.is_file() or path.is_dir())
    in_memory = _is_within(path, host.path("/dev/shm"))
    if is_special or (any(_is_within(path, host.path(one)) for one in OF_THE_KERNEL) and not in_memory):
        raise Problem(
            f"The job file names {given}, which is no file, block device or device DAX of this host.",
            "Correct the job file.",
        )
    allowed = [_resolved(host, word) for word in gate.consent if word.startswith("/")]
    if not any(_is_within(path, one) for one in allowed if one != host.root):
        raise Problem(
            f"The job file names {given}, where fio may overwrite what is there.",
            f"Add {given}, or a folder that holds it, to testbed_allow_erase.",
        )
    user = _user_of(host, "/" + str(path.relative_to(host.root))) if path.is_file() else None
    if user:
        raise Problem(f"The job file names {given}, which is in use: {user}.", "Release it, or name another file.")
    return []
