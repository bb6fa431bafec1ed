"""The report of a run whose points were repeated until they were precise enough."""

import re

import pandas as pd
import pytest
from made_up_sampled import LONG, LONGER_PROBE, PROBE, SHORT, as_sampled, set_boots
from reading import figure, findings_in, report
from simulated import Question, Run, claims

from plugins.plugin_utils.analysis.expectations import verdicts_of
from plugins.plugin_utils.analysis.measurements import by_pair
from plugins.plugin_utils.analysis.report import report_of
from plugins.plugin_utils.analysis.summary_table import write_tables
from plugins.plugin_utils.results.measurements import measurements_of

COUNTS = {4096: 4, 8192: 6, 16384: 8}


def unequal(use):
    return [PROBE] + [SHORT] * (COUNTS[use["x"]] - 1)


def summary_of(folder, metric):
    write_tables(folder, measurements_of(folder))
    return pd.read_csv(folder.path / "summary.csv").query(f"metric == '{metric}'").set_index("x")


def add_others(suite):
    suite["series"]["others"] = {"tool": "fio", "parameters": suite["series"]["reads"]["parameters"] | {"sync": True}}


def answer_in(folder):
    return " ".join(report_of(folder, measurements_of(folder)).answers)


def notices_in(page):
    return " ".join(page.notices())


def test_unequal_repeats_are_no_shortfall_and_equal_values_no_certainty(suite, run_of):
    suite["expect"] = [{"metric": "lat_avg", "at_most": 100}]
    folder = as_sampled(run_of(suite, repeats=8), unequal)
    page, summary = report(folder), summary_of(folder, "lat_avg")
    assert dict(summary.repeats) == COUNTS
    assert (summary.high > 1.005 * summary["mean"]).all()
    assert page.cell("Figure 1", "reads", "4 KiB") == f"2.65 ± {summary.high[4096] - summary['mean'][4096]:.2f}"
    assert "4 to 8 repeats" in page.text
    assert "PASS: 3 expectations met" in page.text
    assert "The run aimed at ±2%, which 3 of 3 points reached." in notices_in(page)
    assert not re.search("Unchecked|Settling|unproven|budget", notices_in(page))
    assert "Nothing failed" in notices_in(page)
    assert "No long measurement" not in answer_in(folder)
    assert not page.findings()


def test_a_point_that_missed_the_precision_is_a_finding(suite, run_of):
    run = run_of(suite, repeats=8, twist=lambda use, repeat: {"slowdown": 1 + repeat % 2 * (use["x"] == 8192) / 5})
    folder = as_sampled(run, unequal, precision=0.04)
    found, _ = findings_in(folder)
    assert list(found) == ["G"]
    assert re.findall(r"size, (\d+) KiB: .*? after (\d) repeats", found["G"]) == [("8", "6")]
    assert "2 of 3 points reached" in notices_in(report(folder))
    assert "mostly for drift" not in found["G"]


def test_calm_repeats_that_lie_close_together_are_not_blamed_on_noise(suite, run_of):
    found, _ = findings_in(run_of(suite, profile="adaptive", repeats=6, noise=0.007, x="bs=4k"))
    assert "after 6 repeats, mostly for drift that they cannot rule out" in found["G"]


def test_a_run_that_stopped_after_its_first_round_has_every_number(suite, run_of):
    folder = as_sampled(run_of(suite), lambda _: [SHORT], budget=90)
    page = report(folder)
    assert "No long measurement has confirmed" in answer_in(folder)
    assert "testbed_budget was 1.5 min." in notices_in(page)
    assert page.cell("Figure 1", "reads", "4 KiB") == "2.65"
    assert "0 of 3 points reached. 3 have no interval." in notices_in(page)
    assert "have not confirmed the short repeats of mine/reads" in notices_in(page)


def test_a_slow_series_is_named_and_its_points_with_only_short_repeats_get_no_interval(suite, run_of):
    suite["figures"] = [figure(), figure("lat_pctl_99")]
    run = run_of(suite, repeats=3, noise=0.001)
    folder = as_sampled(run, lambda use: [SHORT] * 3 if use["x"] == 4096 else [LONG, LONG, LONGER_PROBE])
    page = report(folder)
    assert "mine/reads (ramp of 12 s)" in notices_in(page)
    for name, metric in (("Figure 1", "lat_avg"), ("Figure 2", "lat_pctl_99")):
        assert re.fullmatch(r"[\d.]+ J", page.cell(name, "Reads", "4 KiB"))
        assert dict(summary_of(folder, metric).low.isna()) == {4096: True, 8192: False, 16384: False}


def test_a_percentile_without_its_operations_is_left_out(suite, run_of):
    suite |= {"timing": {"ramp": 0, "runtime": 0.5}, "figures": [figure("lat_pctl_99.999")]}
    suite["expect"] = [{"metric": "lat_pctl_99.999", "at_most": 100}]
    folder = as_sampled(run_of(suite, repeats=8), lambda use: [SHORT] * (2 if use["x"] == 4096 else 8))
    page, summary = report(folder), summary_of(folder, "lat_pctl_99.999")
    assert page.cell("Figure 1", "Reads", "4 KiB") == "too few operations"
    assert "±" in page.cell("Figure 1", "Reads", "8 KiB")
    assert "S" in page.findings()
    assert [summary.few_samples[x] for x in (4096, 8192)] == [True, False]
    assert summary.loc[4096, ["mean", "low", "high"]].isna().all()
    assert [one.status for one in verdicts_of(*by_pair(folder))] == ["not judged", "met", "met"]
    assert pd.read_csv(folder.path / "results.csv").value.notna().all()


@pytest.mark.parametrize(
    ("slowdown", "noise", "said", "tabled"),
    [
        (1, 0.002, "is within 5% of that", "] within 5%"),
        (1.1, 0.002, "% above that", "]%"),
        (1, 0.1, "cannot tell", "not sig"),
    ],
)
def test_a_comparison_says_what_it_has_shown(suite, run_of, slowdown, noise, said, tabled):
    add_others(suite)
    lines = [{"label": name, "series": name} for name in suite["series"]]
    suite["tables"] = [{"title": "Both", "kind": "series", "sweep": "size", "metric": "lat_avg", "lines": lines}]

    def twist(use, _):
        return {"slowdown": slowdown if use["series"] == "others" else 1}

    run = run_of(suite, repeats=8, noise=noise, twist=twist, x="bs=4k")
    folder = as_sampled(run, lambda use: [SHORT] * (8 if use["series"] == "others" else 6))
    assert said in answer_in(folder)
    assert tabled in report(folder).rows("Both")[1][1]


@pytest.mark.parametrize(("first", "odd", "cases"), [(SHORT, 1, []), (SHORT, 6, ["6"]), (PROBE, 1, ["1"])])
def test_a_point_is_one_case_and_chance_is_none(suite, run_of, first, odd, cases):
    run = run_of(suite, repeats=8, x="bs=4k", twist=lambda _, repeat: {"rate": 0.4 if repeat <= odd else 1})
    found, _ = findings_in(as_sampled(run, lambda _: [first] + [SHORT] * 7))
    assert re.findall(r"in flight, not 1 \(in (\d) of 8 repeats\)", found.get("Q", "")) == cases


def test_a_listing_has_one_repeat_of_each_point(suite, run_of):
    folder = as_sampled(run_of(suite, repeats=8), unequal)
    for one in measurements_of(folder):
        (one.place_in(folder).path / "client.command").write_text(f"fio --repeat={one.repeat}")
    assert set(re.findall(r"fio --repeat=(\{.*?\}|\d)", report(folder).text)) == {"{4 | 6 | 8}"}


def test_a_run_of_the_earlier_profile_adaptive_keeps_its_thin_percentiles(suite, run_of):
    suite |= {"timing": {"ramp": 0, "runtime": 0.5}, "figures": [figure("lat_pctl_99.999")]}
    folder = run_of(suite)
    folder.manifest["settings"]["profile"] = "adaptive"
    assert re.fullmatch(r"[\d.]+ S", report(folder).cell("Figure 1", "Reads", "4 KiB"))


@pytest.mark.parametrize(("has_own_boots", "said"), [(True, "cannot tell"), (False, "% above that")])
def test_the_luck_of_two_boots_is_not_taken_for_the_effect_of_a_side(suite, run_of, has_own_boots, said):
    add_others(suite)

    def twist(use, repeat):
        return {"slowdown": (1.08 if use["series"] == "others" else 1) * (1.04 if repeat > 6 else 1)}

    folder = as_sampled(run_of(suite, repeats=12, twist=twist, x="bs=4k"), lambda _: [SHORT] * 12)
    set_boots(folder, lambda use, repeat: f"{use['series'] if has_own_boots else ''}{repeat > 6}")
    assert said in answer_in(folder)


def test_a_small_comparison_on_restless_hosts_seldom_finds_what_is_not_there(tmp_path):
    sides = {name: {"sysctl": {"vm.swappiness": value}} for name, value in (("old", 1), ("new", 2))}
    question = Question(tmp_path / "run", ["regression"], variants=sides, series="apm-pmem-rand", sweeps="bw-th")
    assert sum(bool(claims(question.run("busy", seed).data())) for seed in range(40)) <= 2
    assert claims(Run(question, "busy", 0, {"new": 2}).go_on().data())


@pytest.mark.parametrize(("is_given", "said"), [(False, "2 points are the sides of comparisons"), (True, "0 of 2")])
def test_a_comparison_that_stopped_when_it_knew_has_missed_no_precision(suite, run_of, is_given, said):
    def twist(use, repeat):
        return {"slowdown": (2 if "9000" in use["series"] else 1) + repeat / 10}

    run = run_of(suite, repeats=3, twist=twist, x="bs=4k", vary={"mtu": [1500, 9000]})
    folder = as_sampled(run, lambda _: [SHORT] * 3, is_precision_given=is_given)
    assert said in notices_in(report(folder))
    assert ("G" in findings_in(folder)[0]) == is_given
