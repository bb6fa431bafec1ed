"""Which points the profile adaptive samples, with which times, and what a budget needs."""

import pytest
from made_up import SETTINGS

from plugins.module_utils.base.problem import Problem
from plugins.plugin_utils.plan import budget
from plugins.plugin_utils.plan.planner import plan_for
from plugins.plugin_utils.render import terminal


def planned(*suites, profile="adaptive", **other):
    return plan_for(SETTINGS | {"suites": list(suites), "profile": profile} | other)


def ids(plan):
    return [point["id"] for point in plan["points"]]


def own_suite(tool, x="bs", values=(4096,), **parameters):
    series = {"one": {"tool": tool, "parameters": parameters}}
    return {"name": "mine", "sweeps": {"s": {"x": x, "values": list(values)}}, "series": series}


def test_the_whole_report_is_sampled_and_its_longest_pace_is_intels():
    adaptive, full = (planned("read", "write", "mix", profile=name) for name in ("adaptive", "full"))
    longest = [one["parameters"] | one["paces"][-1]["parameters"] for one in adaptive["points"]]
    assert longest == [one["parameters"] for one in full["points"]]
    assert adaptive["estimated_seconds"] < full["estimated_seconds"] / 2.5
    headline = terminal.plan_headline(adaptive, "adaptive", 1)
    assert "min or more if the hosts are noisy. Every point has a number after 2" in headline


@pytest.mark.parametrize("suite", ["storage", "pagecache", "link"])
def test_drives_procedures_the_page_cache_and_the_link_check_keep_their_times(suite):
    adaptive, full = planned(suite), planned(suite, profile="full")
    assert "sampling" not in adaptive
    assert (ids(adaptive), adaptive["repeats"]) == (ids(full), full["repeats"])


def test_neither_a_budget_nor_a_precision_changes_an_id():
    assert ids(planned("flush")) == ids(planned("flush", budget=600, precision=5))


def test_a_suites_own_times_are_kept_unless_it_leaves_them_to_the_profile(plan_of, suite):
    suite["timing"] = {"runtime": 7}
    assert [pace["runtime"] for pace in plan_of(suite, "adaptive")["points"][0]["paces"]] == [7]
    assert plan_of(suite | {"adaptive": True}, "adaptive")["points"][0]["parameters"]["runtime"] == 2


@pytest.mark.parametrize(
    ("client", "seconds"), [("work --for ${seconds} ${bs}", [3, 18, 33, 60]), ("work ${bs}", [60])]
)
def test_a_command_that_cannot_be_told_its_time_keeps_its_deadline(plan_of, client, seconds):
    (point,) = plan_of(
        own_suite("command", client=client.split(), metrics={"rate": {"pattern": "(.*)", "unit": "1/s"}}), "adaptive"
    )["points"]
    assert [(point["parameters"] | pace["parameters"])["seconds"] for pace in point["paces"]] == seconds


def test_a_count_that_a_sweep_varies_is_not_cut(plan_of):
    plan = plan_of(own_suite("perftest", "iterations", [10**7, 10**8], test="ib_read_lat", bs=4096), "adaptive")
    assert [point["parameters"]["iterations"] for point in plan["points"]] == [10**7, 10**8]


def test_a_budget_that_is_too_short_names_one_that_would_do():
    plan = planned("flush")
    with pytest.raises(Problem, match=r"takes at least \d+ min") as refusal:
        budget.require_fit(plan, 60, 2, "adaptive")
    minutes = int(refusal.value.cause.split()[-2])
    assert 60 * (minutes - 1) < budget.least_seconds(plan, 2) <= 60 * minutes
    with pytest.raises(Problem, match="or the profile adaptive"):
        budget.require_fit(planned("flush", profile="full"), 60 * minutes, 2, "full")
