import json
from collections import Counter

import pytest
from reading import Page

from plugins.plugin_utils.tools.fio.workloads import ReplayStep, Schedule, fixed, load_workload, parse_stream

BUILD = "/opt/rpma-testbed/fio/streams/bin"
LOGGED = f"""cd /root && cat >schedule && rm -f log && {BUILD}/fio --name=mix --ioengine=external:{BUILD}/streams.so \\
    --schedule=schedule --filename=/dev/nvme0n1 --direct=1 --rw=randrw --bs=64k --norandommap --iodepth=4 --thread \\
    --write_iolog=log %s >&2 && cat log"""
FAULTS = {
    "fabric": "echo 1 >$(echo /sys/class/nvme-fabrics/ctl/nvme*)/delete_controller",
    "drbd": "drbdadm --config-file=$(echo /run/rpma-testbed/drbd/*.conf) disconnect all",
}
EACH = {"testbed_suites": "tests/suites/each_device.yml", "testbed_devices": "pmem"}


def logged(testbed, schedule, limit):
    """Each I/O as fio logged it. It is sequential if it begins where an earlier one like it ended."""
    lines = [line.split() for line in testbed.ssh("target", LOGGED % limit, stdin=str(schedule)).stdout.splitlines()]
    ends, streams = {}, []
    for *_, direction, offset, size in (line for line in lines if len(line) > 3 and line[-3] in ("read", "write")):
        open_ends = ends.setdefault((direction, size), [])
        pattern = "seq" if int(offset) in open_ends else "rand"
        open_ends[:] = [*open_ends[-99:], int(offset) + int(size)]
        streams.append(parse_stream(f"{pattern} {size} {direction}").name)
    return streams


@pytest.mark.parametrize("name", ["sql", "gps", "retail"])
def test_the_achieved_mix_is_within_a_point_of_the_declared_one(testbed, name):
    # A share's standard deviation is then at most 0.2 points.
    declared, streams = (
        load_workload(name),
        logged(testbed, fixed(load_workload(name)), "--number_ios=60000 --io_size=1t"),
    )
    achieved = {stream: 100 * count / len(streams) for stream, count in Counter(streams).items()}
    assert len(streams) >= 60000
    assert {
        stream: achieved.get(stream, 0) - declared.get(stream, 0) for stream in achieved | declared
    } == pytest.approx(dict.fromkeys(achieved | declared, 0), abs=1)


def test_even_the_first_ios_are_the_workloads(testbed):
    assert set(logged(testbed, fixed({"rand 512B write": 100}), "--number_ios=20")) == {"rand 512B write"}


def test_a_replay_changes_its_mix_from_step_to_step(testbed):
    streams = [parse_stream("rand 4k read"), parse_stream("rand 8k write")]
    found = logged(
        testbed,
        Schedule(streams, [ReplayStep(2000, 1, [1, 0]), ReplayStep(2000, 3, [0, 1])]),
        "--time_based --runtime=4",
    )
    directions = [name.split()[-1] for name in found]
    assert directions == sorted(directions)
    assert set(directions) == {"read", "write"}


def test_a_point_of_each_path_and_of_each_replica(testbed):
    status, output = testbed.play("site.yml", **EACH)
    assert status == 0, output
    assert {(row["series"].partition("@")[0], row["transport"], row["replica"]) for row in testbed.rows()} == {
        ("direct", "local", ""),
        ("fabric", "Soft-RoCE", ""),
        ("drbd", "TCP", "checked"),
        ("rpmem", "Soft-RoCE", "checked"),
        ("write-bw", "Soft-RoCE", ""),
    }
    assert testbed.leftovers() == []


@pytest.mark.full
@pytest.mark.parametrize("series", FAULTS)
def test_a_connection_lost_during_a_point_gives_no_number_and_leaves_nothing(testbed, series, tmp_path):
    once_fio_runs = f"until pgrep -x fio; do sleep 0.1; done; {FAULTS[series]}"
    task = {"ansible.builtin.shell": f"timeout 300 sh -c '{once_fio_runs}' >/dev/null 2>&1 &"}
    (tmp_path / "cut.yml").write_text(json.dumps([{**task, "when": "testbed_point.end == 'initiator'"}]))
    chosen = {"testbed_series": series, "testbed_attempts": 1, "testbed_before_point": tmp_path / "cut.yml"}
    status, output = testbed.play("site.yml", **EACH, **chosen)
    assert status != 0
    assert "On initiator, during the point" in output, output
    assert testbed.rows() == []
    assert testbed.leftovers() == []


@pytest.mark.full
def test_storage(testbed):
    status, output = testbed.play("playbooks/storage.yml")
    assert status == 0, output
    page = Page((testbed.folder / "report.html").read_text())
    assert float(page.cell("sql: direct against fabric", "Fabric, nvme Mean", "T1 Q1").split()[0].replace(",", "")) > 0
    assert {(row["device"], row["path"], row["sweep"].partition("/")[0]) for row in testbed.rows()} == {
        (device, path, sweep)
        for device in ("pmem", "nvme")
        for path in ("direct", "fabric")
        for sweep in ("dirth", "replay", "streams")
    }
    assert testbed.leftovers() == []


@pytest.mark.full
def test_replication(testbed):
    status, output = testbed.play("playbooks/replication.yml")
    assert status == 0, output
    assert "no module drbd_transport_rdma" in output
    checked = {row["series"].partition("@")[0] for row in testbed.rows() if row["replica"] == "checked"}
    assert checked == {"drbd-tcp", "rpmem-appliance", "rpmem-general", "librpma-apm"}
    assert testbed.leftovers() == []
