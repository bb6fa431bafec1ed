"""Each finding, with data that calls for it and data that just does not."""

import re

import jinja2
import pytest
from made_up import EARLIER_ADAPTIVE, make_run
from made_up_hosts import change, hosts

from plugins.plugin_utils.analysis.bounds import Bounds
from plugins.plugin_utils.analysis.figures import figures_of
from plugins.plugin_utils.analysis.findings.checks import CHECKS, LIMITS, findings_of
from plugins.plugin_utils.analysis.findings.context import CheckContext
from plugins.plugin_utils.analysis.measurements import by_pair
from plugins.plugin_utils.inputs.data_files import FILES

# The made-up runs have no time lines.
UNSAMPLED = dict.fromkeys("DHMF", "testbed_timeline was off")


@pytest.fixture
def findings(suite, run_of):
    suite["series"]["bare"] = {"tool": "perftest", "parameters": {"test": "ib_read_lat"}}
    lines = [{"label": "bare", "series": "bare", "baseline": True}, {"label": "reads", "series": "reads"}]
    suite["figures"] = [
        {"title": "t", "sweep": "size", "metric": one, "lines": lines} for one in ("lat_avg", "lat_pctl_99.9")
    ]

    def find(twisted=None, everywhere=False, **other):
        def twist(use, repeat):
            return twisted if use["series"] == "reads" and (everywhere or (use["x"], repeat) == (4096, 1)) else None

        (data,) = by_pair(run_of(suite, twist=twist, **other))
        found = findings_of(CheckContext(data, figures_of(data), {}, Bounds(data)))
        return {
            one.letter: [case.text for case in one.cases] or one.unchecked
            for one in found
            if one.cases or one.unchecked
        }

    return find


@pytest.mark.parametrize("letter", CHECKS)
def test_each_finding_says_what_to_check(letter):
    advice = jinja2.Template((FILES / "pages/advice.html.j2").read_text()).module.advice(letter, LIMITS)
    assert re.search("check|look for", advice, re.IGNORECASE)


def test_sound_data_has_no_finding(findings):
    counters = {"rdma": {"sent_pkts": 9}, "throttling": {}}
    assert findings(repeats=3, noise=0.01, twisted={"counters": counters}) == UNSAMPLED


def test_what_cannot_be_checked_does_not_pass(findings):
    found = hosts()
    for host in found.values():
        change(host, link={"speed_mbps": None})
    assert findings(found=found) == {
        **UNSAMPLED,
        "L": "the link reports no speed",
        "N": "no point was repeated",
    }


def test_bandwidth_above_the_slower_ends_rate(findings):
    found = hosts()
    change(found["left"], link={"speed_mbps": 25000})
    assert findings(found=found)["L"] == ["reads, size, 16 KiB: 35.48 Gb/s of reads on a link of 25 Gb/s"]


def test_a_mix_may_exceed_the_rate_in_sum(suite, findings):
    suite["series"]["reads"]["parameters"] |= {"rw": "rw", "memory": "dram", "rwmixread": 50}
    found = hosts()
    change(found["left"], link={"speed_mbps": 25000})
    assert "L" not in findings(found=found)


def test_a_percentile_with_too_few_samples(findings):
    assert findings(profile="smoke")["S"] == [
        "Figure 2, bare: as few as 200 operations at 2 points, where the 99.9th percentile latency needs 10,000"
    ]


@pytest.mark.parametrize(
    ("letter", "group", "name"),
    [("R", "rdma", "packet_seq_err"), ("T", "throttling", "core_throttle_count"), ("P", "driver", "rx_prio3_pause")],
)
def test_counters_that_moved(findings, letter, group, name):
    assert findings({"counters": {group: {name: 1200}}})[letter] == [f"reads, size, 4 KiB: {name} +1,200 on left"]


def test_what_went_on_around_a_point(findings):
    messages = ["eth1 speed is unknown, defaulting to 1000", "mce: error", "mce: another"]
    around = {"other_queue_pairs": {"nvmf_tgt (pid 7)": 3}, "kernel_messages": messages}
    found = findings({"around": around})
    assert found["O"] == ["reads, size, 4 KiB: 3 of nvmf_tgt (pid 7) on left"]
    assert found["K"] == ["reads, size, 4 KiB: “mce: error” and 1 more on left"]


@pytest.mark.parametrize(
    ("suite", "series", "expected"),
    [
        ("pagecache", "one-job", {"O": "2 of [rdma_cm] on right"}),
        ("storage", "fabric*", {"K": "“sh (9): drop_caches: 3” on left"}),
    ],
)
def test_a_points_own_traces_are_no_finding_and_the_others_name_its_host(tmp_path, suite, series, expected):
    around = {"other_queue_pairs": {"[rdma_cm]": 2}, "kernel_messages": ["sh (9): drop_caches: 3"]}
    (data,) = by_pair(make_run(tmp_path / "run", [suite], "smoke", series=series, twist=lambda *_: {"around": around}))
    found = {
        one.letter: one.cases
        for one in findings_of(CheckContext(data, [], {}, Bounds(data)))
        if one.letter in "OK" and one.cases
    }
    assert found.keys() == expected.keys()
    assert all(case.text.endswith(expected[letter]) for letter, cases in found.items() for case in cases)


def test_a_point_of_an_earlier_adaptive_run_that_did_not_settle(findings, monkeypatch):
    monkeypatch.setattr("plugins.plugin_utils.tools.fio.librpma.timing", lambda _: EARLIER_ADAPTIVE)
    assert findings({"steady": False})["U"] == ["reads, size, 4 KiB"]


@pytest.mark.parametrize(("rate", "shown"), [(0.4, "0.400"), (1.2, "1.20")])
def test_throughput_that_disagrees_with_latency_and_depth(findings, rate, shown):
    assert findings({"rate": rate})["Q"] == [f"reads, size, 4 KiB: {shown} operations in flight, not 1"]


def test_a_noisy_repeat_is_named(findings):
    (text,) = findings({"slowdown": 1.3}, repeats=3)["N"]
    assert text == "reads, size, 4 KiB: mean latency varies by 16%; repeat 1 has 3.44 µs against a median of 2.65"


def test_a_series_far_from_its_baseline(findings):
    assert findings({"slowdown": 2}, everywhere=True)["B"][0] == "Figure 1, reads: 2.22 times bare, which is worse"


def test_a_mixed_baseline_is_not_far_from_its_own_parts(suite, findings):
    suite["series"]["reads"]["parameters"] |= {"rw": "rw", "rwmixread": 70}
    lines = [{"label": "mix", "series": "reads", "baseline": True}]
    suite["figures"] = [{"title": "t", "sweep": "size", "metric": "bw_avg", "lines": lines}]
    assert findings()["B"] == "no figure has a measured baseline"


def test_a_benchmark_away_from_its_nic_or_pmem(findings):
    found = hosts()
    change(found["left"], numa={"nic_node": 1})
    change(found["right"], pmem={"node": -1})
    assert findings(found=found)["X"] == [
        "The initiator's benchmark ran on node 0, and its NIC is on node 1",
        "The target's firmware does not say which NUMA node its PMem is next to",
    ]
