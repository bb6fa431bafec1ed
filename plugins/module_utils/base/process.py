"""A process, known by its id and its start time, so that a reused id is never mistaken for it."""

import contextlib
import os
import signal
import time
from pathlib import Path
from typing import Callable, List, NamedTuple, Optional


def wait_until(condition: Callable[[], bool], seconds: float, interval: float = 0.02) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(interval)
    return True


def _boot_id() -> str:
    return Path("/proc/sys/kernel/random/boot_id").read_text().strip()


def _identity(pid: int) -> Optional[str]:
    """The boot and the moment in which a living process started."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except (FileNotFoundError, ProcessLookupError):
        return None
    state, threads, start_time = fields[0], int(fields[17]), fields[19]
    if state in "ZX" and threads <= 1:
        return None
    return f"{_boot_id()}/{start_time}"


class Process(NamedTuple):
    pid: int
    identity: Optional[str]

    @classmethod
    def of(cls, pid: int) -> "Process":
        """Of one that has ended already, the boot is still noted: what it has started may live on."""
        return cls(pid, _identity(pid) or f"{_boot_id()}/ended")

    def alive(self) -> bool:
        return self.identity is not None and _identity(self.pid) == self.identity

    def ends_within(self, seconds: float, interval: float = 0.01) -> bool:
        return wait_until(lambda: not self.alive(), seconds, interval)

    def end(self, patience: float, send: Callable[[int, int], None] = os.kill) -> bool:
        """Ask, then insist. False if the process is stuck in the kernel."""
        for number, seconds in ((signal.SIGTERM, patience), (signal.SIGKILL, 20)):
            if self.alive():
                with contextlib.suppress(ProcessLookupError):
                    send(self.pid, number)
            if self.ends_within(seconds):
                return True
        return False


def group_members(leader: Process, session_leader: Process) -> List[Process]:
    """What is left of a process group. The kernel gives its id, and its session's, to no other while one is left."""
    is_of_this_boot = str(leader.identity).startswith(_boot_id())
    if not is_of_this_boot or any(_identity(one.pid) not in (None, one.identity) for one in (leader, session_leader)):
        return []
    try:
        os.killpg(leader.pid, 0)
    except ProcessLookupError:
        return []
    found = []
    for pid in (int(path.name) for path in Path("/proc").glob("[0-9]*")):
        with contextlib.suppress(ProcessLookupError):
            if (os.getpgid(pid), os.getsid(pid)) == (leader.pid, session_leader.pid):
                found.append(Process.of(pid))
    return found
