"""The parsers against real output.

tests/record-outputs made tests/recorded on Debian 13's guests, with fio 3.39, perftest 25.01 and iperf 2.2.1. The
expected figures follow from the options that it gives, or were read off the files.
"""

from pathlib import Path

import pytest
from made_up_flows import flow_of
from playbook import PROJECT

from plugins.filter.filters import FilterModule
from plugins.module_utils.base.problem import Problem
from plugins.module_utils.network import mellanox
from plugins.plugin_utils.model.profiles import PROFILES
from plugins.plugin_utils.tools.fio import fio_output
from plugins.plugin_utils.tools.iperf import iperf_output
from plugins.plugin_utils.tools.perftest import perftest_output
from plugins.plugin_utils.tools.registry import tool_named

TESTS = PROJECT / "tests"
PARSERS = {"fio": fio_output.parse, "iperf": iperf_output.parse, "perftest": perftest_output.parse}


def parsed(name):
    return PARSERS[Path(name).name.partition("-")[0]]((TESTS / name).read_text())


def values(rows, metric):
    return [row["value"] for row in rows if row["metric"] == metric]


@pytest.mark.parametrize(
    ("name", "samples", "latencies"),
    [
        ("plain", {"read": 132, "write": 124}, {"lat_avg", "clat_pctl_99"}),
        ("with-normal", {"read": 132, "write": 124}, {"lat_avg", "clat_pctl_99"}),
        ("lat-percentiles", {"read": 132, "write": 124}, {"lat_avg", "lat_pctl_99"}),
        ("gtod-reduce", {"read": 132, "write": 124}, set()),
        ("unified", {"mixed": 256}, {"lat_avg", "clat_pctl_99"}),
        ("unified-both", {"read": 132, "write": 124, "mixed": 256}, {"lat_avg", "clat_pctl_99"}),
    ],
)
def test_fios_options_change_what_is_known_and_not_the_units(name, samples, latencies):
    rows = parsed(f"recorded/fio-{name}.txt")
    assert {row["direction"]: row["value"] for row in rows if row["metric"] == "samples"} == samples
    assert {row["metric"] for row in rows} & {"lat_avg", "lat_pctl_99", "clat_pctl_99"} == latencies
    assert values(rows, "bw_avg") == pytest.approx([iops * 4096 * 8e-9 for iops in values(rows, "iops")], rel=1e-4)


def test_fios_kb_base_does_not_change_a_gigabit():
    rows = parsed("recorded/fio-kb-base.txt")
    assert values(rows, "bw_avg") == pytest.approx([iops * 4000 * 8e-9 for iops in values(rows, "iops")], rel=1e-4)


@pytest.mark.parametrize("name", ["two-jobs", "clients"])
def test_each_of_fios_jobs_counts_once(name):
    rows = parsed(f"recorded/fio-{name}.txt")
    assert {row["job_index"] for row in rows} == {0, 1}
    assert sum(values(rows, "samples")) == 512


def test_fios_clients_are_told_apart():
    assert values(parsed("cases/fio-client-server.txt"), "iops") == [10000, 20000]


@pytest.mark.parametrize(
    ("name", "metric", "value"),
    [
        ("recorded/perftest-latency.txt", "lat_typical", 1611.40),
        ("recorded/perftest-latency-by-duration.txt", "lat_avg", 5298),
        ("recorded/perftest-latency-histogram.txt", "lat_avg", 6281.42),
        ("recorded/perftest-latency-unsorted.txt", "lat_avg", 4735.39),
        ("recorded/perftest-bandwidth.txt", "bw_avg", 1.35 * 2**20 * 8e-9),
        ("recorded/perftest-bidirectional.txt", "iops", 803),
        ("recorded/perftest-cpu-util.txt", "bw_avg", 0.005304),
        ("cases/perftest-cpu-util.txt", "bw_avg", 90),
        ("cases/perftest-old-latency.txt", "lat_typical", 2.5),
        ("recorded/iperf-tcp.txt", "bw_avg", (2359339 + 2337929) / 1e9),
        ("recorded/iperf-tcp.server.txt", "bw_avg", (2345181 + 2484889) / 1e9),
        ("recorded/iperf-tcp-intervals.txt", "bw_avg", (2394846 + 1654870) / 1e9),
        ("recorded/iperf-tcp-intervals.server.txt", "bw_avg", (2376413 + 2504091) / 1e9),
        ("recorded/iperf-udp.server.txt", "loss", 100 * (1 - 970200 / 1005480)),
        ("cases/iperf-2.2.1-udp-4-streams.server.csv", "loss", 0),
        ("cases/iperf-udp-nan.client.csv", "bw_avg", 0.04),
        ("cases/iperf-udp-nan.server.csv", "loss", 25),
    ],
)
def test_a_figure_is_the_one_that_was_printed(name, metric, value):
    assert values(parsed(name), metric) == [pytest.approx(value)]


@pytest.mark.parametrize(
    ("name", "option"),
    [
        ("perftest-latency-cycles.txt", "--report-cycles"),
        ("perftest-report-both.txt", "--report-both"),
        ("perftest-bare-number.txt", "--output"),
        ("iperf-tcp-enhanced.txt", "--enhanced"),
        ("iperf-tcp-enhanced.server.txt", "--enhanced"),
    ],
)
def test_what_cannot_be_read_truly_is_refused_by_its_option(name, option):
    with pytest.raises(Problem, match=option):
        parsed(f"recorded/{name}")


@pytest.mark.parametrize(
    ("name", "port", "streams", "expected"),
    [
        ("iperf-udp-nan", 7204, 2, {"bw_offered": 0.04, "loss": 25, "bw_avg": 0.03}),
        ("iperf-2.2.1-udp-4-streams", 23609, 4, {"bw_offered": 0.080607062, "loss": 0}),
    ],
)
def test_a_udp_point_of_iperf_from_2_1_9_on(name, port, streams, expected):
    tool = tool_named("iperf")
    parameters = tool.resolve({"protocol": "udp", "threads": streams, "bs": "64k"}, PROFILES["smoke"])
    sent, received = ((TESTS / f"cases/{name}.{end}.csv").read_text() for end in ("client", "server"))
    ends = flow_of(port)
    rows = tool.read(parameters, ends, {"stdout": sent, "stderr": ""}, {"stdout": received, "stopped": True}).metrics
    assert {metric: values(rows, metric)[0] for metric in expected} == pytest.approx(expected)


def test_the_filter_takes_iperfs_output_as_a_lookup_gives_it():
    text = (TESTS / "cases/iperf-udp-nan.server.csv").read_text().strip()
    assert values(FilterModule().filters()["parse_iperf"](text), "bw_avg") == [0.03]


def test_mstconfigs_read_only_options_count(host):
    host.answers["mstconfig"] = (TESTS / "cases/mstconfig-read-only.txt").read_text()
    options = mellanox.firmware_options(host, "0000:3b:00.0")
    assert list(options) == ["SRIOV_EN", "LINK_TYPE_P1", "NUM_OF_PF", "PF_BAR2_ENABLE"]
