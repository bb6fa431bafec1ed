"""The worked examples of docs/questions.md, as they stand there, and what the guests' netem and tbf do to a point."""

import json
import re
from itertools import product

import pytest
import yaml
from manual import playbook_calls, section
from reading import Page

full = pytest.mark.full


def ask(testbed, question, number=0, **variables):
    playbook, options = list(playbook_calls(section("questions.md", question)))[number]
    status, output = testbed.play(playbook, *options, **variables)
    assert status == 0, output
    assert testbed.leftovers() == []
    return output


def rows_of(testbed, metric):
    return [row for row in testbed.rows() if row["metric"] == metric]


def test_my_own_job_file(testbed):
    assert "The mean latency of mine is" in ask(testbed, "What does my own job file do")
    assert [(row["bs"], row["direction"]) for row in rows_of(testbed, "lat_pctl_50")] == [
        ("4096", "write"),
        ("65536", "write"),
    ]
    assert len(rows_of(testbed, "cpu_target")) == 2


def test_the_mtu_is_switched_read_back_and_put_back(testbed):
    assert "95% interval" in ask(testbed, "Does the MTU", testbed_repeats=2)
    rows = sorted(rows_of(testbed, "bw_avg"), key=lambda row: row["started"])
    assert [row["mtu"] for row in rows] == ["1500", "4200", "4200", "1500"]
    for row in rows[:2]:
        used = {"1500": 1024, "4200": 4096}[row["mtu"]]
        assert f": {used}[B]" in (testbed.slot(row["point"]) / "client.stdout").read_text()
    for guest in ("initiator", "target"):
        assert testbed.ssh(guest, "cat /sys/class/net/test0/mtu").stdout.strip() == "4200"


def test_the_round_trip_is_measured_beside_the_plan(testbed):
    assert "At 4 KiB, writes with one thread of depth 2 " in ask(testbed, "Why is my bandwidth")
    (result,) = testbed.folder.glob("ceilings/points/*/*/1/result.json")
    assert json.loads(result.read_text())["status"] == "measured"
    assert len(rows_of(testbed, "bw_avg")) == 1


@full
def test_a_remote_point_runs_on_the_other_node(testbed):
    assert "95% interval" in ask(testbed, "Does the MTU", 1)
    rows = rows_of(testbed, "half_lat_avg")
    assert len(rows) == 8
    for row in rows:
        result = json.loads((testbed.slot(row["point"]) / "result.json").read_text())
        node = {"local": 1, "remote": 0}[row["numa"]]
        assert {result[side]["placement"]["memory_policy"] for side in ("client", "server")} == {f"bind:{node}"}


@full
def test_where_latency_takes_off(testbed):
    assert "of the peak" in ask(testbed, "Where does latency")
    achieved = {row["point"]: float(row["value"]) for row in rows_of(testbed, "iops")}
    shares = [achieved[row["point"]] / float(row["value"]) for row in rows_of(testbed, "iops_offered")]
    assert len(shares) == 9
    assert max(shares) == pytest.approx(1, abs=0.05)
    # A guest that is kept waiting misses even a light load, and the report must then say so.
    missed = sum(share < 0.95 for share in shares)
    marked = re.search(
        r"did not reach their offered rate \((\d+)\)", Page((testbed.folder / "report.html").read_text()).text
    )
    assert (int(marked[1]) if marked else 0) == missed


@full
def test_what_gpspm_costs_the_target(testbed):
    assert "the target's CPU time of GPSPM" in ask(testbed, "What does GPSPM cost")
    assert all(0 < float(row["value"]) <= 2.1 for row in rows_of(testbed, "cpu_target"))


@full
def test_a_busy_target(testbed):
    assert "75% CPU load" in ask(testbed, "What if the target is busy")
    rows = rows_of(testbed, "cpu_target")
    assert len(rows) == 12
    assert min(float(row["value"]) for row in rows if row["target_cpu_load"] == "75") > 0.6


@full
def test_every_verb_in_each_direction(testbed):
    status, output = testbed.play("site.yml", testbed_suites="verbs")
    assert status == 0, output
    assert {row["rw"] for row in rows_of(testbed, "lat_avg")} == {"read", "atomic"}
    assert {row["rw"] for row in rows_of(testbed, "half_lat_avg")} == {"write", "send"}
    both = [(row["rw"], row["direction"]) for row in rows_of(testbed, "bw_avg") if row["series"].endswith("both")]
    assert sorted(both) == [(verb, way) for verb in ("read", "send", "write") for way in ("backward", "forward")]


@full
def test_a_known_rate_is_confirmed_on_the_wire_and_a_stall_is_found(testbed, tmp_path):
    suite = {"name": "shaped", "timing": {"runtime": 12}, "sweeps": {"streams": {"x": "threads", "values": [1]}}}
    (tmp_path / "shaped.yml").write_text(
        yaml.safe_dump({**suite, "series": {"tcp": {"tool": "iperf", "parameters": {"bs": "8KiB"}}}})
    )
    # It waits for the point's traffic, and then lets nothing through for 4 s.
    stall = (
        "tc qdisc replace dev test0 root tbf rate 20mbit burst 32k latency 50ms;"
        "(until pgrep -x iperf; do sleep 0.3; done; sleep 3; tc qdisc replace dev test0 root netem loss 100%;"
        "sleep 4; tc qdisc replace dev test0 root tbf rate 20mbit burst 32k latency 50ms) >/dev/null 2>&1 &"
    )
    testbed.ssh("initiator", stall)
    try:
        status, output = testbed.play("site.yml", testbed_suites=tmp_path / "shaped.yml", testbed_profile="full")
    finally:
        testbed.ssh("initiator", "tc qdisc delete dev test0 root")
    assert status == 0, output
    # A load this uneven may leave the rate on the wire too much in doubt for bw_wire, but its bounds are stored.
    (tool,) = rows_of(testbed, "bw_avg")
    least, most = json.loads((testbed.slot(tool["point"]) / "result.json").read_text())["timeline"]["wire"]["write"]
    assert 0.003 < least <= most < 0.02
    assert 0.85 * least < float(tool["value"]) < 1.15 * most
    page = Page((testbed.folder / "report.html").read_text())
    assert "next to nothing moved for" in page.text
    assert page.body.find(".//span[@class='spark']") is not None


@full
def test_the_default_profile_takes_turns_with_real_rdma_tools_within_its_budget(testbed, tmp_path):
    series = {
        "apm": {"tool": "fio", "parameters": {"method": "apm", "memory": "dram", "rw": "randwrite"}},
        "verbs": {"tool": "perftest", "parameters": {"test": "ib_write_bw", "timed": True}},
    }
    suite = {"name": "both", "sweeps": {"size": {"x": "bs", "values": ["4KiB"]}}, "series": series}
    (tmp_path / "both.yml").write_text(yaml.safe_dump(suite))
    chosen = {"testbed_profile": "adaptive", "testbed_budget": "6m", "testbed_vary": "mtu=1500,4200"}
    status, output = testbed.play("site.yml", testbed_suites=tmp_path / "both.yml", **chosen)
    assert status == 0, output
    rows = sorted(rows_of(testbed, "bw_avg"), key=lambda row: row["started"])
    assert [row["mtu"] for row in rows[:8:2]] == ["1500", "4200", "4200", "1500"]
    assert {(row["tool"], row["pace"]) for row in rows} >= set(product(("fio", "perftest"), "01"))
    assert "95% interval" in output
    assert testbed.leftovers() == []
