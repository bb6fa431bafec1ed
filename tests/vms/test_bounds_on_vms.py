"""Each kind of bound is planted in the guests' kernels. Each of ten block sizes is a trial, with a start of its own."""

import csv
import json
from contextlib import contextmanager

import pytest
import yaml
from reading import Page

pytestmark = pytest.mark.full
SIZES = [4096 * number for number in range(1, 11)]
WRITES = {"test": "ib_write_bw", "threads": 1, "timed": True}
SLOW = "/dev/mapper/slow"


@contextmanager
def planted(testbed, guest, plant, uproot):
    testbed.ssh(guest, plant)
    try:
        yield
    finally:
        testbed.ssh(guest, uproot)


def shaped(testbed, qdisc):
    return planted(testbed, "initiator", f"tc qdisc replace dev test0 root {qdisc}", "tc qdisc delete dev test0 root")


def measure(testbed, run, tool, parameters, sizes=SIZES, x="bs", **variables):
    """Returns what is printed, and each point's bandwidth and bound."""
    series = {"load": {"tool": tool, "parameters": parameters}}
    suite = {"name": "planted", "timing": {"ramp": 1, "runtime": 3}, "sweeps": {"size": {"x": x, "values": sizes}}}
    file = testbed.folder.with_name("planted.yml")
    file.write_text(yaml.safe_dump({**suite, "series": series}))
    status, output = testbed.play("site.yml", testbed_suites=file, testbed_run=run, testbed_profile="full", **variables)
    assert status == 0, output
    with (testbed.folder.with_name(run) / "summary.csv").open() as table:
        rows = {row["x"]: row for row in csv.DictReader(table) if row["metric"] == "bw_avg"}
    print(run, [(row["bound"], row["of_bound"]) for row in rows.values()])
    return " ".join(output.split()), [(float(rows[str(size)]["mean"]), rows[str(size)]["bound"]) for size in sizes]


def require_named(kind, points):
    bounds = [bound for _, bound in points]
    assert set(bounds) <= {kind, "unexplained"}
    assert bounds.count(kind) >= 9


def test_a_rate_limit_is_the_link(testbed):
    with shaped(testbed, "tbf rate 8mbit burst 16k limit 4m"):
        output, points = measure(testbed, "planted", "perftest", WRITES | {"iodepth": 8})
    require_named("link", points)
    assert "Removing that queueing discipline would lift it." in output
    _, [(lifted, _)] = measure(testbed, "lifted", "perftest", WRITES | {"iodepth": 8}, SIZES[:1])
    assert lifted > 2 * points[0][0]
    status, output = testbed.play("playbooks/compare.yml", testbed_samples="planted,lifted")
    assert status == 0, output
    (comparison,) = testbed.folder.parent.glob("**/comparison.html")
    for page in (comparison, testbed.folder.with_name("planted") / "report.html"):
        assert "tbf rate 8Mbit" in Page(page.read_text()).text


def test_a_delay_is_the_round_trip(testbed):
    with shaped(testbed, "netem delay 40ms"):
        output, points = measure(testbed, "planted", "perftest", WRITES | {"iodepth": 2})
        _, [(lifted, _)] = measure(testbed, "lifted", "perftest", WRITES | {"iodepth": 8}, SIZES[:1])
        assert "netem limit 1000 delay 40ms" in testbed.play("playbooks/audit.yml")[1]
    require_named("round trip", points)
    assert "operations in flight would" in output
    assert lifted > 2 * points[0][0]


@pytest.mark.parametrize("path", ["direct", "fabric"])
def test_a_slow_drive_is_the_medium(testbed, path):
    table = "0 $(blockdev --getsz /dev/nvme0n1) delay /dev/nvme0n1 0 %d"
    load = {"path": path, "device": "slow", "threads": 1, "iodepth": 2, "span": "32MiB"}
    loads = [f"rand {size // 1024}KiB read" for size in SIZES]
    drive = {"testbed_devices": {"slow": SLOW}, "testbed_allow_erase": SLOW, "x": "workload"}
    with planted(testbed, "target", f'dmsetup create slow --table "{table % 80}"', "dmsetup remove --retry slow"):
        _, points = measure(testbed, "planted", "fio_block", load, loads, **drive)
        _, [(lifted, _)] = measure(testbed, "lifted", "fio_block", load | {"iodepth": 8}, loads[:1], **drive)
    require_named("medium", points)
    assert lifted > 2 * points[0][0]


def test_pmem_is_measured_on_the_target_itself(testbed):
    status, output = testbed.play("site.yml", testbed_suites="mix", testbed_series="mix-rand", testbed_sweeps="bw-th")
    assert status == 0, output
    job = next(one for one in testbed.folder.glob("ceilings/points/*/*/1/client.fio") if "dev-dax" in one.read_text())
    assert json.loads(job.with_name("result.json").read_text())["status"] == "measured"
    assert "The medium was not measured" not in output


def test_a_busy_target_is_its_cpu(testbed):
    output, points = measure(testbed, "planted", "iperf", {"threads": 1, "target_cpu_load": 99})
    require_named("target cpu", points)
    assert "Less other load on that CPU" in output
    _, lifted = measure(testbed, "lifted", "iperf", {"threads": 1}, SIZES[-3:])
    assert sum(rate for rate, _ in lifted) > sum(rate for rate, _ in points[-3:])
