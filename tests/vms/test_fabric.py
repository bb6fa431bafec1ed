"""The three guests of inventories/fabric, on Soft-RoCE."""

import csv
import json
import re
import subprocess
from xml.etree import ElementTree

import pytest
from native_run import write_suite
from playbook import RELEASE, play
from records import check_run

FABRIC = ("-i", "inventories/fabric")
GUESTS = {"virtual_testbed_name": "test", "virtual_testbed_release": RELEASE}
pytestmark = pytest.mark.full


@pytest.fixture(scope="module")
def ssh():
    status, output = play("playbooks/virtual_up.yml", *FABRIC, **GUESTS)
    assert status == 0, output
    config = re.search(r"ssh -F '?(.*?)'?/ssh_config", output).group(1) + "/ssh_config"
    yield lambda guest, command: subprocess.run(["ssh", "-F", config, guest, command], check=True, capture_output=True)
    play("playbooks/virtual_down.yml", *FABRIC, **GUESTS)


def run(playbook, tmp_path, *options, **variables):
    return play(playbook, *FABRIC, *options, **GUESTS, testbed_results_dir=tmp_path, testbed_run="run", **variables)


def test_every_link_passes(ssh, tmp_path):
    status, output = run("playbooks/link.yml", tmp_path)
    assert status == 0, output
    assert "PASS" in output
    assert "states no speed" in output
    suites = ElementTree.parse(tmp_path / "run/junit.xml").getroot()
    assert [suite.get("failures") for suite in suites] == ["0"] * 3
    assert check_run(tmp_path / "run") == 15


def test_a_link_that_loses_frames_fails(ssh, tmp_path):
    ssh("initiator2", "tc qdisc replace dev test0 root netem loss 25%")
    try:
        status, output = run("playbooks/link.yml", tmp_path, "--limit=initiator2,target", testbed_x="check=frame")
    finally:
        ssh("initiator2", "tc qdisc delete dev test0 root")
    assert status == 2, output
    assert "frames are dropped on the way" in output


def test_incast_with_a_clock_that_is_wrong(ssh, tmp_path):
    ssh("initiator2", "date --set='+100 seconds'")
    status, output = run("site.yml", tmp_path, testbed_suites="incast")
    assert status == 0, output
    assert check_run(tmp_path / "run") == 4
    with (tmp_path / "run/results.csv").open() as table:
        rows = [row for row in csv.DictReader(table) if row["initiators"] == "2"]
    for series in ("apm", "ib-write"):
        values = {(row["metric"], row["part"]): float(row["value"]) for row in rows if row["series"] == series}
        assert values["bw_avg", ""] == pytest.approx(values["bw_avg", "initiator1"] + values["bw_avg", "initiator2"])
        # An uneven load may have no bw_wire, but its bounds are stored.
        point = next(row["point"] for row in rows if row["series"] == series)
        result = json.loads((tmp_path / "run/points/all--target" / point / "1/result.json").read_text())
        assert result["timeline"]["wire"]["write"] == pytest.approx([values["bw_avg", ""]] * 2, rel=0.2)
        assert values["overlap", ""] >= 95
    slot = tmp_path / "run/points/all--target" / next(row["point"] for row in rows if row["series"] == "apm") / "1"
    assert "port=7205" in (slot / "initiators/initiator2/client.fio").read_text()
    # The guests were started one after another, so their monotonic clocks differ.
    first, second = (one["clock"] for one in json.loads((slot / "result.json").read_text())["members"].values())
    assert first["offset"] != second["offset"]


def test_an_incast_that_loses_frames_is_not_lossless(ssh, tmp_path):
    # The loss is on the way in, as in a switch. A sender is told of what its own queue drops.
    ssh(
        "target", "modprobe ifb numifbs=0 && ip link add lossy up type ifb && tc qdisc add dev lossy root netem loss 1%"
    )
    ssh("target", "tc qdisc add dev test0 ingress")
    ssh("target", "tc filter add dev test0 ingress u32 match ip src 192.0.2.2 action mirred egress redirect dev lossy")
    series = {"tcp": {"tool": "iperf", "parameters": {"rate_mbps": 20, "bs": "8KiB"}}}
    suite = write_suite(tmp_path / "lossy.yml", 25, ["all"], "initiators", series)
    try:
        status, output = run("site.yml", tmp_path, testbed_suites=suite, testbed_profile="full")
    finally:
        ssh("target", "tc qdisc delete dev test0 ingress && ip link delete lossy")
    assert status == 0, output
    assert "The fabric is not lossless for TCP: losses were counted on initiator2" in output
