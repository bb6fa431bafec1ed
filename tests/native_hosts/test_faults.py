"""Each fault strikes during the second of three points."""

import contextlib
import json
import os
import signal
import subprocess
from pathlib import Path

import pytest
from native import wait_for
from native_run import UNREACHABLE, write_hooks

SECONDS = 3
STOCK = {"ANSIBLE_STRATEGY": "linear"}


class Scene:
    def __init__(self, lab, run):
        self.initiator, self.target = lab.add_pair()
        self.run = run
        run.variables |= {"benchmark_grace_seconds": 3}

    def begin(self, **variables):
        self.process = self.run.launch(**variables)
        self.run.reach(self.process, self.initiator, threads=2)
        self.first = self.run.results()[1, 1]
        assert self.first["status"] == "measured"

    def finish(self, status=0):
        return self.run.finish(self.process, status)

    def tools(self):
        return self.initiator.processes("iperf") + self.target.processes("iperf")

    def earlier_cause(self):
        return json.loads((self.run.slots()[2, 1] / "attempts/1/result.json").read_text())["cause"]

    def check_whole(self):
        """No finished point is lost, no half point counts, and nothing is left running."""
        assert self.run.results()[1, 1] == self.first
        runtimes = {row["threads"]: float(row["value"]) for row in self.run.rows() if row["metric"] == "runtime"}
        assert runtimes.keys() == {"1", "2", "3"}
        assert min(runtimes.values()) >= SECONDS * 0.95
        assert self.tools() == []


@pytest.fixture
def scene(lab, run_of):
    return Scene(lab, run_of(SECONDS))


def test_ctrl_c(scene):
    scene.begin()
    os.killpg(scene.process.pid, signal.SIGINT)
    scene.process.communicate(timeout=60)
    assert scene.process.returncode != 0
    assert scene.run.measured() == [1]
    # At once, while the server still holds the port.
    assert "Resuming" in scene.run.play()
    scene.check_whole()


@pytest.mark.parametrize(
    ("env", "kill"),
    [({}, os.killpg), pytest.param(STOCK, os.kill, marks=pytest.mark.full)],
    ids=["mitogen, all", "stock, the first"],
)
def test_kill_9_of_ansible(scene, env, kill):
    scene.begin(env=env)
    kill(scene.process.pid, signal.SIGKILL)
    wait_for(lambda: not scene.tools())
    assert scene.run.measured() == [1]
    scene.run.play()
    scene.check_whole()


def left_behind(lab):
    """The processes that the lab's playbooks have started on the control node. OpenSSH's shared ones end when idle."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if str(lab.sockets).encode() in (process / "environ").read_bytes():
                found.append((process / "cmdline").read_text())
    return [line for line in found if "[mux]" not in line]


@pytest.mark.parametrize("env", [{}, pytest.param(STOCK, marks=pytest.mark.full)], ids=["mitogen", "stock"])
@pytest.mark.parametrize(
    ("kill", "number"),
    [(os.killpg, signal.SIGKILL), (os.kill, signal.SIGKILL), (os.killpg, signal.SIGINT)],
    ids=["all", "the first", "ctrl-c"],
)
def test_a_killed_run_leaves_no_process_on_the_control_node(lab, run_of, env, kill, number):
    initiator, _ = lab.add_pair()
    # No worker may wait for the end of its point.
    run = run_of(3600, [1])
    process = run.launch(env=env)
    run.reach(process, initiator, threads=1)
    assert len(left_behind(lab)) > 2
    kill(process.pid, number)
    with contextlib.suppress(AssertionError):
        wait_for(lambda: not left_behind(lab), 30)
    assert left_behind(lab) == []


def test_a_killed_run_leaves_no_worker_that_waits_in_a_task_of_the_user(lab, run_of, tmp_path):
    initiator, _ = lab.add_pair()
    process = run_of().launch(**write_hooks(tmp_path, before="exec tail -f /dev/null"))
    wait_for(lambda: initiator.processes("tail"))
    os.killpg(process.pid, signal.SIGKILL)
    wait_for(lambda: not left_behind(lab), 15)


def test_a_run_whose_reader_has_left_ends_with_its_results(scene):
    scene.begin()
    scene.process.stdout.close()
    assert scene.process.wait(timeout=600) == 0
    scene.check_whole()
    # No lease is left to wait for.
    assert "complete" in scene.run.play()


@pytest.mark.parametrize(("victim", "cause"), [("target", "server"), ("initiator", "the client was killed by SIGKILL")])
def test_a_killed_tool_costs_one_attempt(scene, victim, cause):
    scene.begin()
    getattr(scene, victim).kill("iperf")
    assert "will be retried" in scene.finish()
    assert cause in scene.earlier_cause()
    scene.check_whole()


def test_the_link_down_for_a_while(scene):
    scene.begin()
    scene.target.cable("fabric", "down")
    next(line for line in scene.process.stdout if "carrier went from 1 to 0. Waiting" in line)
    scene.target.cable("fabric", "up")
    scene.finish()
    assert "during the point" in scene.earlier_cause()
    scene.check_whole()


@pytest.mark.full
def test_the_link_down_for_too_long(scene):
    scene.begin(benchmark_reconnect_seconds=2)
    scene.target.cable("fabric", "down")
    assert "STOPPED: On target: The host has changed under the run" in scene.finish(2)
    assert (scene.run.measured(), scene.tools()) == ([1], [])
    scene.target.cable("fabric", "up")
    scene.run.play()
    scene.check_whole()


@pytest.mark.parametrize("env", [{}, pytest.param(STOCK, marks=pytest.mark.full)], ids=["mitogen", "stock"])
def test_ssh_lost_for_a_moment_costs_nothing(scene, env):
    scene.begin(env=env)
    for host in (scene.initiator, scene.target):
        host.drop_connections()
    assert "does not answer" in scene.finish()
    assert list(scene.run.folder.glob("points/*/*/*/attempts")) == []
    scene.check_whole()


@pytest.mark.full
def test_ssh_lost_for_too_long(scene):
    scene.begin(benchmark_reconnect_seconds=2)
    # Without this folder, sshd drops each connection at once.
    scene.initiator.shell("rmdir /run/sshd")
    scene.initiator.drop_connections()
    assert "The connection failed for 2 s" in scene.finish(UNREACHABLE)
    assert {row["threads"] for row in scene.run.rows()} == {"1"}
    wait_for(lambda: not scene.tools())
    scene.initiator.shell("mkdir /run/sshd")
    scene.run.play()
    scene.check_whole()


def test_a_rebooted_target_is_set_up_again(scene, tmp_path):
    scene.target.unconfigure()
    scene.begin(playbook="site.yml", **write_hooks(tmp_path, before="touch began", after="mv began ended"))
    scene.target.power_off()
    scene.target.boot()
    scene.finish()
    assert (scene.run.slots()[2, 1] / "attempts/1").exists()
    boots = [result["server"]["surroundings"]["boot_id"] for _, result in sorted(scene.run.results().items())]
    assert boots[0] != boots[1] == boots[2]
    assert all((slot / "hooks/target/ended").exists() for slot in scene.run.slots().values())
    scene.check_whole()


@pytest.mark.full
def test_nothing_is_measured_on_a_target_that_is_found_changed_after_its_partners_reboot(scene):
    scene.initiator.unconfigure()
    scene.begin(playbook="site.yml")
    scene.initiator.power_off()
    # No guard watches this, and only the manifest knows it.
    scene.target.shell("echo nosmt >/run/cmdline && mount --bind /run/cmdline /proc/cmdline")
    scene.initiator.boot()
    assert "another testbed" in scene.finish(2)
    assert scene.run.measured() == [1]


@pytest.mark.full
def test_a_run_that_slept_leaves_the_folder_to_the_one_that_took_over(scene):
    scene.begin()
    asleep = [scene.process.pid, *map(int, subprocess.check_output(["pgrep", "-P", str(scene.process.pid)]).split())]
    try:
        for pid in asleep:
            os.kill(pid, signal.SIGSTOP)
        # A run that may still be alive keeps its server, until the deadline.
        wait_for(lambda: not scene.tools())
        scene.run.play(lease_take_over=json.loads((scene.run.folder / ".lock").read_text())["id"])
        files = {path: path.read_bytes() for path in scene.run.folder.glob("points/**/*") if path.is_file()}
    finally:
        for pid in asleep:
            os.kill(pid, signal.SIGCONT)
    assert "has taken over the run" in scene.finish(2)
    assert {path: path.read_bytes() for path in scene.run.folder.glob("points/**/*") if path.is_file()} == files
    scene.check_whole()


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=16m", "none", disk], check=True)
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def test_the_results_disk_full(lab, run_of, small_disk):
    scene = Scene(lab, run_of(SECONDS, results=small_disk))
    scene.begin()
    with pytest.raises(OSError, match="No space"):
        (small_disk / "ballast").write_bytes(bytes(16 << 20))
    output = scene.finish(2)
    assert "No space left on device" in output
    assert "Traceback" not in output
    assert (scene.run.measured(), scene.tools()) == ([1], [])
    (small_disk / "ballast").unlink()
    scene.run.play()
    scene.check_whole()


def test_a_damaged_result_is_kept_aside_and_measured_again(scene):
    scene.begin()
    scene.finish()
    file, third = scene.run.slots()[2, 1] / "result.json", scene.run.results()[3, 1]
    half = file.read_text()[:200]
    file.write_text(half)
    scene.run.play()
    assert (file.parent / "attempts/1/result.json").read_text() == half
    assert scene.run.results()[3, 1] == third
    scene.check_whole()


def test_a_stale_server_on_the_port_is_neither_measured_nor_ended(scene):
    server = subprocess.Popen(scene.target.command("exec iperf --server --port 7204"), stdout=subprocess.DEVNULL)
    theirs = wait_for(scene.tools)
    output = scene.run.play(status=2, testbed_give_up_after=2)
    assert "Another process listens on tcp port 7204" in output
    assert "2 points in a row failed" in output
    assert (scene.run.rows(), sorted(scene.run.results()), scene.tools()) == ([], [(1, 1), (2, 1)], theirs)
    scene.target.kill("iperf")
    server.wait()
    scene.begin()
    scene.finish()
    scene.check_whole()
