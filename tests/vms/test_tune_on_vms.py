"""make tune, with the guests' own kernels."""

import csv
import os
import signal

import pytest
import yaml
from manual import playbook_calls, section

pytestmark = pytest.mark.full
WINDOW = "net.ipv4.tcp_wmem"
UNTUNED = {"testbed_suites": "tune", "testbed_tuning": "none", "testbed_run": ""}
IDLE = {
    "vm.swappiness": [50, 70],
    "vm.dirty_ratio": [21, 22],
    "vm.vfs_cache_pressure": [99, 101],
    "fs.lease-break-time": [44, 46],
    "kernel.msgmax": [8000, 9000],
    "net.ipv4.icmp_ratelimit": [900, 1100],
    "net.ipv4.tcp_keepalive_time": [7000, 7400],
    "/sys/kernel/mm/transparent_hugepage/khugepaged/pages_to_scan": [4000, 4200],
}
LOOK = (
    "cat /sys/class/net/test0/mtu /sys/kernel/mm/transparent_hugepage/khugepaged/*_scan; pgrep -cx irqbalance;"
    f"sysctl net.core.busy_poll {WINDOW} {' '.join(name for name in IDLE if name[0] != '/')}"
)


def settings_of(testbed):
    return [testbed.ssh(guest, LOOK).stdout for guest in ("initiator", "target")]


def verdicts_of(testbed):
    with (testbed.folder / "tuning.csv").open() as table:
        return [(row["factor"], row["verdict"]) for row in csv.DictReader(table)]


def restored(testbed):
    """The link is then set up again, because some of the settings are its own."""
    for playbook in ("restore", "provision"):
        status, output = testbed.play(f"playbooks/{playbook}.yml", **UNTUNED)
        assert status == 0, output
    return settings_of(testbed)


@pytest.fixture
def before(testbed):
    return restored(testbed)


def test_two_planted_factors_among_eight_that_do_nothing(testbed, before, tmp_path):
    """On a slow and long link, small frames cost RDMA its headers, and a small window starves TCP."""
    series = {
        "rdma": {"tool": "perftest", "parameters": {"test": "ib_write_bw", "threads": 1, "iodepth": 32, "timed": True}},
        "tcp": {"tool": "iperf", "parameters": {"threads": 1}},
    }
    suite = {"name": "far", "smoke_timing": {"runtime": 2}, "sweeps": {"size": {"x": "bs", "values": ["4KiB"]}}}
    (tmp_path / "far.yml").write_text(yaml.safe_dump({**suite, "series": series}))
    asked = {"testbed_suites": tmp_path / "far.yml", "compare_margin": 3}
    factors = {**IDLE, WINDOW: ["4096 16384 16384", "4096 131072 131072"]}
    testbed.ssh("initiator", "tc qdisc replace dev test0 root netem delay 30ms rate 12mbit")
    try:
        status, output = testbed.play(
            "playbooks/tune.yml", **asked, tune_factors=factors, tune_without="ddio,numa,nic_interrupts"
        )
        print(output[-4000:])
        assert status == 0, output
        assert "in 24 settings" in output
        assert {one for one in verdicts_of(testbed) if one[1] in ("better", "worse")} == {
            ("mtu", "better"),
            (WINDOW, "better"),
        }
        assert "It was measured anew against the hosts as they were." in output
        assert "With it, " in output
        assert (settings_of(testbed), testbed.leftovers()) == (before, [])

        tuned = testbed.folder / "tuned.yml"
        status, output = testbed.play("site.yml", "-e", f"@{tuned}", **asked, testbed_run="tuned")
        assert status == 0, output
        assert f"{WINDOW}={factors[WINDOW][1]}" in (tmp_path / "tuned/results.csv").read_text()
    finally:
        testbed.ssh("initiator", "tc qdisc delete dev test0 root")
    assert settings_of(testbed) == before


def test_the_hosts_return_after_the_manuals_example_is_killed(testbed, before):
    ((playbook, options),) = playbook_calls(section("questions.md", "Which tunings matter"))
    process = testbed.launch(playbook, *options)
    lines = iter(process.stdout)
    assert any(line.startswith("cpu_governor is left out") for line in lines)
    assert any(line.startswith("Starting the run") for line in lines)
    assert any("busy_poll" in line and line.endswith("-> 50\n") for line in lines)
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()
    assert settings_of(testbed) != before

    assert (restored(testbed), testbed.leftovers()) == (before, [])
