"""Watches a block device with an instance of the kernel's tracing, which leaves others' tracing as it is."""

import contextlib
import os
import re
import tempfile
import time
from pathlib import Path
from typing import Iterator

from ..base.host import Host
from ..base.problem import Problem
from ..base.process import Process
from ..hardware import block
from .tally import Tally

TRACEFS, PREFIX = "/sys/kernel/tracing", "rpma-testbed-"
# A driver that takes requests reports the second, and one that takes bios, such as PMem's, the third.
EVENTS = ("block_bio_queue", "block_rq_complete", "block_bio_complete")
EVENT = re.compile(r"\] +([0-9.]+): block_(?:bio_(q)ueue|\w+): \S+ (\w+) (?:\(.*?\) )?([0-9]+) \+ ([0-9]+) ")
ALL_BUFFERS_KIB, LEAST_BUFFER_KIB = 65536, 2048
PAUSE_SECONDS = 0.05


def filter_for(host: Host, given: str) -> str:
    """The kernel reports a partition's requests as those of its disk."""
    name = block.kernel_name(host, given)
    if not name or not host.path(f"{block.BLOCK}/{name}").exists():
        known = ", ".join(path.name for path in host.glob(block.BLOCK, "*"))
        raise Problem(f"There is no block device {given}; this host has {known}.", "Correct capture_device.")
    major, minor = map(int, host.read(block.disk_of(host, name) / "dev").split(":"))
    start, size = (int(host.read(f"{block.BLOCK}/{name}/{key}") or 0) for key in ("start", "size"))
    return f"dev == {major << 20 | minor} && sector >= {start} && sector < {start + size}"


@contextlib.contextmanager
def _tracefs(host: Host) -> Iterator[Path]:
    if host.path(f"{TRACEFS}/instances").exists():
        yield host.path(TRACEFS)
        return
    # The mount is detached at once, so that it goes with this process however that ends.
    with tempfile.TemporaryDirectory() as place:
        host.run(
            ["mount", "-t", "tracefs", "tracefs", place], "Use a kernel with CONFIG_FTRACE, or give capture_input."
        )
        descriptor = os.open(place, os.O_RDONLY)
        host.run(["umount", "--lazy", place])
    try:
        yield Path(f"/proc/self/fd/{descriptor}")
    finally:
        os.close(descriptor)


@contextlib.contextmanager
def _instance(tracefs: Path) -> Iterator[Path]:
    for left in (tracefs / "instances").glob(f"{PREFIX}[0-9]*"):
        if not Process.of(int(left.name[len(PREFIX) :])).alive():
            left.rmdir()
    instance = tracefs / "instances" / f"{PREFIX}{os.getpid()}"
    try:
        instance.mkdir()
    except PermissionError as error:
        remedy = "It needs root, and a kernel that is not locked down for confidentiality."
        raise Problem("The kernel does not let the capture trace.", remedy) from error
    try:
        (instance / "options/disable_on_free").write_text("1")
        # When this file is closed, even by a kill, the kernel stops the tracing and frees its buffers.
        with (instance / "free_buffer").open("w"):
            yield instance
    finally:
        instance.rmdir()


def _read(pipe: int, tally: Tally) -> bool:
    """The kernel gives whole lines, up to a page of them. Returns False if it had none."""
    try:
        text = os.read(pipe, 1 << 17).decode("latin-1")
    except BlockingIOError:
        return False
    tally.add(EVENT.findall(text))
    return bool(text)


def watch(host: Host, wanted: str, seconds: float, tally: Tally) -> int:
    """Returns the number of events that the kernel has dropped because they came faster than they were read."""
    with _tracefs(host) as tracefs, _instance(tracefs) as instance:
        settings = {
            "tracing_on": 0,
            "trace_clock": "mono",
            "buffer_size_kb": max(ALL_BUFFERS_KIB // (os.cpu_count() or 1), LEAST_BUFFER_KIB),
            "options/overwrite": 0,
            "options/irq-info": 0,
            **{f"events/block/{event}/filter": wanted for event in EVENTS},
            **{f"events/block/{event}/enable": 1 for event in EVENTS},
        }
        for name, value in settings.items():
            (instance / name).write_text(str(value))
        pipe = os.open(str(instance / "trace_pipe"), os.O_RDONLY | os.O_NONBLOCK)
        try:
            (instance / "tracing_on").write_text("1")
            end = time.monotonic() + seconds
            while time.monotonic() < end:
                if not _read(pipe, tally):
                    time.sleep(PAUSE_SECONDS)
            (instance / "tracing_on").write_text("0")
            while _read(pipe, tally):
                pass
        finally:
            os.close(pipe)
        statistics = "".join(path.read_text() for path in instance.glob("per_cpu/*/stats"))
        return sum(map(int, re.findall(r"(?:overrun|dropped events): ([0-9]+)", statistics)))
