"""What a user's further options and job files do to a point's time, and to the meaning of its latency."""

import pytest
from made_up import make_run
from reading import Page

from plugins.module_utils.base.problem import Problem
from plugins.plugin_utils.render.report import write_report
from plugins.plugin_utils.tools.registry import needs_of

LOADS = {
    "fio": {"method": "apm", "memory": "dram", "rw": "read", "bs": "4k"},
    "fio_local": {"rw": "read", "bs": "4k", "offered_iops": 100},
    "fio_block": {"device": "pmem", "path": "direct", "workload": "sql"},
}


def suite_of(tool, **options):
    series = {"mine": {"tool": tool, "parameters": LOADS[tool] | {"options": options}}}
    return {"name": "mine", "sweeps": {"one": {"x": "threads", "values": [1]}}, "series": series}


@pytest.mark.parametrize("tool", LOADS)
@pytest.mark.parametrize("delay", ["600", "10m", "1m-10m"])
def test_a_delay_is_added_to_the_planned_time_and_to_the_deadline(plan_of, tool, delay):
    plain, late = (plan_of(suite_of(tool, **options), "full")["points"][0] for options in ({}, {"startdelay": delay}))
    assert late["estimated_seconds"] == plain["estimated_seconds"] + 600
    assert needs_of(late).time_limit == needs_of(plain).time_limit + 600


def test_a_delay_that_fio_would_misread_is_refused(plan_of):
    with pytest.raises(Problem, match="misread startdelay=5min"):
        plan_of(suite_of("fio", startdelay="5min"))


@pytest.mark.parametrize(("options", "is_said"), [({"rate_iops": 200}, True), ({"rate": "1m"}, True), ({}, False)])
def test_the_report_says_that_a_rate_of_fios_own_is_timed_from_issue(plan_of, tmp_path, options, is_said):
    plan_of(suite_of("fio", **options))
    page = Page(write_report(make_run(tmp_path / "run", [tmp_path / "suite.yml"])).path.read_text())
    assert ("counts from when an operation was issued" in page.text) == is_said
