"""The two guests of inventories/rails, with two rails of Soft-RoCE."""

import contextlib
import csv
import re
import subprocess

import pytest
from playbook import RELEASE, play
from reading import Page
from records import check_run

RAILS = ("-i", "inventories/rails")
GUESTS = {"virtual_testbed_name": "test", "virtual_testbed_release": RELEASE}
NETWORK = "ip -4 route; ip -4 -brief address; rdma link; grep . /proc/sys/net/ipv4/conf/test*/arp_*"


@contextlib.contextmanager
def guests(**variables):
    status, output = play("playbooks/virtual_up.yml", *RAILS, **GUESTS, **variables)
    assert status == 0, output
    config = re.search(r"ssh -F '?(.*?)'?/ssh_config", output).group(1) + "/ssh_config"
    try:
        yield lambda guest, command: subprocess.check_output(["ssh", "-F", config, guest, command], text=True)
    finally:
        play("playbooks/virtual_down.yml", *RAILS, **GUESTS)


def run(playbook, tmp_path, *options, status=0, **variables):
    where = {"testbed_results_dir": tmp_path, "testbed_run": "run"}
    found, output = play(playbook, *RAILS, *options, **GUESTS, **where | variables)
    assert found == status, output
    return output


def with_rails(tmp_path, **rails):
    """Returns the options that give each guest other rails."""
    hosts = "".join(f"    {guest}: {{ testbed_rails: {own} }}\n" for guest, own in rails.items())
    (tmp_path / "rails.yml").write_text(f"all:\n  hosts:\n{hosts}")
    return "-i", tmp_path / "rails.yml"


def measured(folder):
    with (folder / "summary.csv").open() as stream:
        return {(row["series"], row["rail"]) for row in csv.DictReader(stream) if row["metric"] == "bw_avg"}


def test_the_rail_that_is_limited_is_named_and_no_other(tmp_path):
    with guests() as ssh:
        ssh("initiator", "tc qdisc replace dev test1 root tbf burst 64k latency 200ms rate 5mbit")
        output = run("playbooks/link.yml", tmp_path, testbed_x="check=frame,forward")
    assert "Look at rail 2 between test1 of initiator and test1 of target first" in output
    assert output.count("stands out") == 1
    assert check_run(tmp_path / "run") == 5


@pytest.mark.full
def test_in_one_subnet_each_tool_takes_the_rail_that_it_names_and_restoring_leaves_nothing(tmp_path):
    rails = {
        guest: [{"interface": f"test{rail}", "address": f"192.0.2.{10 * rail + number}/24"} for rail in (0, 1)]
        for number, guest in enumerate(("initiator", "target"), start=1)
    }
    options, shape = with_rails(tmp_path, **rails), {"virtual_testbed_pcie_switch": True}
    with guests(**shape) as ssh:
        before = ssh("target", NETWORK)
        output = run("site.yml", tmp_path, *options, testbed_suites="tests/suites/each_rail.yml", **shape)
        run("playbooks/restore.yml", tmp_path, *options, **shape)
        assert ssh("target", NETWORK) == before
    assert measured(tmp_path / "run") == {(one, rail) for one in ("apm", "verbs", "tcp") for rail in ("1", "2", "all")}
    # Both rails run on one emulated CPU.
    assert "rails 1 and 2 share the PCIe switch at 0000:81:00.0" in output
    assert "NIC test1, 0000:84:00.0 (rail 2)" in Page((tmp_path / "run/report.html").read_text()).text


@pytest.mark.full
def test_a_rail_in_a_vrf_is_used_as_it_is_and_each_rail_enters_the_states(tmp_path):
    rails = {"initiator": [{"interface": "test0", "address": "192.0.2.1"}, {"interface": "test1"}]}
    rails["target"] = [{"interface": "test0", "address": "192.0.2.2"}, {"interface": "test1"}]
    with guests() as ssh:
        for number, guest in enumerate(rails):
            ssh(guest, "ip link add red up type vrf table 7 && ip link set test1 up master red")
            ssh(guest, f"ip address add 198.51.100.{number}/31 dev test1")
        suite = {"testbed_suites": "tests/suites/each_rail.yml", "testbed_series": "tcp", "testbed_x": "rail=each"}
        vary = {"testbed_vary": {"mtu": [1500], "numa": ["remote"]}, "testbed_repeats": 1}
        run("site.yml", tmp_path, *with_rails(tmp_path, **rails), **suite, **vary)
    assert {rail for _, rail in measured(tmp_path / "run")} == {"1", "2"}
    commands = sorted(path.read_text() for path in tmp_path.glob("run/points/*/*/1/client.command"))
    assert commands[0].startswith("ip vrf exec red numactl --cpunodebind=1")
    assert commands[1].startswith("numactl --cpunodebind=0")
