"""The rate on the wire covers the tool's own seconds, or is not compared with the tool's."""

import random

import pytest
import yaml
from made_up_outputs import iperf_rows
from playbook import PROJECT
from reading import report
from scripted import measure, outcome, table
from timelines import sampled

from plugins.plugin_utils.run.sums import LEAST_OVERLAP, overlap_percent
from plugins.plugin_utils.timeline.pace import least_stall
from plugins.plugin_utils.timeline.summary import Load, interval_for, read_timelines
from plugins.plugin_utils.timeline.window import MeasuredTime

# iperf reports 80 Gb/s.
WIRE = 81
PHASES = [0, 0.05, 0.101, 0.3, 0.5, 0.7, 0.9, 0.999]


@pytest.fixture
def run(suite, start):
    """Returns the letters of the findings, the report, and the metrics in results.csv."""
    suite.clear()
    suite |= yaml.safe_load((PROJECT / "tests/cases/broadcom-slow-counters/suite.yml").read_text())

    def run(seconds, gbps, phases):
        suite["timing"]["runtime"] = seconds
        folder = start(profile="full", timeline=True, repeats=len(phases))
        rows = iperf_rows(folder.plan["points"][0]["parameters"], "client")
        for repeat, phase in enumerate(phases, start=1):
            load, interval = (0.1, 0.1 + seconds), interval_for(seconds)
            client = sampled(gbps, load, seconds + 0.12, interval, refresh=1, phase=phase)
            # The server starts a second earlier, and its NIC refreshes at another moment.
            server = sampled(gbps, (1.1, 1.1 + seconds), seconds + 2.5, interval, 1, phase + 0.6, column=1)
            measure(
                folder,
                repeat=repeat,
                run=outcome(rows, timeline=client, surroundings={"time": {"before": 101}}),
                collect=outcome(stopped=True, timeline=server, surroundings={"time": {"before": 100}}),
            )
        page, values = report(folder), {}
        for row in table(folder):
            values.setdefault(row["metric"], []).append(float(row["value"]))
        return set(page.findings()), page, values

    return run


@pytest.mark.parametrize("seconds", [1, 2, 5, 10, 60])
def test_counters_that_refresh_once_a_second_raise_no_finding_and_give_no_wrong_number(run, seconds):
    letters, _, values = run(seconds, WIRE, PHASES)
    assert letters == set()
    assert values.get("bw_wire", []) == pytest.approx([WIRE] * len(values.get("bw_wire", [])), rel=0.03)
    assert values["cpu_initiator"] + values["cpu_target"] == pytest.approx([1] * 2 * len(PHASES), rel=0.1)
    if seconds == 60:
        assert len(values["bw_wire"]) == len(PHASES)


@pytest.mark.parametrize("seconds", [2, 10, 60])
def test_such_counters_still_show_that_half_of_the_data_never_crossed(run, seconds):
    letters, page, _ = run(seconds, WIRE / 2, PHASES[:5])
    assert letters == {"D"}
    assert page.text.count("the tool reports 80") == 5


def test_a_point_too_short_for_such_counters_is_not_called_confirmed(run):
    unchecked = run(1, WIRE, [0.5])[1].text.partition("Could not be checked:")[2]
    assert "Bandwidth that the NIC's own counters do not confirm" in unchecked
    assert "Stalls during a point" in unchecked


@pytest.mark.parametrize(("busy_seconds", "is_found"), [(0.5, True), (1.5, False)])
@pytest.mark.usefixtures("run")
def test_a_stall_for_most_of_a_short_repeat_is_found(start, suite, busy_seconds, is_found):
    suite["timing"]["runtime"] = 2
    folder = start(profile="full", timeline=True)
    rows = iperf_rows(folder.plan["points"][0]["parameters"], "client")
    client = sampled(WIRE * 2 / busy_seconds, (0.1, 0.1 + busy_seconds), 2.12, interval_for(2))
    measure(folder, run=outcome(rows, timeline=client), collect=outcome(stopped=True))
    assert ("H" in report(folder).findings()) == is_found


@pytest.mark.parametrize("refresh", [None, 0.5, 1])
def test_an_even_load_is_within_its_bounds_however_it_starts_and_ends(refresh):
    chance = random.Random(1)
    for _ in range(400):
        seconds, lead = chance.choice([1, 2, 3, 5, 9, 10, 20, 60]), chance.choice([0, 1, 3])
        goes_on, start = lead and chance.random() < 0.3, chance.uniform(0.01, 0.6)
        # fio counts its ramp from before it connects, and may take its time to end.
        connecting = chance.uniform(0, 0.8) if lead and not goes_on else 0
        load = start + connecting, start + lead * (1 + goes_on) + seconds
        end, phase = load[1] + chance.choice([0.01, 0.4, 1.5]), chance.choice([chance.random(), 0.001])
        text = sampled(80, load, end, interval_for(lead + seconds), refresh, phase, lambda: chance.uniform(0, 0.002))
        point = Load("initiator", MeasuredTime(seconds, lead, goes_on), is_local=False, uses_kernel_threads=False)
        rows, summary = read_timelines({"client": {"timeline": text}}, point, ["write"])
        assert all(row["value"] == pytest.approx(80, rel=0.035) for row in rows if row["metric"] == "bw_wire")
        # Refreshes that come as often as the samples cannot be seen, and cost some of the finding's tolerance.
        slack = 3 if refresh == 0.5 else 1
        assert all(least < 80 + slack and most > 80 - slack for least, most in summary["wire"].values())
        assert summary["wire"] or refresh or summary["intervals"] < 2
        assert summary.get("stall_seconds", 0) < least_stall(seconds)
        assert abs(summary.get("drift", 0)) < 0.1


def test_a_ramp_on_the_guests_gives_no_rate_of_other_seconds():
    """fio read 0.0495 Gb/s for 2.001 s, after a ramp of 1 s. The traffic was shorter than the two together."""
    text = (PROJECT / "tests/cases/traffic-late-in-ramp/timeline.client.csv").read_text()
    point = Load("initiator", MeasuredTime(2.001, 1), is_local=False, uses_kernel_threads=True)
    rows, summary = read_timelines({"client": {"timeline": text}}, point, ["read"])
    assert "bw_wire" not in {row["metric"] for row in rows}
    assert summary["wire"]["read"][1] == pytest.approx(0.0495, rel=0.04)


@pytest.mark.parametrize("measured", [MeasuredTime(10), MeasuredTime(10, 1, goes_on=True)])
def test_initiators_that_ran_together_overlap_however_their_counters_lag(measured):
    load, windows = (0.3, 10.3 + 2 * measured.lead), []
    for phase in PHASES:
        text = sampled(80, load, load[1] + 0.1, interval_for(load[1]), refresh=1, phase=phase)
        point = Load("initiator", measured, is_local=False, uses_kernel_threads=False)
        windows.append(read_timelines({"client": {"timeline": text}}, point, ["write"])[1]["window"])
    assert overlap_percent(windows, [0] * len(windows)) >= LEAST_OVERLAP
