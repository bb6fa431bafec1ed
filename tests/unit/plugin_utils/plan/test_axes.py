"""Host states as axes, offered load, perftest's verbs, and the budget."""

import pytest
from made_up import SETTINGS, make_run
from made_up_flows import flow_of
from outputs import bandwidth_table
from playbook import PROJECT
from reading import Page
from scripted import table

from plugins.module_utils.base.problem import Problem
from plugins.plugin_utils.plan.planner import plan_for
from plugins.plugin_utils.plan.requirements import obstacle
from plugins.plugin_utils.plan.selection import read_choices
from plugins.plugin_utils.render.report import write_report
from plugins.plugin_utils.tools.registry import tool_named

FLOW = flow_of()


def settings(*suites, profile="full", **choices):
    return {**SETTINGS, "suites": list(suites), "profile": profile, "choices": read_choices(choices)}


def test_a_host_setting_is_varied_four_times():
    assert plan_for(settings("verbs", vary="mtu=1500,4200"))["repeats"] == 4


@pytest.mark.parametrize("vary", ["mtu=100,1500", "numa=far", "target_cpu_load=101"])
def test_a_value_that_no_host_could_have_is_refused(vary):
    with pytest.raises(Problem, match=vary.partition("=")[0]):
        plan_for(settings("verbs", vary=vary))


def test_a_state_that_one_end_cannot_have_is_not_run():
    flow = flow_of()
    flow.target.numa["remote_node"] = 1
    point = plan_for(settings("verbs", series="write-lat", vary="numa=remote"))["points"][0]
    assert "only one socket" in obstacle(point, flow)
    flow.initiator.numa["remote_node"] = 1
    assert obstacle(point, flow) is None


def test_every_row_has_the_states_the_date_and_the_kernel(suite, run_of):
    (row, *_) = table(run_of(suite))
    assert [row[name] for name in ("mtu", "numa", "target_cpu_load", "kernel")] == ["4200", "local", "0", "6.1.0"]
    assert row["started"].startswith("20")


def test_the_offered_rate_is_a_share_of_the_peak_and_a_point_that_misses_it_is_marked(tmp_path):
    def twist(use, _repeat):
        return {"rate": {50: 0.5, 100: 0.8}.get(use["x"], 1)}

    folder = make_run(tmp_path / "run", ["saturation"], series="read", x="offered=50,100", twist=twist)
    values = {(row["x"], row["metric"]): float(row["value"]) for row in table(folder)}
    assert values["50", "iops_offered"] == pytest.approx(values["peak", "iops"] / 2, rel=1e-4)
    job = folder.point_folder("left--right", folder.plan["points"][1]["id"]).path / "client.fio"
    assert f"rate_iops={values['50', 'iops_offered'] / 4:.0f},0\n" in job.read_text()
    page = Page(write_report(folder).path.read_text())
    assert [page.cell("Figure 2", "Read", f"{x}% of the peak").endswith("A") for x in (50, 100)] == [False, True]
    assert page.cell("Figure 2", "Operations (1/s)", "the peak") == f"{values['peak', 'iops']:,.0f}"
    assert "is not counted" in page.text


@pytest.mark.parametrize(("series", "local"), [("write-both", "forward"), ("read-both", "backward")])
def test_each_direction_of_a_bidirectional_test_is_reported(series, local):
    parameters = plan_for(settings("verbs", series=series, x="bs=4k"))["points"][0]["parameters"]
    assert {"--bidirectional", "--report-both"} <= set(tool_named("perftest").client(parameters, FLOW).argv)
    tables = [bandwidth_table(average=rate) for rate in ("50.00", "30.00", "20.00")]
    output = "{}\n Local results: \n{}\n Remote results: \n{}".format(*tables)
    rows = tool_named("perftest").read(parameters, FLOW, {"stdout": output}, {"status": 0}).metrics
    rates = {row["direction"]: row["value"] for row in rows if row["metric"] == "bw_avg"}
    assert (rates[local], sum(rates.values())) == (30, 50)


def test_real_perftest_prints_the_two_directions_so():
    parameters = plan_for(settings("verbs", series="write-both", x="bs=64k"))["points"][0]["parameters"]
    output = (PROJECT / "tests/recorded/perftest-report-both.txt").read_text()
    size = int(output.rpartition("MsgRate[Mpps]")[2].split()[0])
    flow = flow_of(active_mtu=int(output.partition("Mtu")[2].split()[1][:-3]))
    rows = tool_named("perftest").read(parameters | {"bs": size}, flow, {"stdout": output}, {"status": 0}).metrics
    assert [row["direction"] for row in rows if row["metric"] == "bw_avg"] == ["forward", "backward"]


def test_a_series_name_takes_both_of_its_orders():
    points = plan_for(settings("write", series="apm-pmem,gpspm"))["points"]
    assert {point["uses"][0]["series"] for point in points} == {
        "apm-pmem-seq",
        "apm-pmem-rand",
        "gpspm-seq",
        "gpspm-rand",
    }
