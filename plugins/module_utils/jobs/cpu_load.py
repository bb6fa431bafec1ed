"""A background load on some CPUs, as a fixture."""

import inspect
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Dict, List, Tuple

from ..base import digest
from ..base.host import Host
from ..base.problem import Problem
from ..base.process import Process, wait_until
from ..hardware.numa_nodes import parse_list
from ..settings import lease
from ..settings.fixture import Fixture
from . import spinner


class CpuLoad(Fixture):
    kind = "CpuLoad"
    title = "the load on the CPUs of {address}"
    remedy = "Look for its processes, whose first is named in /run/rpma-testbed/cpu-load-*."

    @property
    def record(self) -> Path:
        return self.host.path(f"/run/rpma-testbed/cpu-load-{digest.of_data(self.args['address'])}")

    @property
    def process(self) -> Process:
        return Process(*json.loads(self.host.read(self.record) or "[0, null]"))

    @property
    def workers_file(self) -> str:
        return f"/proc/{self.process.pid}/task/{self.process.pid}/children"

    @property
    def workers(self) -> Dict[str, int]:
        """The kernel lists children in the order in which they were started, which is that of the CPUs."""
        pids = self.host.read(self.workers_file).split() if self.process.alive() else []
        return {f"cpu{cpu}": int(pid) for cpu, pid in zip(parse_list(self.args["cpus"]), pids)}

    def _is_whole(self) -> bool:
        """A load that a signal has stopped is not, and so is made again."""
        states = [self.host.read(f"/proc/{pid}/stat").rpartition(") ")[2][:1] for pid in self.workers.values()]
        return len(states) == len(parse_list(self.args["cpus"])) and set(states) <= set("RSD")

    def signs(self) -> List[bool]:
        return [self.record.exists(), self._is_whole()]

    def make(self) -> None:
        words = [self.args["percent"], self.host.path(lease.PATH), lease.GRACE_SECONDS, *parse_list(self.args["cpus"])]
        argv = [sys.executable, "-I", "-S", "-c", inspect.getsource(spinner), *map(str, words)]
        quiet = subprocess.DEVNULL
        started = subprocess.Popen(argv, stdin=quiet, stdout=quiet, stderr=quiet, cwd="/", start_new_session=True)
        self.host.write_whole(self.record, json.dumps(Process.of(started.pid)))
        if not wait_until(self._is_whole, 30):
            raise Problem(
                f"{self.name} did not start.", "It lasts only while the host has a lease: use the role lease."
            )

    def remove(self) -> None:
        workers = [Process.of(pid) for pid in self.workers.values()]
        if not (self.process.end(0, os.killpg) and all(worker.ends_within(10) for worker in workers)):
            raise Problem(f"{self.name} survives SIGKILL.", self.remedy)
        self.record.unlink()


def _ticks(host: Host) -> Dict[str, Tuple[int, int]]:
    rows = (line.split() for line in host.read("/proc/stat").splitlines() if line.startswith("cpu"))
    return {row[0]: (int(row[4]) + int(row[5]), sum(map(int, row[1:9]))) for row in rows}


def least_busy_percent(host: Host, cpus: str, seconds: float) -> float:
    """By the kernel's own account, the load of the least busy of these CPUs."""
    before = _ticks(host)
    time.sleep(seconds)
    after = _ticks(host)
    spent = (
        (after[name][0] - before[name][0], after[name][1] - before[name][1])
        for name in map("cpu{}".format, parse_list(cpus))
    )
    return min(100 * (1 - idle / total) if total else 0 for idle, total in spent)
