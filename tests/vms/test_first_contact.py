"""Discovery, measuring without tuning, and links as labs have them. These need fresh guests, and leave them so."""

import pytest
from playbook import PROJECT, play
from reading import Page

GUESTS = ("initiator", "target")
# What tuning would change, but for the interrupts, which irqbalance goes on moving.
TUNING = """
cat /sys/class/net/test0/mtu /proc/cmdline; systemctl is-active irqbalance
setpci -s 0000:80:00.0 180.b 185.b; setpci -s 0000:81:00.0 CAP_EXP+8.w
"""
BOND_AND_VLAN = """
ip link add name bond0 type bond mode active-backup miimon 100
ip link set dev test0 master bond0
ip link add link bond0 name lab7 type vlan id 7
"""


def require_fresh(testbed):
    for guest in GUESTS:
        done = testbed.ssh(guest, "sh -s compare", stdin=(PROJECT / "tests/snapshot").read_text(), check=False)
        assert done.returncode == 0, done.stdout


@pytest.fixture
def by_hand(testbed):
    """Takes a script to run on both guests, and one that undoes it after restore.yml."""
    undoing = []

    def run(script, undo):
        undoing.append(undo)
        for guest in GUESTS:
            testbed.ssh(guest, "sh -e", stdin=script)

    yield run
    status, output = testbed.play("playbooks/restore.yml")
    for guest in GUESTS:
        testbed.ssh(guest, "sh -e", stdin="\n".join(undoing))
    assert status == 0, output
    require_fresh(testbed)


def test_a_draft_measures_fresh_hosts_with_no_value_edited_and_tunes_nothing(testbed, by_hand, tmp_path):
    status, output = testbed.play("playbooks/discover.yml", discover_output=tmp_path / "draft.yml")
    assert status == 0, output
    for part in ("region0: emulated PMem on node 1", "nvme-QEMU_NVMe_Ctrl_testbed", "Soft-RoCE can emulate one"):
        assert part in output
    require_fresh(testbed)
    assert "testbed_allow_erase:" not in (tmp_path / "draft.yml").read_text()

    before = [testbed.ssh(guest, TUNING, check=False).stdout for guest in GUESTS]
    some = {"testbed_series": "apm-pmem-seq", "testbed_results_dir": tmp_path, "testbed_run": "run"}
    status, output = play("site.yml", "-i", tmp_path / "draft.yml", **some, testbed_x={"bs": ["4k"], "threads": [1]})
    assert status == 0, output
    assert {(row["medium"], row["transport"], row["ddio"]) for row in testbed.rows()} == {
        ("emulated", "Soft-RoCE", "unknown")
    }
    assert "the MTU of test0 is 9000, not 4200" in Page((testbed.folder / "report.html").read_text()).text
    assert "changed: Keep the benchmark and the NIC's interrupts" not in output
    assert [testbed.ssh(guest, TUNING, check=False).stdout for guest in GUESTS] == before


def transports(testbed):
    return {row["series"]: row["transport"] for row in testbed.rows()}


def test_a_vlan_on_a_bond_with_ipv6(testbed, by_hand):
    by_hand(BOND_AND_VLAN, "ip link delete bond0; ip link set dev test0 down mtu 9000")
    link = {
        "testbed_interface": "lab7",
        "testbed_address": "2001:db8::{{ groups.virtual.index(inventory_hostname) + 1 }}",
    }
    status, output = testbed.play("site.yml", testbed_suites="tests/suites/each_transport.yml", **link)
    assert status == 0, output
    assert transports(testbed) == {"librpma": "Soft-RoCE", "tcp": "TCP"}
    assert "This perftest cannot reach a server by IPv6" in output
    found = testbed.manifest()["hosts"]["target"]
    assert [found["ports"][0][key] for key in ("ports", "mtu", "active_mtu")] == [["test0"], 4200, 4096]
    assert (found["ports"][0]["numa"]["nic_node"], found["ddio"]["source"]) == (1, "emulated")
