"""A trend says no more than its runs show. benchmarks/claims.py has larger samples."""

import csv
import json
import random
import shutil
from collections import Counter
from statistics import fmean

import noisy
import pytest
from comparing import marked, trend_in
from made_up_hosts import change, hosts
from noise import MODELS

from plugins.plugin_utils.analysis.trend.tracks import Track, Visit, followed
from plugins.plugin_utils.analysis.trend.words import trend_of
from plugins.plugin_utils.model.metrics import LOWER, Meaning


@pytest.fixture
def nights(suite, run_of, tmp_path):
    suite["sweeps"]["size"]["values"] = ["4KiB"]

    def measure(slowdowns, **other):
        for night, by in enumerate(slowdowns, start=1):
            folder = run_of(suite, f"night{night}", twist=lambda *_, by=by: {"slowdown": by}, **other)
            manifest = folder.manifest | {"started": [f"2027-01-{night:02}T00:00:00+00:00"]}
            (folder.path / "manifest.json").write_text(json.dumps(manifest))
        return tmp_path / "results"

    return measure


@pytest.mark.parametrize("model", MODELS)
def test_at_most_one_trend_in_twenty_shows_what_is_not_there(model):
    trends = (noisy.courses(noisy.history(model, seed, runs=12, tracks=3)) for seed in range(60))
    assert fmean(any(course.steps or course.odd_runs for course in courses) for courses in trends) <= 0.05


def test_heavy_tails_make_odd_runs_and_seldom_steps():
    chance = random.Random(0)

    def value():
        return chance.gauss(1, 0.01) * (chance.uniform(0.5, 1) if chance.random() < 0.05 else 1)

    trends = [noisy.courses([[value() for _ in range(20)] for _ in range(3)]) for _ in range(200)]
    assert fmean(any(course.steps for course in courses) for courses in trends) <= 0.05


def test_a_step_of_five_percent_is_found_nine_times_in_ten():
    trends = (noisy.courses(noisy.with_step(noisy.history("lab", seed, runs=20, tracks=3))) for seed in range(100))
    assert fmean(bool(courses[0].steps) for courses in trends) >= 0.9


@pytest.mark.parametrize(
    ("levels", "steps", "odd"),
    [
        ([1] * 6 + [2] * 5 + [1] * 6, [6, 11], []),
        ([1] * 3 + [2] * 2, [3], []),
        ([1] * 5 + [1.3] + [1] * 4, [], [5]),
        ([0.5] + [1] * 9, [], [0]),
        ([1] * 9 + [0.7], [], [9]),
        ([1, 1, 3, 1, 1, 1, 1] + [1.1] * 4 + [0.2] + [1.1] * 3, [7], [2, 11]),
        ([1, 1, 2, 2], [], []),
        ([0] * 3 + [1] * 5, [], []),
    ],
)
def test_steps_and_odd_runs_are_found_where_they_are(levels, steps, odd):
    chance = random.Random(1)
    (course,) = noisy.courses([[level * chance.gauss(1, 0.01) for level in levels]])
    assert [[one.place for one in found] for found in (course.steps, course.odd_runs)] == [steps, odd]


@pytest.mark.parametrize(("last", "spread"), [(21, 0.001), (21, 0.03), (21, 0.3), (21, 0.6), (3.15, 0.001)])
def test_a_jump_in_the_last_of_five_runs_is_never_denied(last, spread):
    visits = [Visit(f"run{place}", None, "", False, {}) for place in range(5)]
    for chance in map(random.Random, range(30)):
        values = [level * chance.lognormvariate(0, spread) for level in (3, 3, 3, 3, last)]
        said = trend_of(followed([Track("", {"metric": ""}, Meaning("", "ms", LOWER), visits, values)]), []).conclusion
        assert said in (
            "1 of 1 track jumped in the latest of 5 runs.",
            "For 1 of 1 track, 5 runs are too few to tell a step from the noise.",
        )


def test_a_jump_in_the_latest_run_is_named(nights):
    output, page, rows = trend_in(nights([1, 1.02, 0.99, 1.01, 7]), trend_metrics="lat_avg")
    assert all("A jump in night5" in said and "none of" not in said for said in (output, page))
    assert (marked(rows, "step_percent"), marked(rows, "odd_percent")) == ([], [("night5", pytest.approx(597, abs=3))])


def test_an_odd_run_is_called_that_and_is_no_step(nights):
    output, page, rows = trend_in(nights([1, 1, 1, 1.5, 1, 1, 1]), trend_metrics="lat_avg")
    assert all("none of 1 track stepped" in said and "night4 is an odd run" in said for said in (output, page))
    assert (marked(rows, "step_percent"), marked(rows, "odd_percent")) == ([], [("night4", 50)])


def test_a_step_under_a_share_of_the_peak_names_the_rate_that_changed(suite, nights):
    suite["sweeps"] = {"load": {"x": "offered", "values": [50], "parameters": {"bs": 4096}}}
    results = nights([1, 1, 1, 2, 2, 2])
    for samples in ([], list(results.glob("night*/results.csv"))):
        assert "The offered rate went from" in trend_in(results, samples)[0]


def test_a_latency_from_issue_and_one_from_when_it_was_due_make_no_step(suite, nights):
    suite["sweeps"] = {"load": {"x": "offered", "values": [50], "parameters": {"bs": 4096}}}
    results = nights([1] * 6)
    # Format 1 had the time from issue as lat_*.
    for path in results.glob("night*/points/**/result.json"):
        path.write_text(path.read_text().replace('"issue_lat_', '"lat_'))
    for path in results.glob("night[123]/points/**/result.json"):
        path.write_text(json.dumps(json.loads(path.read_text()) | {"format": 1}))
    # Only the later runs have both latencies, as after an upgrade.
    for path in results.glob("night[456]/points/**/result.json"):
        result = json.loads(path.read_text())
        found = {row["metric"]: row for row in result["metrics"]}
        if "iops_offered" in found:
            result["metrics"].append(found["lat_avg"] | {"metric": "issue_lat_avg"})
            found["lat_avg"]["value"] *= 10
            path.write_text(json.dumps(result))
    rows = [row for row in trend_in(results, trend_metrics="lat_avg,issue_lat_avg")[2] if row["x"] == "50"]
    assert Counter(row["metric"] for row in rows) == {"issue_lat_avg": 6, "lat_avg": 3}
    assert not marked(rows, "step_percent")


def test_copies_count_once_and_they_and_unreadable_runs_are_named(nights):
    results = nights([1, 1, 2, 1, 1])
    for name in ("a-backup", "z-backup"):
        shutil.copytree(results / "night3", results / name)
    shutil.rmtree(results / "night4/points")
    (results / "night5/manifest.json").write_text("{")
    output, page, rows = trend_in(results, trend_metrics="lat_avg")
    assert [row["run"] for row in rows] == ["night1", "night2", "night3"]
    for words in ("a-backup is a copy of night3", "z-backup is a copy of night3", "night4 ", "night5 ", "too few runs"):
        assert words in output
        assert words in page


def test_a_run_that_has_lost_some_results_or_never_had_any_is_named(nights, suite, run_of):
    results = nights([1, 1, 1], repeats=2)
    next(results.glob("night2/points/**/result.json")).write_text("{")
    run_of(suite, "broken", twist=lambda *_: {"failure": "It broke."})
    output, _, rows = trend_in(results, trend_metrics="lat_avg")
    assert all(words in output for words in ("night2 has lost 1 result", "broken has no measured point"))
    assert len(rows) == 3


@pytest.mark.parametrize("medium", ["emulated", "volatile DAX", "Optane"])
def test_memory_that_stands_in_for_pmem_keeps_its_mark(nights, medium):
    found, is_real = hosts(), medium == "Optane"
    change(found["right"], pmem={"medium": medium, "persistent": is_real})
    results = nights([1, 1], found=found)
    own = csv.DictReader((results / "night1/results.csv").read_text().splitlines())
    assert {row["emulated"] for row in own} == {"false" if is_real else "true"}
    for samples in ([], list(results.glob("night*/results.csv"))):
        output, page, rows = trend_in(results, samples)
        assert ("EMULATED" in output, "Emulated" in page, "EMULATED" in page) == (not is_real,) * 3
        assert {row["emulated"] for row in rows} == {"false" if is_real else "true"}


def test_the_tables_of_runs_give_the_trend_that_the_runs_give(nights):
    results = nights([1, 1, 1, 1.2, 1.2, 1.2])
    tables = sorted(results.glob("night*/results.csv"))
    of_runs, of_tables = (trend_in(results, samples)[2] for samples in ([], tables))
    columns = ("metric", "run", "pair", "series", "x", "point", "value", "unit", "step_percent")
    assert sorted([row[name] for name in columns] for row in of_tables) == sorted(
        [row[name] for name in columns] for row in of_runs
    )
    assert ("night4", 20) in marked(of_tables, "step_percent")


def test_of_a_mix_the_total_is_followed(nights, suite):
    suite["series"]["reads"]["parameters"] |= {"rw": "randrw", "rwmixread": 70}
    results = nights([1, 1])
    rows = trend_in(results, trend_metrics="bw_avg")[2]
    own = csv.DictReader((results / "night1/results.csv").read_text().splitlines())
    parts = [float(row["value"]) for row in own if row["metric"] == "bw_avg" and row["direction"] != "total"]
    assert [(row["direction"], float(row["value"])) for row in rows] == [("total", pytest.approx(sum(parts)))] * 2
