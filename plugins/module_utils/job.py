"""A supervised command. It ends by its deadline even if the control node is never heard from again."""

import contextlib
import json
import os
import shutil
import subprocess
import time
from pathlib import Path
from typing import Any, Dict, List, Optional

from . import counters, guards, placement
from .host import Host, environment
from .problem import Problem
from .process import Process, wait_until

# fio ignores SIGTERM while it waits for a peer.
KILL_AFTER_SECONDS = 3
# `timeout` leads a process group of its own. The shell stays outside it, to note the exit status.
WRAPPER = f'timeout --kill-after={KILL_AFTER_SECONDS} "$@" >stdout 2>stderr & echo $! >group; wait $!; echo $? >status'
OUTPUT_LIMIT = 16 << 20


class Job:
    """All that is known of a job is in its directory, so one call can start it and another collect it."""

    def __init__(self, host: Host, directory: Path) -> None:
        self.host = host
        self.directory = directory
        self.record: Dict[str, Any] = json.loads(host.read(directory / "job.json") or "{}")
        self._shell: Optional["subprocess.Popen[bytes]"] = None  # noqa: UP037 (not subscriptable before 3.9)

    def start(
        self,
        argv: List[str],
        files: Dict[str, str],
        deadline: float,
        pinned: List[guards.Guard],
        owner: Any,
        counted: Dict[str, str],
    ) -> None:
        self.directory.mkdir(mode=0o700, parents=True)
        for name, text in files.items():
            (self.directory / Path(name).name).write_text(text, encoding="utf-8")
        self.record = {"started": time.monotonic(), "deadline": deadline, "guards": pinned, "owner": owner}
        self.record.update(counted=counted, counters=counters.read(self.host, counted))
        self._shell = subprocess.Popen(
            ["sh", "-c", WRAPPER, "rpma-testbed", f"{deadline:g}", *argv],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd=self.directory,
            env=environment(),
            start_new_session=True,
        )
        self.record["shell"] = Process.of(self._shell.pid)
        if not wait_until(lambda: bool(self.host.read(self.directory / "group")), 30):
            raise Problem(f"The job in {self.directory} did not start.", "Check that /run has room.")
        self.record["group"] = Process.of(int(self.host.read(self.directory / "group")))
        wait_until(lambda: self._observe() or not self.running(), 30, 0.05)
        (self.directory / "job.json").write_text(json.dumps(self.record))

    def _observe(self) -> bool:
        """Once the prefix has handed over to the command, note where the command runs."""
        group = self.record["group"].pid
        for pid in self.host.read(f"/proc/{group}/task/{group}/children").split():
            if self.host.read(f"/proc/{pid}/comm") not in ("", "timeout", "prlimit", "numactl"):
                self.record["command"] = Process.of(int(pid))
                text = "\n".join(self.host.read(f"/proc/{pid}/{name}") for name in placement.FILES)
                self.record["placement"] = placement.parse(text)
                return True
        return False

    def _process(self, role: str) -> Process:
        return Process(*self.record.get(role, (0, None)))

    def running(self) -> bool:
        return self._process("shell").alive()

    def wait(self) -> None:
        """Sleep until the job that this object started ends. Polling would disturb the measurement."""
        if self._shell:
            self._shell.wait()

    def collect(self, patience: float) -> Dict[str, Any]:
        """Let the job end, or else end it; return what it left, and remove that from the host."""
        if not self.record:
            raise Problem("The job is gone without a trace.", "Check whether the host rebooted.")
        stopped = not self._process("shell").ends_within(patience)
        self._end()
        self.wait()
        seconds, status = time.monotonic() - self.record["started"], self.host.read(self.directory / "status")
        outcome = {
            "status": int(status) if status else None,
            "stopped": stopped,
            "timed_out": status in ("124", "137") and not stopped and seconds >= self.record["deadline"],
            "seconds": round(seconds, 3),
            "placement": self.record.get("placement"),
            "disturbances": guards.broken(self.host, self.record["guards"]),
            "counters": counters.moved(self.record["counters"], counters.read(self.host, self.record["counted"])),
            "stdout": self._output("stdout"),
            "stderr": self._output("stderr"),
        }
        shutil.rmtree(self.directory)
        return outcome

    def discard(self) -> None:
        self._end()
        # The call that started the job may still be waiting for it, and then collects it at this very moment.
        with contextlib.suppress(FileNotFoundError):
            shutil.rmtree(self.directory)

    def _end(self) -> None:
        ended = self._process("group").end(KILL_AFTER_SECONDS, os.killpg)
        if not (ended and self._process("command").end(0) and self._process("shell").ends_within(10)):
            raise Problem(f"The job in {self.directory} survives SIGKILL.", "See the kernel's log; reboot the host.")

    def _output(self, name: str) -> str:
        with (self.directory / name).open("rb") as stream:
            text = stream.read(OUTPUT_LIMIT).decode(errors="replace")
            return text + "\n[cut: the rest is beyond the size limit]\n" if stream.read(1) else text
