"""Takes a path that a user's job file names through the erase gate."""

import os
import re
from pathlib import Path
from typing import Any, Dict, List

from ..base.host import Host
from ..base.problem import Problem
from ..base.usage import files_held
from ..hardware import block, nvdimm
from ..settings import guards
from .gate import Gate

HARMLESS = ("/dev/null", "/dev/zero", "/dev/urandom")
OF_THE_KERNEL = ("/dev", "/proc", "/sys")
IN_MEMORY = ("tmpfs", "ramfs")
# In a file's name, fio replaces these with the number of the job's clone and that of the file.
NUMBERED = re.compile(r"\$(?:jobnum|filenum)")


def _resolved(host: Host, path: str) -> Path:
    return Path(os.path.realpath(host.path(path)))


def _is_within(path: Path, folder: Path) -> bool:
    return path == folder or folder in path.parents


def _unescaped(path: str) -> str:
    """The kernel's tables have blanks and the like in octal."""
    return re.sub(r"\\([0-7]{3})", lambda match: chr(int(match.group(1), 8)), path)


def _files_in_use(host: Host) -> Dict[str, str]:
    """Maps each file that is in use to words that say what uses it."""
    swaps = {_unescaped(line.split()[0]): "it is swap space" for line in host.read("/proc/swaps").splitlines()}
    backing = host.glob("/sys/block", "loop*/loop/backing_file")
    return {**files_held(host), **{host.read(one): f"it backs {one.parents[1].name}" for one in backing}, **swaps}


def _with_matches(host: Host, pattern: str) -> List[str]:
    """Returns the first file that fio would make of a numbered name, and all of that form that are there already."""
    folder, _, name = pattern.rpartition("/")
    form = re.compile("[0-9]+".join(map(re.escape, NUMBERED.split(name))))
    found = {f"{folder}/{one.name}" for one in host.glob(f"{folder}/", "*") if form.fullmatch(one.name)}
    return sorted({NUMBERED.sub("0", pattern), *found})


def _in_memory(host: Host, paths: List[str]) -> bool:
    """Says whether any of the files and folders among the paths is on a file system in RAM."""
    rows = [line.split() for line in host.read("/proc/self/mounts").splitlines()]
    kinds = {host.path(_unescaped(row[1])): row[2] for row in rows if row[1].startswith("/")}
    resolved = (_resolved(host, one) for one in paths)
    files = (path for path in resolved if path.is_file() or path.is_dir() or not path.exists())
    return any(next((kinds[one] for one in (path, *path.parents) if one in kinds), "") in IN_MEMORY for path in files)


def _permit_dax(gate: Gate, name: str) -> None:
    refusal = Problem(
        f"/dev/{name} would be overwritten, and may hold data.", f"Add {name} to testbed_allow_erase to lose that."
    )
    found = nvdimm.namespace_behind(gate.host, name)
    if found:
        gate.namespace(*found, refusal, "overwritten")
    else:
        gate.dax_device(name, refusal)


def _permit_file(gate: Gate, given: str, in_use: Dict[str, str]) -> None:
    host, path = gate.host, _resolved(gate.host, given)
    real = "/" + str(path.relative_to(host.root))
    named = given if real == os.path.normpath(given) else f"{given} (which is {real})"
    allowed = [_resolved(host, word) for word in gate.consent if word.startswith("/")]
    if not any(_is_within(path, one) for one in allowed if one != host.root):
        raise Problem(
            f"The job file names {named}, where fio may overwrite what is there.",
            f"Add {real}, or a folder that holds it, to testbed_allow_erase.",
        )
    if not path.is_file():
        return
    if real in in_use:
        raise Problem(
            f"The job file names {named}, which is in use: {in_use[real]}.", "Release it, or name another file."
        )
    if path.stat().st_nlink > 1 and path not in allowed:
        raise Problem(
            f"The job file names {named}, which is a hard link: its data also have another name.",
            f"Remove it, or add {real} itself to testbed_allow_erase.",
        )


def _permit_path(gate: Gate, given: str, in_use: Dict[str, str]) -> List[guards.Guard]:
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
        return block.guards_of(host, device.name)
    is_special = path.exists() and not (path.is_file() or path.is_dir())
    is_shared_memory = _is_within(path, host.path("/dev/shm"))
    if is_special or (any(_is_within(path, host.path(one)) for one in OF_THE_KERNEL) and not is_shared_memory):
        raise Problem(
            f"The job file names {given}, which is no file, block device or device DAX of this host.",
            "Correct the job file.",
        )
    _permit_file(gate, given, in_use)
    return []


def permit_paths(gate: Gate, paths: List[str], patterns: List[str]) -> Dict[str, Any]:
    """In the last part of a pattern, $jobnum and $filenum stand for any number."""
    every = [*paths, *(path for pattern in patterns for path in _with_matches(gate.host, pattern))]
    in_use = _files_in_use(gate.host)
    found = [guard for path in every for guard in _permit_path(gate, path, in_use)]
    return {"guards": found, "in_memory": _in_memory(gate.host, every)}
