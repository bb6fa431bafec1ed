"""A process that dies by a signal is reported with the signal, and with the kernel's reason if it logged one."""

import pytest
from scripted import measure, outcome

from plugins.module_utils.base import kernel_log
from plugins.module_utils.base.host import Host
from plugins.module_utils.base.problem import Problem
from plugins.module_utils.jobs.job import Job

FOR_MEMORY = "Out of memory: Killed process 812 (fio) total-vm:1400000kB, anon-rss:900kB, shmem-rss:880000kB, UID:0"
KILLED = {"status": 137, "signal": "SIGKILL", "kernel_reason": FOR_MEMORY}


@pytest.mark.parametrize(
    "message",
    [
        FOR_MEMORY,
        "Memory cgroup out of memory: Killed process 812 (fio) total-vm:1400000kB",
        "fio[815]: segfault at 0 ip 00007f0000001000 sp 00007f0000002000 error 4 in libpmem2.so.1",
        "traps: fio[812] trap invalid opcode ip:5500001000 sp:7f00002000 error:0 in fio[5500000000+90000]",
        "Memory failure: 0x1080000: Sending SIGBUS to fio:812 due to hardware memory corruption",
    ],
)
def test_the_kernels_reason_is_that_of_our_process_and_no_other(message):
    messages = ["fio invoked oom-killer: order=0", message, "Out of memory: Killed process 5 (postgres) total-vm:1kB"]
    assert kernel_log.cause_of_death(messages, 812, ["numactl", "/opt/bin/fio"]) == message
    assert kernel_log.cause_of_death(messages, 900, ["iperf"]) is None


def started(tmp_path, *argv):
    job = Job(Host(), tmp_path / "job")
    job.prepare({}, {"guards": []})
    job.launch(list(argv), 60, None)
    job.note_start()
    return job


@pytest.mark.parametrize(
    ("ending", "signal"), [("kill -9 $$", "SIGKILL"), ("kill -BUS $$", "SIGBUS"), ("exit 3", None)]
)
def test_a_job_names_its_signal_and_finds_the_reason_after_a_long_dump(tmp_path, monkeypatch, ending, signal):
    log = tmp_path / "kmsg"
    log.write_text("6,1,0,-;before\n")
    monkeypatch.setattr(kernel_log, "KMSG", str(log))
    dump = f"seq 2 300 | sed 's/.*/6,&,0,-;a line of the dump/' >>{log}"
    kill = f'echo "3,301,0,-;Out of memory: Killed process $$ (sh)" >>{log}' if signal == "SIGKILL" else "true"
    job = started(tmp_path, "sh", "-c", f"{dump}; {kill}; {ending}")
    job.wait()
    found = job.collect(0)
    assert found["signal"] == signal
    assert ("Out of memory" in str(found["kernel_reason"])) == (signal == "SIGKILL")
    assert len(found["surroundings"]["kernel_messages"]) == 101


def test_a_job_that_we_end_has_no_signal_to_report(tmp_path):
    job = started(tmp_path, "sleep", "60")
    assert job.collect(0).items() >= {"stopped": True, "signal": None}.items()


def test_any_other_command_names_its_signal():
    with pytest.raises(Problem, match=r"died:\nsh was killed by SIGILL"):
        Host().run(["sh", "-c", "kill -ILL $$"])


@pytest.mark.parametrize(
    ("replies", "cause"),
    [
        ({"serve": outcome(**KILLED)}, "On t: the server ended at its start: it was killed by SIGKILL"),
        ({"run": outcome(**KILLED)}, "On a: the client was killed by SIGKILL"),
        ({"run": outcome(status=1), "collect": outcome(**KILLED)}, "On t: the server was killed by SIGKILL"),
        ({"run": outcome("no report"), "collect": outcome(**KILLED)}, "On t: the server was killed by SIGKILL"),
        ({"run": outcome(status=1, kernel_reason=FOR_MEMORY)}, "the client exited with 1"),
    ],
)
def test_a_points_cause_has_both(start, replies, cause):
    result = measure(start(), **replies)
    assert (result["status"], result.get("metrics")) == ("failed", None)
    assert f"{cause}. The kernel says: {FOR_MEMORY}" in result["cause"]
