import json
import re
import shlex

import pytest
from reading import Page

from plugins.module_utils.base.process import wait_until
from plugins.plugin_utils.model.metrics import SAMPLED

MEASURE = "tests/measure.yml"
ADD_USER = """
id tester || useradd --create-home tester
install -D --owner=tester /root/.ssh/authorized_keys /home/tester/.ssh/authorized_keys
echo 'tester ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/tester
"""
# The client ends the SSH session that started it, measures in full, and then ends as one that lost its link does.
TWO_FAULTS = """
[ -e /run/faulting ] && { "$@"; exit 1; }
touch /run/faulting
until [ -s job.json ]; do sleep 1; done
pid=$$
until [ "$(cat /proc/$pid/comm)" = sshd ]; do pid=$(ps -o ppid= -p $pid | tr -d ' '); done
kill $pid
"$@"
exit 1
"""
# Meanwhile the kernel says something, and someone else takes a queue pair.
COMPANY = """
echo a word >/dev/kmsg
setsid timeout 3600 ibv_rc_pingpong -g 1 >/dev/null 2>&1 &
echo $! >/run/company
exec "$@"
"""


def progress(output):
    return re.findall(r"^\[ *(\d+) of \d+, .* left\]", output, re.MULTILINE)


def behind_a_jump_host(testbed):
    """The initiator's sshd is the jump host, from which it is reached again on its own loopback."""
    config = testbed.folder.with_name("ssh_config")
    inner = "Host initiator.*\n HostName 127.0.0.1\n Port 22\n ProxyJump initiator\n"
    config.write_text(inner + (testbed.directory / "ssh_config").read_text())
    return {"ansible_ssh_common_args": f"-F {shlex.quote(str(config))}"}


def test_a_short_real_run_by_a_user_with_sudo_through_a_jump_host(testbed):
    for guest in ("initiator", "target"):
        testbed.ssh(guest, "sh -e", stdin=ADD_USER)
    access = {"ansible_user": "tester", **behind_a_jump_host(testbed)}
    status, output = testbed.play("site.yml", testbed_suites="tests/suites/each_kind.yml", **access)
    assert status == 0, output
    assert "for tester from 127.0.0.1" in testbed.ssh("initiator", "journalctl --unit=ssh").stdout
    assert "Preflight: what initiator wrote over APM and GPSPM is in target's" in output
    assert sorted(set(progress(output))) == list("123456")
    assert len(output.splitlines()) < 70
    assert f"Results: {testbed.folder}" in output
    assert "make down" in output

    rows = [row for row in testbed.rows() if row["metric"] not in SAMPLED and row["combined"] != "true"]
    assert {(row["series"], row["direction"], row["medium"], row["ddio"], row["flush"]) for row in rows} == {
        ("ib_read_lat", "read", "DRAM", "on", "none"),
        ("ib_read_bw", "read", "DRAM", "on", "none"),
        ("dram", "read", "DRAM", "on", "none"),
        ("gpspm-rt", "write", "emulated", "on", "GPSPM-RT"),
        ("gpspm", "write", "emulated", "on", "GPSPM"),
        ("mix", "read", "emulated", "off", "APM"),
        ("mix", "write", "emulated", "off", "APM"),
    }
    assert {(row["emulated"], row["ddio_source"]) for row in rows} == {("true", "emulated")}
    assert all(float(row["value"]) > 0 for row in rows)
    for row in rows:
        slot = testbed.slot(row["point"])
        if (row["tool"], row["metric"]) == ("fio", "lat_avg"):
            report = json.loads("{" + (slot / "client.stdout").read_text().partition("{")[2])
            assert float(row["value"]) == pytest.approx(report["jobs"][0][row["direction"]]["lat_ns"]["mean"] / 1000)
        result = json.loads((slot / "result.json").read_text())
        for side in ("client", "server"):
            assert result[side]["placement"] == {"cpus": "1", "memlock": "unlimited", "memory_policy": "bind:1"}
            assert (slot / f"{side}.stdout").stat().st_size
            assert result[side]["counters"]["rdma"]["sent_pkts"] > 0
            assert result[side]["surroundings"]["other_queue_pairs"] == {}

    assert f"Report: {testbed.folder}/report.html" in output
    page = Page((testbed.folder / "report.html").read_text())
    assert page.notices()[0].startswith("Emulated")
    rates = [float(row["value"]) for row in rows if (row["series"], row["metric"]) == ("mix", "bw_avg")]
    assert float(page.cell("Figure 2", "mix total", "4 KiB").split()[0]) == pytest.approx(sum(rates), rel=0.01)
    totals = [float(row["value"]) for row in testbed.rows() if (row["combined"], row["metric"]) == ("true", "bw_avg")]
    assert totals == [pytest.approx(sum(rates))]
    assert testbed.leftovers() == []


def test_a_failed_point_costs_only_itself_and_is_made_up_for(testbed, stand_in_fio):
    testbed.ssh("initiator", "cat >/run/fault", stdin=TWO_FAULTS)
    status, output = testbed.play(MEASURE, **{**stand_in_fio, "testbed_attempts": 2}, benchmark_grace_seconds=900)
    assert status != 0
    assert "initiator does not answer" in output, output
    assert "will be retried: On initiator: the client exited with 1" in output, output
    assert "can only busy-wait" in output
    assert testbed.manifest()["counts"] == {"measured": 1, "failed": 1, "not run": 1, "left": 0}
    notices = Page((testbed.folder / "report.html").read_text()).notices()
    assert {"Failed", "Skipped"} <= {notice.split()[0] for notice in notices}
    kept = testbed.rows()
    assert {row["bs"] for row in kept} == {"4096"}
    assert testbed.leftovers() == []

    testbed.ssh("initiator", "rm /run/fault")
    status, output = testbed.play(MEASURE, **stand_in_fio)
    assert status == 0, output
    assert progress(output) == ["1"]
    assert [row for row in testbed.rows() if row["bs"] == "4096"] == kept
    assert testbed.manifest()["counts"] == {"measured": 2, "failed": 0, "not run": 1, "left": 0}


def test_a_server_that_puts_the_data_elsewhere_fails_the_preflight(testbed, stand_in_fio):
    into_dram = """#!/bin/sh
    [ -e server.fio ] && sed -i 's/^filename=.*/filename=malloc/' server.fio
    exec /opt/rpma-testbed/fio/current/bin/fio "$@"
    """
    testbed.ssh("target", "cat >/root/fio", stdin=into_dram)
    status, output = testbed.play(MEASURE, **stand_in_fio)
    assert status != 0
    assert "What was written over APM is not in /dev/dax" in output, output
    assert progress(output) == []
    assert testbed.leftovers() == []


@pytest.mark.full
def test_after_kill_9_the_stock_strategy_clears_up_and_finishes(testbed, stand_in_fio):
    stand_in_fio["testbed_suites"] = "tests/suites/one_point.yml"
    testbed.ssh("initiator", "cat >/run/fault", stdin="touch /run/faulting; exec sleep 600")
    with testbed.launch(MEASURE, **stand_in_fio, benchmark_grace_seconds=900) as ansible:
        try:
            wait_until(lambda: ansible.poll() is not None or any(testbed.folder.glob("points/*/*/1/client.fio")), 900)
            assert wait_until(lambda: not testbed.ssh("initiator", "ls /run/faulting", check=False).returncode, 120)
        finally:
            ansible.kill()
    assert {"fio", "./lease.json", '"DdioRegister",'} <= set(testbed.leftovers())

    testbed.ssh("initiator", "cat >/run/fault", stdin=COMPANY)
    status, output = testbed.play(MEASURE, **stand_in_fio, env={"ANSIBLE_STRATEGY": "linear"})
    assert status == 0, output
    testbed.ssh("initiator", "kill $(cat /run/company)")
    assert {row["bs"] for row in testbed.rows()} == {"512"}
    assert testbed.leftovers() == []
    result = json.loads((testbed.slot(testbed.rows()[0]["point"]) / "result.json").read_text())
    around = result["client"]["surroundings"]
    assert "a word" in around["kernel_messages"]
    assert [owner.split()[0] for owner in around["other_queue_pairs"]] == ["ibv_rc_pingpong"]
    assert any("DDIO" in name for name in result["server"]["surroundings"]["states"]["after"])


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({"roce_interface": "{{ 'eth9' if 'targets' in group_names else 'test0' }}"}, "no network interface 'eth9'"),
        ({"pmem_namespaces": [{"name": "rpma-devdax", "mode": "devdax", "size": "2M"}]}, "rpma-devdax is too small"),
        ({"fio_binary": "{{ '/bin/true' if 'targets' in group_names else '' }}"}, "cannot load the engine"),
    ],
)
def test_bad_input_on_one_host_changes_neither(testbed, variables, cause):
    status, output = testbed.play("site.yml", roce_mtu=9000, **variables)
    assert status != 0
    assert re.search(rf"^target: FAILED.*\n.*{cause}.*\nRemedy: ", output, re.MULTILINE), output
    assert output.count("FAILED") == 1
    for guest in ("initiator", "target"):
        assert testbed.ssh(guest, "cat /sys/class/net/test0/mtu").stdout == "4200\n"
    assert not testbed.folder.exists()
