"""A guest's QEMU: its start, and the cut of its power."""

import contextlib
import json
import os
import signal
import subprocess
from pathlib import Path
from typing import Any, Dict, List

from ..base.host import Host, environment
from ..base.problem import Problem, tail
from ..base.process import Process
from . import cables, qemu

# It describes the guests. Its presence marks a directory as theirs.
RECORD = "rpma-testbed.json"


def running(directory: Path) -> List[Process]:
    recorded = [Process(*json.loads(path.read_text())) for path in sorted(directory.glob("*.process"))]
    return [process for process in recorded if process.alive()]


def without_power(directory: Path) -> List[str]:
    """The guests that a cut has left off. Unlike one that has died, they keep their disks."""
    return [path.stem for path in sorted(directory.glob("*.off"))]


def launch(host: Host, directory: Path, testbed: Dict[str, Any], name: str, ends: cables.Ends) -> List[str]:
    """Starts a guest on the disks that it has, and returns any warnings."""
    number, port = testbed["names"].index(name) + 1, int(host.read(directory / f"{name}.port"))
    guest = qemu.Guest(name, number, testbed["memory_mib"], testbed["nvdimm_mib"], port, ends, testbed["pcie_switch"])
    log = directory / f"{name}.log"
    with log.open("w") as output:
        status = subprocess.call(
            qemu.command(guest, qemu.accelerator(host)),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            cwd=directory,
            env=environment(),
            pass_fds=[end for rail in ends for end in rail],
        )
    if status:
        raise Problem(f"QEMU did not start {name}:\n{tail(host.read(log))}", "It needs QEMU 7.2 or later.")
    process = Process.of(int(host.read(directory / f"{name}.pid")))
    (directory / f"{name}.process").write_text(json.dumps(process))
    return qemu.stop_preemption(host, process.pid)


def require_can_be_cut(directory: Path, testbed: Dict[str, Any], name: str) -> None:
    if name != testbed["names"][-1]:
        raise Problem(f"Of the guests, only the last can lose its power, and {name} is not.", "List it last.")
    if not (directory / f"{name}.port").exists():
        raise Problem("The guests were started by an earlier release, and cannot be cut.", "Run `make down` first.")


def note_nvdimm(host: Host, directory: Path, name: str) -> None:
    """Keeps what a volatile NVDIMM is to hold after the next cut.

    With QEMU's own share=off, it would lose its labels and namespaces too, and the guest could be cut only once.
    """
    host.run(["cp", "--sparse=always", f"{name}.nvdimm", f"{name}.nvdimm.earlier"], cwd=directory)


def cut(directory: Path, name: str, is_volatile: bool) -> None:
    process = Process(*json.loads((directory / f"{name}.process").read_text()))
    (directory / f"{name}.off").touch()
    if process.alive():
        os.kill(process.pid, signal.SIGKILL)
    if not process.ends_within(60):
        raise Problem(f"QEMU (process {process.pid}) does not end.", "Look for a hung file system under it.")
    if is_volatile:
        (directory / f"{name}.nvdimm.earlier").replace(directory / f"{name}.nvdimm")


def turn_on(host: Host, directory: Path, testbed: Dict[str, Any], name: str) -> List[str]:
    """The cut may have been interrupted before QEMU was killed, or this after it was started."""
    process = Process(*json.loads((directory / f"{name}.process").read_text()))
    notes = []
    if not process.alive():
        with contextlib.ExitStack() as stack:
            ends = cables.plug_in_again(stack, directory, len(testbed["names"]), testbed["rails"])
            notes = launch(host, directory, testbed, name, ends)
    host.remove(directory / f"{name}.off")
    return notes
