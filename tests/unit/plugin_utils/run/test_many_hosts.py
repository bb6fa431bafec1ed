"""All pairs, and several initiators at once."""

from collections import Counter
from itertools import combinations

import pytest
from made_up import SETTINGS
from made_up_hosts import hosts as made_up
from made_up_outputs import output

from plugins.module_utils.base.problem import Problem
from plugins.plugin_utils.hosts import inventory
from plugins.plugin_utils.model.flows import Endpoint, Flow
from plugins.plugin_utils.plan import pairing
from plugins.plugin_utils.plan.planner import plan_for
from plugins.plugin_utils.plan.requirements import memory_of
from plugins.plugin_utils.plan.selection import read_choices
from plugins.plugin_utils.run.clocks import Clocks
from plugins.plugin_utils.run.verdict import Client, judge
from plugins.plugin_utils.tools.registry import tool_named
from plugins.plugin_utils.tools.serving import server_for

ENDED = {"status": 0, "stopped": False, "timed_out": False, "disturbances": [], "stderr": "", "stdout": ""}
SERVER = ENDED | {
    "counters": {"driver": {"tx_pause_ctrl_phy": 7, "rx_prio3_pause_duration": 999}},
    "counted": ["pauses"],
}


def flow_of(name, port=7204):
    left, right = made_up().values()
    return Flow(Endpoint(name, left), Endpoint("t", right), port)


def plan(suite, initiators=1, **choices):
    return plan_for(
        {**SETTINGS, "suites": [suite], "profile": "full", "initiators": initiators, "choices": read_choices(choices)}
    )


def lab(count):
    names = [f"h{number}" for number in range(count)]
    hostvars = {
        name: {"testbed_interface": "e", "testbed_address": f"192.0.2.{at + 1}/24"} for at, name in enumerate(names)
    }
    return {"initiators": names[1:], "targets": names[:1]}, hostvars, names


@pytest.mark.parametrize("count", [2, 3, 7, 8, 64])
def test_every_pair_is_checked_once_in_the_fewest_turns(count):
    pairs = pairing.pairs_for(plan("link"), "auto", *lab(count))
    assert sorted(sorted((one["initiator"], one["target"])) for one in pairs) == sorted(
        map(sorted, combinations(lab(count)[2], 2))
    )
    turns = inventory.turns(pairs, {})
    assert len(turns) == count - 1 + count % 2
    assert all(len({one[end] for one in turn for end in ("initiator", "target")}) == 2 * len(turn) for turn in turns)


@pytest.mark.parametrize("count", [3, 8, 9])
def test_the_quick_mode_checks_each_host_twice(count):
    pairs = pairing.pairs_for(plan("link"), "quick", *lab(count))
    assert set(Counter(one[end] for one in pairs for end in ("initiator", "target")).values()) == {2}
    assert len(inventory.turns(pairs, {})) == 2 + count % 2


@pytest.mark.parametrize("suite", ["link", "incast"])
def test_hosts_may_be_in_different_subnets_but_of_one_version_of_ip(suite):
    groups, hostvars, names = lab(3)
    hostvars["h2"]["testbed_address"] = "198.51.100.3/31"
    assert pairing.pairs_for(plan(suite, 2), "auto", groups, hostvars, names)
    hostvars["h2"]["testbed_address"] = "2001:db8::3/127"
    with pytest.raises(Problem, match=r"h2.*one has IPv4 and one IPv6"):
        pairing.pairs_for(plan(suite, 2), "auto", groups, hostvars, names)


def test_the_sweep_follows_the_inventory_and_the_namespace_the_sweep():
    six = plan("incast", 6, series="apm")
    assert [point["parameters"]["initiators"] for point in six["points"]] == [1, 2, 4, 6]
    assert (
        memory_of(six, "target", {}).pmem_bytes == 6 * memory_of(plan("incast", series="apm"), "target", {}).pmem_bytes
    )
    flows = [flow_of("a", port) for port in range(7204, 7216, 2)]
    assert server_for(tool_named("fio"), six["points"][-1]["parameters"], flows).ports == list(range(7204, 7216))
    with pytest.raises(Problem, match="has only 6"):
        plan("incast", 6, x="initiators=8")
    with pytest.raises(Problem, match="--forks=7"):
        pairing.require_forks([pairing.pairs_for(six, "auto", *lab(7))], 5)


def together(slowdowns=(1, 3), began=(100, 100), clocks=((0, 0.01), (0, 0.01)), **second):
    point = plan("incast", 2, series="apm")["points"][-1]
    ended = [
        ENDED | {"stdout": output(point, {}, one), "seconds": 76, "began": at}
        for one, at in zip(slowdowns, began, strict=True)
    ]
    ended[1] |= second
    clients = [
        Client(flow_of(name), one, {"offset": offset, "uncertainty": doubt})
        for name, one, (offset, doubt) in zip("ab", ended, clocks, strict=True)
    ]
    result = judge(tool_named("fio"), point["parameters"], clients, SERVER)
    return {(row["metric"], row.get("part", "")): row["value"] for row in result["metrics"]}


def test_the_sum_the_shares_and_percentiles_from_the_merged_histograms():
    values = together()
    assert values["bw_avg", ""] == values["bw_avg", "a"] + values["bw_avg", "b"]
    assert [values["share", "a"], values["fairness", ""]] == pytest.approx([75, 0.8])
    assert values["lat_avg", ""] == pytest.approx(1.5 * values["lat_avg", "a"], rel=1e-3)
    # The slowest 1% all belong to b, which has a quarter of the operations. So it is b's 96th percentile.
    assert values["lat_avg", "b"] < values["lat_pctl_99", ""] < together((3, 3))["lat_pctl_99", ""]
    assert values["pauses", ""] == 7
    assert ("congestion", "") not in values


def test_overlap_is_judged_by_the_measured_offsets_and_their_uncertainty():
    assert together(began=(100, 5100), clocks=((0, 0.01), (5000, 0.01)))["overlap", ""] > 99
    for other in ({"began": (100, 104)}, {"clocks": ((0, 0.01), (4, 0.01))}, {"clocks": ((0, 2), (0, 2))}):
        with pytest.raises(Problem, match="overlap by only 93"):
            together(**other)


@pytest.mark.parametrize(
    "fault", [{"status": 1}, {"stdout": "cut"}, {"disturbances": ["the MTU went from 4200 to 1500"]}]
)
def test_one_initiators_fault_fails_the_point_and_names_it(fault):
    with pytest.raises(Problem, match=r"^On b"):
        together(**fault)


def test_a_clocks_offset_is_bracketed_by_the_calls_that_read_it(monkeypatch):
    ticks = iter([0, 0, 1, 1, 2, 2, 3])
    monkeypatch.setattr("time.monotonic", lambda: next(ticks))
    clock = Clocks().of("a", iter([500.9, 501.1, 502.5]).__next__, 0)
    assert (clock["offset"], clock["uncertainty"]) == pytest.approx((500, 0.1), abs=1e-3)


@pytest.mark.parametrize(("slept", "calls"), [(0, 1), (7, 2)])
def test_a_clients_call_keeps_the_offset_known_unless_the_control_node_has_slept(monkeypatch, slept, calls):
    clocks, now, ahead, reads = Clocks(), 0, 500, []
    monkeypatch.setattr("time.monotonic", lambda: now)
    for point in range(20):
        clock = clocks.of("a", lambda theirs=now + ahead: reads.append(theirs) or theirs, 100)
        assert abs(clock["offset"] - ahead) <= clock["uncertainty"] < 0.05
        asked, now, ahead = now, now + 100.02, ahead + 0.009 + slept * (point == 3)
        clocks.note("a", asked, now - 0.01 + ahead, 100.009 + slept * (point == 3))
    assert len(reads) == calls


def test_no_initiator_is_made_a_target_whose_pmem_is_overwritten():
    with pytest.raises(Problem, match="hosts change ends"):
        pairing.pairs_for(plan("write"), "all", *lab(3))
