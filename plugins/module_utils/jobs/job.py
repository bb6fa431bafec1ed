"""A supervised command. It ends by its deadline even if the control node is never heard from again."""

import base64
import json
import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path
from typing import IO, Any, Dict, List, Optional, Sequence, cast

from ..base import kernel_log
from ..base.host import Host, environment
from ..base.problem import Problem, tail
from ..base.process import Process, group_members, wait_until
from ..settings import guards
from . import counters, host_snapshot, output, placement, sampling

# fio ignores SIGTERM while it waits for a peer.
KILL_AFTER_SECONDS = 3
# `timeout` leads a process group of its own. The shell stays outside it, to note the exit status.
# Some versions of uutils' `timeout` never send SIGKILL, so the shell does if its own `sleep` comes to an end.
# The pipes for the command's output arrive as the shell's stdin and stderr, because dash takes no number above 9.
WRAPPER = f"""
exec 3>&0 4>&2 </dev/null 2>/dev/null
sleep "$1" 3>&- 4>&- & last_resort=$!
shift
(
    timeout --kill-after={KILL_AFTER_SECONDS} "$@" >&3 2>&4 3>&- 4>&- & echo $! >group
    wait $!; status=$?
    read uptime _ </proc/uptime; echo $uptime >ended; echo $status >status
    kill $last_resort
) &
wait $last_resort && kill -s KILL -- "-$(cat group)"
wait
"""
# A daemon that the command has left behind may keep its output open.
DRAIN_SECONDS = 5
# What `timeout` exits with at the deadline: as a rule, in some versions of uutils, and after SIGKILL.
TIMED_OUT = ("124", "125", "137")
# The shell reports a death by a signal as this plus the signal's number.
BY_SIGNAL = 128
# That of /proc/uptime. Python 3.6 has no name for it.
CLOCK_BOOTTIME = 7
UPTIME_TICK = 0.01
LEAST_CLOCK_STEP = 0.1
# With this file in its directory, the way in which a job ends is no news.
COLLECTED = "collected"
# It has what patrol.py has found.
PATROLLED = "patrolled"
# Many systems execute nothing from /run. So a job's directory only has a link to the programs that it brings.
BROUGHT, PROGRAMS = "brought", "/opt/rpma-testbed/jobs"


def _clock_offset() -> float:
    """It changes only when the wall clock is set. NTP's slewing moves both clocks alike."""
    return time.time() - time.monotonic()


def _signal_of(status: str) -> Optional[str]:
    number = int(status or 0) - BY_SIGNAL
    return kernel_log.signal_name(number) if 0 < number <= signal.SIGRTMAX else None


class Job:
    """All that is known of a job is in its directory, so one call can start it and any other collect it."""

    def __init__(self, host: Host, directory: Path) -> None:
        self.host = host
        self.directory = directory
        self.record: Dict[str, Any] = {}
        self._shell: Optional["subprocess.Popen[bytes]"] = None  # noqa: UP037 (not subscriptable before 3.9)
        self._copiers: Dict[str, "subprocess.Popen[bytes]"] = {}  # noqa: UP037
        self._timeline: Optional[sampling.Sampling] = None
        self.load()

    def load(self) -> None:
        remedy = f"End the process group whose number is in {self.directory}/group, if any, and remove that folder."
        self.record = self.host.read_record(self.directory / "job.json", remedy)

    def _save(self) -> None:
        self.host.write_whole(self.directory / "job.json", json.dumps(self.record))

    @property
    def _programs(self) -> Path:
        return self.host.path(PROGRAMS) / self.directory.name

    def bring(self, programs: Dict[str, str]) -> None:
        """A reboot takes the jobs away, and leaves their programs."""
        for left in self.host.glob(PROGRAMS, "*") if programs else ():
            if not self.directory.with_name(left.name).exists():
                shutil.rmtree(left)
        for name, content in programs.items():
            (self._programs / name).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            (self._programs / name).write_bytes(base64.b64decode(content))
            (self._programs / name).chmod(0o700)
        if programs:
            (self.directory / BROUGHT).symlink_to(self._programs)

    def prepare(self, files: Dict[str, str], watch: Dict[str, Any]) -> None:
        """A start has four steps, so that several jobs can be launched at nearly the same moment."""
        self.directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        for name, text in files.items():
            (self.directory / Path(name).name).write_text(text, encoding="utf-8")
        self._copiers = {name: output.start_copier(self.directory / name) for name in output.STREAMS}
        self.record = {"before": host_snapshot.snapshot(self.host, watch), "watch": watch}

    def launch(self, argv: List[str], deadline: float, owner: Any) -> None:
        watch, copiers = self.record["watch"], self._copiers
        # Jobs on several hosts can be given one moment to start.
        time.sleep(min(max(watch.get("start_at", 0) - time.monotonic(), 0), deadline))
        self.record.update(started=time.monotonic(), deadline=deadline, owner=owner, argv=argv)
        self.record.update(uptime=time.clock_gettime(CLOCK_BOOTTIME), clock=_clock_offset())
        self._save()
        asked = watch.get("timeline")
        self._timeline = sampling.Sampling(self.host, self.directory, asked, self.record["started"]) if asked else None
        self._shell = subprocess.Popen(
            ["sh", "-c", WRAPPER, "rpma-testbed", f"{deadline + KILL_AFTER_SECONDS + 1:g}", f"{deadline:g}", *argv],
            stdin=copiers["stdout"].stdin,
            stdout=subprocess.PIPE if asked else subprocess.DEVNULL,
            stderr=copiers["stderr"].stdin,
            cwd=self.directory,
            env=environment(),
            start_new_session=True,
        )
        for name, copier in copiers.items():
            self.record[name] = Process.of(copier.pid)
            cast(IO[bytes], copier.stdin).close()
        self.record["shell"] = Process.of(self._shell.pid)

    def start_sampler(self) -> None:
        if self._timeline and self._shell:
            self.record["sampler"] = self._timeline.follow(self._shell.pid, self._shell.stdout)

    def note_start(self) -> None:
        if not wait_until(lambda: bool(self.host.read(self.directory / "group")), 30, 0.002):
            raise Problem(f"The job in {self.directory} did not start.", "Check that /run has room.")
        self.record["group"] = Process.of(int(self.host.read(self.directory / "group")))
        # This call may die with its connection at any moment.
        self._save()
        wait_until(lambda: self._observe() or not self.running(), 30)
        self._save()

    def _observe(self) -> bool:
        """Once the prefix has handed over to the command, note where the command runs."""
        group = self.record["group"].pid
        for pid in self.host.read(f"/proc/{group}/task/{group}/children").split():
            if self.host.read(f"/proc/{pid}/comm") not in ("", "timeout", "ip", "prlimit", "numactl", "env"):
                is_second_look = "placement" in self.record
                self.record["command"] = Process.of(int(pid))
                text = "\n".join(self.host.read(f"/proc/{pid}/{name}") for name in placement.FILES)
                self.record["placement"] = placement.parse(text)
                # The memory map reads as empty while a script hands over to its program.
                return is_second_look or all(self.record["placement"].values())
        return False

    def process(self, role: str) -> Process:
        return Process(*self.record.get(role, (0, None)))

    def running(self) -> bool:
        return self.process("shell").alive()

    def wait(self) -> None:
        """Sleep until the job ends. Polling disturbs the measurement, but only a parent can do without."""
        if self._shell:
            self._shell.wait()
        else:
            self.process("shell").ends_within(self.record["deadline"] + 2 * KILL_AFTER_SECONDS, interval=1)

    def collect(self, patience: float, last_words: bool = True, finished_by: Sequence[str] = ()) -> Dict[str, Any]:
        """Let the job end, or else end it, and return what it left. That is kept, in case the reply is lost."""
        self.load()
        if not self.record:
            raise Problem("The job is gone without a trace.", "Check whether the host rebooted.")
        if "outcome" not in self.record:
            wait_until(lambda: not self.running() or self.has_printed(finished_by), patience, 0.01)
            self.record["outcome"] = self._conclude(last_words)
            self._save()
        outputs = {name: output.read(self.directory / name) for name in output.STREAMS}
        if "sampler" in self.record:
            outputs[sampling.FILE] = (self.directory / sampling.FILE).read_text()
        return {**self.record["outcome"], **outputs}

    def peek(self) -> Dict[str, Any]:
        outputs = {name: output.read(self.directory / name) for name in output.STREAMS}
        broken = guards.broken(self.host, self.record["watch"]["guards"])
        return {**outputs, "running": self.running(), "disturbances": broken}

    def has_printed(self, patterns: Sequence[str]) -> bool:
        return bool(patterns) and all(re.search(one, output.read(self.directory / "stdout")) for one in patterns)

    def _conclude(self, last_words: bool) -> Dict[str, Any]:
        stopped = self.running()
        (self.directory / COLLECTED).touch()
        self._end(last_words)
        self.wait()
        for name in output.STREAMS:
            self.process(name).ends_within(DRAIN_SECONDS, 0.002)
            self.process(name).end(0)
        # It has a last sample to take.
        self.process("sampler").ends_within(10)
        self.process("sampler").end(0)
        errors = self.host.read(self.directory / f"{sampling.FILE}.errors")
        if errors:
            raise Problem(f"The sampler failed: {tail(errors, 2)}", "Set testbed_timeline=false to measure without it.")
        seconds, status = self._lifetime(), self.host.read(self.directory / "status")
        watch, before = self.record["watch"], self.record["before"]
        time.sleep(max(self.record["started"] + seconds + watch.get("lag", 0) - time.monotonic(), 0))
        after = host_snapshot.snapshot(self.host, watch, since=before)
        broken = self.host.read(self.directory / PATROLLED).splitlines() + guards.broken(self.host, watch["guards"])
        timed_out = status in TIMED_OUT and not stopped and seconds + UPTIME_TICK >= self.record["deadline"]
        return {
            "status": int(status) if status else None,
            "stopped": stopped,
            "timed_out": timed_out,
            "signal": None if stopped or timed_out else _signal_of(status),
            "kernel_reason": kernel_log.cause_of_death(
                after["messages"] or [], self.process("command").pid, self.record.get("argv", [])
            ),
            "seconds": round(seconds, 3),
            "began": round(self.record["started"], 4),
            "counted": counters.kinds_among(after["counters"]),
            "placement": self.record.get("placement"),
            "disturbances": list(dict.fromkeys([*broken, *self._clock_steps()])),
            "counters": counters.moved(before["counters"], after["counters"]),
            "surroundings": host_snapshot.between(self.host, before, after),
        }

    def _lifetime(self) -> float:
        """The job may be collected long after its end."""
        ended = self.host.read(self.directory / "ended")
        if ended and "uptime" in self.record:
            return max(float(ended) - float(self.record["uptime"]), 0)
        return time.monotonic() - float(self.record["started"])

    def _clock_steps(self) -> List[str]:
        """iperf and perftest take their time from the wall clock."""
        step = _clock_offset() - self.record.get("clock", _clock_offset())
        return [f"the wall clock was set by {step:+.1f} s"] if abs(step) >= LEAST_CLOCK_STEP else []

    def discard(self) -> None:
        self._end(last_words=False)
        for helper in ("sampler", *output.STREAMS):
            self.process(helper).end(0)
        for folder in filter(Path.exists, (self._programs, self.directory)):
            shutil.rmtree(folder)

    def _end(self, last_words: bool) -> None:
        ended = self.process("group").end(KILL_AFTER_SECONDS * last_words, os.killpg)
        # What the command has started can outlive it, and would hold its ports or load the next point.
        others = [self.process("command"), *group_members(self.process("group"), self.process("shell"))]
        survivors = [one for one in others if not one.end(0)]
        if survivors or not (ended and self.process("shell").ends_within(10)):
            raise Problem(f"The job in {self.directory} survives SIGKILL.", "See the kernel's log; reboot the host.")
