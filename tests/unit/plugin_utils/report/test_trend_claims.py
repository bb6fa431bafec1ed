"""A trend says no more than its runs show. benchmarks/claims.py has larger samples."""

import csv
import json
import random
import shutil
from collections import Counter
from statistics import fmean

import noisy
import pytest
from forked import play
from made_up_hosts import hosts
from noise import MODELS
from reading import Page

from plugins.plugin_utils.analysis.trend.tracks import Track, Visit, followed
from plugins.plugin_utils.analysis.trend.words import for_terminal
from plugins.plugin_utils.model.metrics import LOWER, Meaning


def trend(results, **variables):
    """Returns what the terminal and the page say, and the table's rows."""
    status, output = play("playbooks/trend.yml", testbed_results_dir=results, testbed_run="trend", **variables)
    assert status == 0, output
    with (results / "trend/trend.csv").open() as table:
        return output, Page((results / "trend/trend.html").read_text()).text, list(csv.DictReader(table))


def marked(rows, column):
    return [(row["run"], round(float(row[column]))) for row in rows if row[column]]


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
        said, *_ = for_terminal(followed([Track("", {"metric": ""}, Meaning("", "ms", LOWER), visits, values)]))
        assert said in (
            "1 of 1 track jumped in the latest of 5 runs.",
            "For 1 of 1 track, 5 runs are too few to tell a step from the noise.",
        )


def test_a_jump_in_the_latest_run_is_named(nights):
    output, page, rows = trend(nights([1, 1.02, 0.99, 1.01, 7]), trend_metrics="lat_avg")
    assert all("A jump in night5" in said and "none of" not in said for said in (output, page))
    assert (marked(rows, "step_percent"), marked(rows, "odd_percent")) == ([], [("night5", pytest.approx(597, abs=3))])


def test_an_odd_run_is_called_that_and_is_no_step(nights):
    output, page, rows = trend(nights([1, 1, 1, 1.5, 1, 1, 1]), trend_metrics="lat_avg")
    assert all("none of 1 track stepped" in said and "night4 is an odd run" in said for said in (output, page))
    assert (marked(rows, "step_percent"), marked(rows, "odd_percent")) == ([], [("night4", 50)])


def test_a_step_under_a_share_of_the_peak_names_the_rate_that_changed(suite, nights):
    suite["sweeps"] = {"load": {"x": "offered", "values": [50], "parameters": {"bs": 4096}}}
    results = nights([1, 1, 1, 2, 2, 2])
    for samples in ("", ",".join(map(str, results.glob("night*/results.csv")))):
        assert "The offered rate went from" in trend(results, testbed_samples=samples)[0]


def test_a_latency_from_issue_and_one_from_when_it_was_due_make_no_step(suite, nights):
    suite["sweeps"] = {"load": {"x": "offered", "values": [50], "parameters": {"bs": 4096}}}
    results = nights([1] * 6)
    # Only the later runs have both latencies, as after an upgrade.
    for path in results.glob("night[456]/points/**/result.json"):
        result = json.loads(path.read_text())
        found = {row["metric"]: row for row in result["metrics"]}
        if "iops_offered" in found:
            result["metrics"].append(found["lat_avg"] | {"metric": "issue_lat_avg"})
            found["lat_avg"]["value"] *= 10
            path.write_text(json.dumps(result))
    rows = [row for row in trend(results, trend_metrics="lat_avg,issue_lat_avg")[2] if row["x"] == "50"]
    assert Counter(row["metric"] for row in rows) == {"issue_lat_avg": 6, "lat_avg": 3}
    assert not marked(rows, "step_percent")


def test_copies_count_once_and_they_and_unreadable_runs_are_named(nights):
    results = nights([1, 1, 2, 1, 1])
    for name in ("a-backup", "z-backup"):
        shutil.copytree(results / "night3", results / name)
    shutil.rmtree(results / "night4/points")
    (results / "night5/manifest.json").write_text("{")
    output, page, rows = trend(results, trend_metrics="lat_avg")
    assert [row["run"] for row in rows] == ["night1", "night2", "night3"]
    for words in ("a-backup is a copy of night3", "z-backup is a copy of night3", "night4 ", "night5 ", "too few runs"):
        assert words in output
        assert words in page


def test_a_run_that_has_lost_some_results_or_never_had_any_is_named(nights, suite, run_of):
    results = nights([1, 1, 1], repeats=2)
    next(results.glob("night2/points/**/result.json")).write_text("{")
    run_of(suite, "broken", twist=lambda *_: {"failure": "It broke."})
    output, _, rows = trend(results, trend_metrics="lat_avg")
    assert all(words in output for words in ("night2 has lost 1 result", "broken has no measured point"))
    assert len(rows) == 3


@pytest.mark.parametrize("medium", ["emulated", "volatile DAX", "Optane"])
def test_memory_that_stands_in_for_pmem_keeps_its_mark(nights, medium):
    found, is_real = hosts(), medium == "Optane"
    found["right"]["pmem"] |= {"medium": medium, "persistent": is_real}
    results = nights([1, 1], found=found)
    own = csv.DictReader((results / "night1/results.csv").read_text().splitlines())
    assert {row["emulated"] for row in own} == {"false" if is_real else "true"}
    for samples in ("", f"{results}/night1/results.csv,{results}/night2/results.csv"):
        output, page, rows = trend(results, testbed_samples=samples)
        assert ("EMULATED" in output, "Emulated" in page, "EMULATED" in page) == (not is_real,) * 3
        assert {row["emulated"] for row in rows} == {"false" if is_real else "true"}


def test_the_tables_of_runs_give_the_trend_that_the_runs_give(nights):
    results = nights([1, 1, 1, 1.2, 1.2, 1.2])
    tables = ",".join(str(results / f"night{night}/results.csv") for night in range(1, 7))
    of_runs, of_tables = (trend(results, testbed_samples=samples)[2] for samples in ("", tables))
    columns = ("metric", "run", "pair", "series", "x", "point", "value", "unit", "step_percent")
    assert sorted([row[name] for name in columns] for row in of_tables) == sorted(
        [row[name] for name in columns] for row in of_runs
    )
    assert ("night4", 20) in marked(of_tables, "step_percent")


NIGHTS = [(f"2026-11-{day:02}", 100 + day % 2 if day < 7 else 80 + day % 2) for day in range(1, 11)]


def lines(header, row, nights=NIGHTS):
    return "\n".join([header, *(row.format(day=day, value=value, build=int(day[-2:])) for day, value in nights)])


@pytest.mark.parametrize(
    ("content", "variables", "run"),
    [
        (lines("run,metric,value", "{day},iops,{value}", NIGHTS[::-1]), {}, "2026-11-07"),
        (lines("run,date,commit,metric,value", "b{build},{day},c{build},iops,{value}", NIGHTS[::-1]), {}, "b7"),
        (lines("run,metric,value", "night {build},iops,{value}"), {}, "night 7"),
        (lines("Date;Metric;Value", "{day};iops;{value},5"), {"testbed_compare_by": "date"}, "2026-11-07"),
        (lines("run,bs,iops", "{day},4k,{value}"), {"trend_metrics": "iops"}, "2026-11-07"),
        (lines("run,bs,iops", "{day},4k,{value}"), {"compare_metrics": "iops"}, "2026-11-07"),
        (lines("run,repeat,metric,value", "{day},1,iops,{value}\n{day},2,iops,{value}"), {}, "2026-11-07"),
        (lines("run,load,metric,value", "{day},{value},iops,{value}"), {"compare_ignore": "load"}, "2026-11-07"),
    ],
    ids=["newest first", "labels", "no dates", "spreadsheet", "wide", "wide as compared", "repeats", "ignored"],
)
def test_csv_files_are_read_as_the_comparison_reads_them(tmp_path, content, variables, run):
    (tmp_path / "nights.csv").write_text(content)
    output, _, rows = trend(tmp_path, testbed_samples=tmp_path / "nights.csv", **variables)
    assert (len(rows), marked(rows, "step_percent")) == (10, [(run, -20)])
    assert "which is worse" in output


def test_ten_nights_in_one_file_have_one_step(tmp_path, request):
    nightly = request.config.rootpath / "tests/cases/trend-of-csv/nightly.csv"
    shutil.copy(nightly, tmp_path / "again.csv")
    output, page, rows = trend(tmp_path, testbed_samples=f"{nightly},{tmp_path / 'again.csv'}")
    assert marked(rows, "step_percent") == [("2026-11-07", -19)]
    assert all("Between 2026-11-06 and 2026-11-07" in said and "again is a copy" in said for said in (output, page))


def test_the_runs_under_a_label_stay_apart(tmp_path):
    for name, some in (("old", NIGHTS[:6]), ("new", NIGHTS[6:])):
        (tmp_path / f"{name}.csv").write_text(lines("run,metric,value", "{day},iops,{value}", some))
    rows = trend(tmp_path, testbed_samples={"a": tmp_path / "old.csv", "b": tmp_path / "new.csv"})[2]
    assert (len(rows), marked(rows, "step_percent")) == (10, [("new: 2026-11-07", -20)])


def test_a_file_that_names_no_runs_is_refused_with_its_columns(tmp_path):
    (tmp_path / "nights.csv").write_text(lines("build,metric,value", "b{value},iops,{value}"))
    status, output = play("playbooks/trend.yml", testbed_results_dir=tmp_path, testbed_samples=tmp_path / "nights.csv")
    assert status != 0
    assert all(words in output for words in ("testbed_compare_by", "columns are: build"))
