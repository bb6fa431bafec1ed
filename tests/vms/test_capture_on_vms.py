"""The kernel's real tracing, under a load whose mix plain fio decides."""

import csv
import os
import signal
import subprocess

import pytest
import yaml
from native import wait_for

PLAYBOOK = "playbooks/capture.yml"
FIO = """/opt/rpma-testbed/fio/streams/bin/fio --filename=%s --direct=1 --time_based --runtime=300 --norandommap \\
    --name=random --rw=randrw --rwmixread=70 --bssplit=4k/60:16k/40,8k/100 --flow=7 \\
    --name=log --rw=write --bs=32k --flow=3 >/dev/null 2>&1 & echo $!"""
MIX = {"rand 4KiB read": 29.4, "rand 16KiB read": 19.6, "rand 8KiB write": 21, "seq 32KiB write": 30}
TRACING = "unshare -m sh -c 'mount -t tracefs none /mnt; cd /mnt/instances; %s'"


@pytest.fixture(autouse=True)
def one_core(directory):
    """Linux patches its own code to trace. If another of its CPUs runs meanwhile, QEMU 7.2 can leave it in a loop."""
    pid = (directory / "target.pid").read_text().strip()
    cores = list(map(str, os.sched_getaffinity(0)))
    subprocess.run(["taskset", "--all-tasks", "--cpu-list", "--pid", cores[-1], pid], check=True)
    yield
    subprocess.run(["taskset", "--all-tasks", "--cpu-list", "--pid", ",".join(cores), pid], check=True)


def capture(testbed, path, device="/dev/nvme0n1", seconds=15):
    status, output = testbed.play(PLAYBOOK, capture_device=device, capture_seconds=seconds, capture_output=path)
    assert (status, "No event was lost." in output) == (0, True), output
    return yaml.safe_load(path.with_suffix(".yml").read_text())


def assert_is_the_mix(shares):
    assert dict.fromkeys(MIX, 0) | shares == pytest.approx(dict.fromkeys(shares, 0) | MIX, abs=2)


@pytest.fixture
def captured(testbed, tmp_path):
    process = testbed.ssh("target", FIO % "/dev/nvme0n1").stdout
    try:
        return capture(testbed, tmp_path / "first.csv")
    finally:
        testbed.ssh("target", f"kill {process.strip()}; tail --pid={process.strip()} -f /dev/null")


def test_a_known_mix_is_captured_and_the_host_is_left_as_it_was(testbed, captured):
    assert_is_the_mix(captured)
    assert testbed.ssh("target", f"grep tracefs /proc/mounts | grep -v /sys/kernel; {TRACING % 'ls'}").stdout == ""


@pytest.mark.full
def test_its_replay_has_the_same_mix_and_is_shown_over_time(testbed, captured, tmp_path):
    replay = {"testbed_series": "direct", "testbed_sweeps": "replay", "testbed_devices": {"nvme": "/dev/nvme0n1"}}
    replay |= {"testbed_vary": {"steps": [str(tmp_path / "first.csv")]}, "testbed_x": "scale=1,2,4"}
    replay |= {"testbed_profile": "full", "testbed_ceilings": False}
    with testbed.launch("playbooks/storage.yml", **replay) as run:
        wait_for(lambda: list(testbed.folder.glob("points/*/*/1/result.json")) or run.poll() is not None, 300)
        assert run.poll() is None, run.stdout.read()
        again = capture(testbed, tmp_path / "second.csv", seconds=20)
        output = run.stdout.read()
    assert run.returncode == 0, output
    # Each replay begins by filling the device.
    own = {name: share for name, share in again.items() if "128KiB" not in name}
    assert_is_the_mix({name: 100 * share / sum(own.values()) for name, share in own.items()})
    with (testbed.folder / "steps.csv").open() as table:
        steps = list(csv.DictReader(table))
    for row in (one for one in testbed.rows() if one["metric"] == "iops" and one["direction"] == "total"):
        if its := [one for one in steps if one["point"] == row["point"]]:
            count = sum(float(one["iops"]) * float(one["seconds"]) for one in its)
            assert count / sum(float(one["seconds"]) for one in its) == pytest.approx(float(row["value"]), rel=0.05)
    assert {one["x"] for one in steps} == {"1", "2", "4"}


@pytest.mark.full
def test_a_killed_capture_stops_tracing_and_the_next_clears_up(testbed, tmp_path):
    with testbed.launch(PLAYBOOK, capture_device="vda1", capture_seconds=600, capture_output=tmp_path / "a.csv") as run:
        wait_for(lambda: testbed.ssh("target", TRACING % "cat */tracing_on", check=False).stdout == "1\n", 120)
        instance = testbed.ssh("target", TRACING % "ls").stdout
        testbed.ssh("target", f"kill -9 {instance.rpartition('-')[2]}")
        os.kill(run.pid, signal.SIGKILL)
    assert testbed.ssh("target", TRACING % "cat */tracing_on").stdout == "0\n"
    status, output = testbed.play(
        PLAYBOOK, capture_device="nvme0n1", capture_seconds=1, capture_output=tmp_path / "a.csv"
    )
    assert (status != 0, "had no read or write" in output) == (True, True), output
    assert testbed.ssh("target", TRACING % "ls").stdout == ""
