"""Expectations, the link check's verdicts, and the page of many links."""

import subprocess
import sys
from xml.etree import ElementTree

import pytest
from made_up_fabric import make_fabric
from made_up_hosts import change
from playbook import PROJECT
from reading import Page
from scripted import measure

from plugins.module_utils.base.problem import Problem
from plugins.plugin_utils.analysis.expectations import verdicts_of
from plugins.plugin_utils.analysis.measurements import by_pair
from plugins.plugin_utils.render.report import write_report


def verdicts(folder):
    return verdicts_of(by_pair(folder)[0])


def test_floors_ceilings_and_shares_show_in_the_report_and_in_junit(suite, run_of):
    suite["expect"] = [
        {"metric": "lat_avg", "at": ["4k"], "at_most": 3},
        {"metric": "bw_avg", "at": ["16KiB"], "at_least": "90%"},
        {"metric": "loss", "at": ["8k"], "at_most": 0},
    ]
    folder = run_of(suite)
    assert [(one.metric, one.status) for one in verdicts(folder)] == [
        ("lat_avg", "met"),
        ("loss", "missed"),
        ("bw_avg", "missed"),
    ]
    written = write_report(folder)
    assert written.answers[0] == "FAIL: 1 expectation met, 2 missed and 0 not judged."
    # 100 Gb/s carry 4096 bytes in every 4178.
    assert "at least 88.23 Gb/s (90% of what 100 Gb/s at MTU 4200 can carry)" in Page(written.path.read_text()).text
    assert ElementTree.parse(folder.path / "junit.xml").find("testsuite").get("failures") == "2"


def test_a_point_that_failed_has_missed_its_expectation(suite, run_of):
    suite["expect"] = [{"metric": "lat_avg", "at_most": 1000}]
    folder = run_of(suite, twist=lambda use, _: {"failure": "It broke."} if use["x"] == 8192 else None)
    assert [one.status for one in verdicts(folder)] == ["met", "missed", "met"]


@pytest.mark.parametrize(("test", "metric"), [("ib_read_lat", "lat_avg"), ("ib_write_lat", "half_lat_avg")])
def test_a_whole_or_half_round_trip_of_0_meets_no_ceiling(suite, run_of, test, metric):
    suite["series"] = {"bare": {"tool": "perftest", "parameters": {"test": test}}}
    suite["expect"] = [{"metric": "lat_avg", "at_most": 1000}]
    folder = run_of(suite)
    for point, usec in zip(folder.plan["points"], (2.5, 0, 2.5), strict=True):
        place = folder.point_folder("left--right", point["id"])
        row = {"metric": metric, "value": usec, "unit": "usec", "direction": test.split("_")[1]}
        place.finish(place.result() | {"metrics": [row]})
    found = verdicts(folder)
    assert [one.status for one in found] == ["met", "missed", "met"]
    assert found[1].cause == "That cannot be true: the tool reports a latency of 0."


@pytest.mark.parametrize(
    ("expectation", "message"),
    [
        ({}, "no limit"),
        ({"at_most": "fast"}, "is no limit"),
        ({"at_most": "5%"}, "no bandwidth"),
        ({"at_most": 1, "metric": "latency"}, "no metric"),
        ({"at_most": 1, "series": "raeds"}, "Did you mean reads"),
        ({"at_most": 1, "at": ["5k"]}, "no bs"),
    ],
)
def test_an_expectation_that_could_never_fail_is_refused(suite, plan_of, expectation, message):
    with pytest.raises(Problem, match=message):
        plan_of(suite | {"expect": [{"metric": "lat_avg", **expectation}]})


def test_a_healthy_link_passes_every_check(tmp_path):
    assert write_report(make_fabric(tmp_path / "run")).answers == [
        "PASS: 11 expectations met, 0 missed and 0 not judged."
    ]


def test_the_analysis_and_the_verdict_need_nothing_that_draws(tmp_path):
    program = f"""
import sys
sys.modules["matplotlib"] = None
from plugins.plugin_utils.analysis.report import report_of
from plugins.plugin_utils.render.junit import as_junit
from plugins.plugin_utils.results.folder import RunFolder
from plugins.plugin_utils.results.measurements import measurements_of
folder = RunFolder({str(make_fabric(tmp_path / "run").path)!r})
print(as_junit(report_of(folder, measurements_of(folder)).verdicts))
"""
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=PROJECT, text=True)
    assert 'tests="11" failures="0"' in printed


def test_a_link_is_held_to_its_card(tmp_path):
    def narrow(host):
        card = {"pci": "0000:18:00.0", "width": 8, "max_width": 8, "speed": 8.0, "max_speed": 8.0}
        port = {"interface": "ens1", "speed_mbps": 100000, "most_mbps": 100000, "pcie": [card]}
        change(host, link={"physical_ports": [port | {"wanted_mbps": None, "wanted_width": None}]})

    found = verdicts(make_fabric(tmp_path / "run", gbps=lambda *_: 50, change=narrow))
    assert {one.status for one in found} == {"met"}
    assert "x8 at 8 GT/s" in next(one.text for one in found if one.metric == "bw_avg")


def test_a_link_without_a_speed_is_incomplete_and_says_why(tmp_path):
    folder = make_fabric(
        tmp_path / "run", gbps=lambda *_: 1, change=lambda host: change(host, link={"speed_mbps": None})
    )
    tally, reason = write_report(folder).answers
    assert tally == "INCOMPLETE: 7 expectations met, 0 missed and 4 not judged."
    assert "states no speed" in reason


@pytest.mark.parametrize(
    ("counters", "cause"),
    [
        ({"driver": {"rx_crc_errors_phy": 3}}, "damaged cable or transceiver, as h1"),
        ({"rdma": {"packet_seq_err": 3}}, "frames are dropped"),
        ({"driver": {"tx_pause_ctrl_phy": 3}}, "back pressure"),
        ({}, "a rate limit on what h0 sends"),
    ],
)
def test_a_miss_names_its_likely_cause(tmp_path, counters, cause):
    folder = make_fabric(tmp_path / "run", gbps=lambda sender, _: 40 if sender == "h0" else 96, counters=counters)
    assert cause in next(one.cause for one in verdicts(folder) if (one.metric, one.status) == ("bw_avg", "missed"))


@pytest.mark.parametrize(
    ("is_slow", "sentence"),
    [
        (lambda *_: False, "No host or link stands out in its results."),
        (lambda *_: True, "No host stands out, because every link is slow or down."),
        (lambda *ends: "h3" in ends, "h3 stands out: all 4 links from and to it are slow or down."),
        (lambda _, receiver: receiver == "h0", "h0 stands out: all 4 links to it are slow or down."),
        (lambda *ends: set(ends) == {"h1", "h4"}, "The link between h1 and h4 stands out: it is slow or down."),
    ],
)
def test_the_host_or_the_link_that_stands_out_is_named(tmp_path, is_slow, sentence):
    written = write_report(make_fabric(tmp_path / "run", 5, lambda *ends: 30 if is_slow(*ends) else 96))
    assert [one for one in written.answers if "stands out" in one] == [sentence]
    squares = Page(written.path.read_text()).body.find(".//table").findall(".//td[@title]")
    assert len(squares) == 20
    assert all((one.get("class") == "bad") == (one.text == "30.00") for one in squares)


def test_a_run_that_has_not_measured_everything_neither_passes_nor_fails(suite, start):
    suite["sweeps"] = {"cache": {"x": "ddio", "values": [True, False], "parameters": {"bs": 4096}}}
    suite["expect"] = [{"metric": "lat_avg", "at": [False], "at_most": 1000}]
    folder = start()
    measure(folder)
    assert write_report(folder).answers[0] == "INCOMPLETE: 0 expectations met, 0 missed and 1 not judged."
