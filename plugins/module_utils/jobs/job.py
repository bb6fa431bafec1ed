"""A supervised command. It ends by its deadline even if the control node is never heard from again."""

import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path
from typing import Any, Dict, List, Optional

from ..base import kernel_log
from ..base.host import Host, environment
from ..base.problem import Problem, tail
from ..base.process import Process, group_members, wait_until
from ..settings import guards
from . import counters, host_snapshot, placement, sampling

# fio ignores SIGTERM while it waits for a peer.
KILL_AFTER_SECONDS = 3
# `timeout` leads a process group of its own. The shell stays outside it, to note the exit status.
# Some versions of uutils' `timeout` never send SIGKILL, so the shell does if its own `sleep` comes to an end.
WRAPPER = f"""
sleep "$1" & last_resort=$!
shift
(
    timeout --kill-after={KILL_AFTER_SECONDS} "$@" >stdout 2>stderr & echo $! >group
    wait $!; status=$?
    read uptime _ </proc/uptime; echo $uptime >ended; echo $status >status
    kill $last_resort
) &
wait $last_resort && kill -s KILL -- "-$(cat group)"
wait
"""
OUTPUT_LIMIT = 16 << 20
# What `timeout` exits with at the deadline: as a rule, in some versions of uutils, and after SIGKILL.
TIMED_OUT = ("124", "125", "137")
# The shell reports a death by a signal as this plus the signal's number.
BY_SIGNAL = 128
# That of /proc/uptime. Python 3.6 has no name for it.
CLOCK_BOOTTIME = 7
UPTIME_TICK = 0.01
LEAST_CLOCK_STEP = 0.1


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
        self.load()

    def load(self) -> None:
        remedy = f"End the process group whose number is in {self.directory}/group, if any, and remove that folder."
        self.record = self.host.read_record(self.directory / "job.json", remedy)

    def _save(self) -> None:
        self.host.write_whole(self.directory / "job.json", json.dumps(self.record))

    def start(self, argv: List[str], files: Dict[str, str], deadline: float, owner: Any, watch: Dict[str, Any]) -> None:
        self.directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        for name, text in files.items():
            (self.directory / Path(name).name).write_text(text, encoding="utf-8")
        self.record = {"before": host_snapshot.snapshot(self.host, watch), "watch": watch}
        # Jobs on several hosts can be given one moment to start.
        time.sleep(min(max(watch.get("start_at", 0) - time.monotonic(), 0), deadline))
        self.record.update(started=time.monotonic(), deadline=deadline, owner=owner, argv=argv)
        self.record.update(uptime=time.clock_gettime(CLOCK_BOOTTIME), clock=_clock_offset())
        self._save()
        asked = watch.get("timeline")
        timeline = sampling.Sampling(self.host, self.directory, asked, self.record["started"]) if asked else None
        self._shell = subprocess.Popen(
            ["sh", "-c", WRAPPER, "rpma-testbed", f"{deadline + KILL_AFTER_SECONDS + 1:g}", f"{deadline:g}", *argv],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE if timeline else subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd=self.directory,
            env=environment(),
            start_new_session=True,
        )
        self.record["shell"] = Process.of(self._shell.pid)
        if timeline:
            self.record["sampler"] = timeline.follow(self._shell.pid, self._shell.stdout)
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
            if self.host.read(f"/proc/{pid}/comm") not in ("", "timeout", "prlimit", "numactl", "env"):
                is_second_look = "placement" in self.record
                self.record["command"] = Process.of(int(pid))
                text = "\n".join(self.host.read(f"/proc/{pid}/{name}") for name in placement.FILES)
                self.record["placement"] = placement.parse(text)
                # The memory map reads as empty while a script hands over to its program.
                return is_second_look or all(self.record["placement"].values())
        return False

    def _process(self, role: str) -> Process:
        return Process(*self.record.get(role, (0, None)))

    def running(self) -> bool:
        return self._process("shell").alive()

    def wait(self) -> None:
        """Sleep until the job ends. Polling disturbs the measurement, but only a parent can do without."""
        if self._shell:
            self._shell.wait()
        else:
            self._process("shell").ends_within(self.record["deadline"] + 2 * KILL_AFTER_SECONDS, interval=1)

    def collect(self, patience: float, last_words: bool = True) -> Dict[str, Any]:
        """Let the job end, or else end it, and return what it left. That is kept, in case the reply is lost."""
        self.load()
        if not self.record:
            raise Problem("The job is gone without a trace.", "Check whether the host rebooted.")
        if "outcome" not in self.record:
            self.record["outcome"] = self._conclude(patience, last_words)
            self._save()
        outputs = ["stdout", "stderr", *([sampling.FILE] if "sampler" in self.record else [])]
        return {**self.record["outcome"], **{name: self._output(name) for name in outputs}}

    def _conclude(self, patience: float, last_words: bool) -> Dict[str, Any]:
        stopped = not self._process("shell").ends_within(patience)
        self._end(last_words)
        self.wait()
        # It has a last sample to take.
        self._process("sampler").ends_within(10)
        self._process("sampler").end(0)
        errors = self.host.read(self.directory / f"{sampling.FILE}.errors")
        if errors:
            raise Problem(f"The sampler failed: {tail(errors, 2)}", "Set testbed_timeline=false to measure without it.")
        seconds, status = self._lifetime(), self.host.read(self.directory / "status")
        watch, before = self.record["watch"], self.record["before"]
        after = host_snapshot.snapshot(self.host, watch, since=before)
        timed_out = status in TIMED_OUT and not stopped and seconds + UPTIME_TICK >= self.record["deadline"]
        return {
            "status": int(status) if status else None,
            "stopped": stopped,
            "timed_out": timed_out,
            "signal": None if stopped or timed_out else _signal_of(status),
            "kernel_reason": kernel_log.cause_of_death(
                after["messages"] or [], self._process("command").pid, self.record.get("argv", [])
            ),
            "seconds": round(seconds, 3),
            "began": round(self.record["started"], 4),
            "counted": counters.kinds_among(after["counters"]),
            "placement": self.record.get("placement"),
            "disturbances": [*guards.broken(self.host, watch["guards"]), *self._clock_steps()],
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
        self._process("sampler").end(0)
        if self.directory.exists():
            shutil.rmtree(self.directory)

    def _end(self, last_words: bool) -> None:
        ended = self._process("group").end(KILL_AFTER_SECONDS * last_words, os.killpg)
        # What the command has started can outlive it, and would hold its ports or load the next point.
        others = [self._process("command"), *group_members(self._process("group"), self._process("shell"))]
        survivors = [one for one in others if not one.end(0)]
        if survivors or not (ended and self._process("shell").ends_within(10)):
            raise Problem(f"The job in {self.directory} survives SIGKILL.", "See the kernel's log; reboot the host.")

    def _output(self, name: str) -> str:
        with (self.directory / name).open("rb") as stream:
            text = stream.read(OUTPUT_LIMIT).decode(errors="replace")
            return text + "\n[cut: the rest is beyond the size limit]\n" if stream.read(1) else text
