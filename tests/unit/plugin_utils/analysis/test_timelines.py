"""What a point's time lines add to its result, and the findings that come of them."""

import json

import pytest
from made_up_outputs import iperf_rows
from reading import report, text
from scripted import measure, outcome
from timelines import timeline

from plugins.plugin_utils.render.report import write_report
from plugins.plugin_utils.results.folder import RunFolder
from plugins.plugin_utils.run.reparse import reparse
from plugins.plugin_utils.timeline.summary import Load, read_timelines
from plugins.plugin_utils.timeline.window import MeasuredTime

# iperf reports 80 Gb/s.
EVEN = [81] * 20


@pytest.fixture
def sampled(suite, start):
    suite |= {
        "timing": {"runtime": 20},
        "sweeps": {"streams": {"x": "threads", "values": [1]}},
        "series": {"tcp": {"tool": "iperf"}},
    }

    def run(rates=EVEN, others=0.0, **settings):
        folder = start(profile="full", timeline=True, **settings)
        rows = iperf_rows(folder.plan["points"][0]["parameters"], "client")
        server = outcome(stopped=True, timeline=timeline(rates, own=0.25, others=others, column=1))
        result = measure(folder, run=outcome(rows, timeline=timeline(rates)), collect=server)
        return folder, {row["metric"]: row["value"] for row in result["metrics"]}

    return run


def found_in(folder):
    findings = report(folder).findings()
    assert all(one.find(".//polyline").get("points") for one in findings.values())
    return set(findings)


def test_a_sound_point_gets_its_cost_and_its_rate_on_the_wire_and_no_finding(sampled):
    folder, values = sampled()
    assert (values["cpu_initiator"], values["cpu_target"], values["bw_wire"]) == (1, 0.25, pytest.approx(81))
    assert found_in(folder) == set()
    assert reparse(RunFolder(folder.path))[0].endswith(": 0 changed.")


@pytest.mark.parametrize(
    ("change", "letter"),
    [
        ({"rates": [40] * 20}, "D"),
        ({"rates": [99] * 20}, "D"),
        ({"rates": [*[124] * 2, *[0] * 7, *[124] * 11]}, "H"),
        ({"rates": [*[85] * 10, *range(86, 66, -2)]}, "M"),
        ({"others": 3}, "F"),
    ],
)
def test_each_fault_gets_its_finding_and_a_plot(sampled, change, letter):
    assert found_in(sampled(**change)[0]) == {letter}


def test_foreign_load_is_not_blamed_on_an_initiator_that_took_no_part(sampled):
    folder, _ = sampled()
    manifest, result = folder.path / "manifest.json", next(folder.path.rglob("result.json"))
    stored = json.loads(manifest.read_text())
    stored["pairs"][0]["initiators"], stored["hosts"]["idle"] = ["a", "idle"], stored["hosts"]["a"]
    manifest.write_text(json.dumps(stored))
    stored = json.loads(result.read_text())
    stored["timeline"]["foreign"] = {"initiator": 3}
    result.write_text(json.dumps(stored))
    assert "other processes used 3.0 cores on a Traffic" in text(report(folder).findings()["F"])


def test_one_measurement_states_no_interval_even_with_a_budget(sampled):
    folder, values = sampled([79, 83] * 10, budget=3600)
    assert "rate_margin" not in values
    assert "±" not in report(folder).cell("Figure 1", "tcp", "1 thread")


def test_a_damaged_time_line_is_named_and_the_numbers_stay(sampled):
    folder, _ = sampled(others=3)
    next(folder.path.rglob("timeline.client.csv")).write_text("seconds\n1,")
    assert "cut or garbled" in write_report(folder).damaged[0]


def counted(gbps):
    """A tool that runs for a number of operations, and does not say how long they took."""
    load = Load("initiator", MeasuredTime(), is_local=False, uses_kernel_threads=False)
    rows, summary = read_timelines({"client": {"timeline": timeline(gbps)}}, load, ["write"])
    return {row["metric"]: row["value"] for row in rows}, summary


def test_a_load_too_short_to_be_found_on_its_time_line_gets_no_sampled_number():
    assert counted([9, 1])[0] == {}


def test_the_farewell_of_a_slow_tool_is_neither_a_stall_nor_a_drift():
    values, summary = counted([*[1] * 10, 0, 0, 0, 0.04])
    assert (values["bw_wire"], summary["stall_seconds"], summary["drift"]) == (pytest.approx(1), 0, 0)
