"""The runs that releases stored in format 1 are read as today's, and stay as they are."""

import csv
import json
import shutil
import tarfile
from pathlib import Path

import pytest
from comparing import Compared
from made_up import _bench_for, _hosts_for, measure_all
from playbook import PROJECT, play
from reading import Page

from plugins.plugin_utils.analysis.summary_table import add_summary, has_whole_tables, tables_of
from plugins.plugin_utils.plan.planner import plan_for
from plugins.plugin_utils.render.report import write_report
from plugins.plugin_utils.results import upgrade
from plugins.plugin_utils.results.folder import RunFolder
from plugins.plugin_utils.results.measurements import measurements_of
from plugins.plugin_utils.results.reported import is_reported
from plugins.plugin_utils.run.lifecycle import close_run, is_complete, open_run
from plugins.plugin_utils.run.reparse import reparse

FINISHED = ["small", "devs", "pair", "link", "incast", "procedure", "own"]
# The series whose latencies have a name of their own now.
RENAMED = {"write-lat": "half_", "offered": "issue_"}


@pytest.fixture
def stored(tmp_path):
    for path in PROJECT.glob("tests/released/*/runs.tar.xz"):
        with tarfile.open(path) as archive:
            for member in (one for one in archive if one.isfile()):
                (tmp_path / member.name).parent.mkdir(parents=True, exist_ok=True)
                (tmp_path / member.name).write_bytes(archive.extractfile(member).read())
    return tmp_path


def copy_as_later(run):
    manifest = shutil.copytree(run, run.with_name("later")) / "manifest.json"
    later = {"run": "later", "started": ["2030-01-01T00:00:00+00:00"]}
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | later))
    return RunFolder(manifest.parent)


def rows_in(text):
    return list(csv.DictReader(text.splitlines()))


def with_todays_name(row):
    is_renamed = row["metric"].startswith("lat_") and row["x"] != "peak"
    return row | {"metric": RENAMED.get(row["series"], "") + row["metric"]} if is_renamed else row


@pytest.mark.parametrize("run", FINISHED)
def test_a_stored_run_has_every_row_that_it_had(stored, run):
    folder = RunFolder(stored / run)
    measurements, then = measurements_of(folder), rows_in((folder.path / "results.csv").read_text())
    now = [row for row in rows_in(tables_of(folder, measurements)["results.csv"]) if row["combined"] == "false"]
    assert [{name: row[name] for name in then[0]} for row in now] == list(map(with_todays_name, then))
    assert upgrade.rows(then) == list(map(with_todays_name, then))
    assert upgrade.rows(now) == now
    assert has_whole_tables(folder, measurements)


def test_a_stored_mix_gets_its_percentiles_from_its_output_and_an_incast_its_flows(stored):
    folder = RunFolder(stored / "pair")
    mix = next(one for one in measurements_of(folder) if one.point["uses"][0]["series"] == "mix")
    each = [row["value"] for row in mix.result["metrics"] if row["metric"] == "lat_pctl_50"]
    (total,) = (row["value"] for row in mix.totals(folder) if row["metric"] == "lat_pctl_50")
    assert min(each) < total < max(each)
    flows = measurements_of(RunFolder(stored / "incast"))[-1].result["flows"]
    assert [flow["initiator"] for flow in flows] == ["initiator1", "initiator2"]
    assert 0 < flows[0]["service_port"] < flows[1]["service_port"]


def test_no_playbook_that_reads_a_stored_run_changes_its_files(stored):
    copy_as_later(stored / "pair")
    then = {path: path.read_bytes() for path in stored.rglob("*") if path.is_file()}
    for playbook, variables in {
        "status": {},
        "trend": {},
        "report": {"testbed_run": "pair"},
        "compare": {"testbed_samples": "pair,later"},
    }.items():
        status, output = play(f"playbooks/{playbook}.yml", testbed_results_dir=stored, **variables)
        assert (status, "damaged" in output.lower()) == (0, False), output
    assert {path: path.read_bytes() for path in then} == then
    summary = rows_in((stored / "pair/summary.csv").read_text())
    assert {row["repeats"] for row in summary if row["metric"] == "bw_avg"} == {"2"}


@pytest.mark.parametrize("lose", [Path.unlink, lambda file: file.write_text("{")], ids=["deleted", "damaged"])
def test_a_stored_run_gets_its_summary_only_while_it_has_all_its_results(stored, lose):
    folder, file = RunFolder(stored / "pair"), min(stored.glob("pair/points/*/*/2/result.json"))
    whole = file.read_bytes()
    lose(file)
    add_summary(folder, measurements_of(folder))
    file.write_bytes(whole)
    add_summary(folder, measurements_of(folder))
    assert (folder.path / "summary.csv").read_text() == tables_of(folder, measurements_of(folder))["summary.csv"]


def store_as_today(folder):
    """From when they were due, the latencies of its offered loads are a hundred times as long."""
    for one in measurements_of(folder):
        issued = (row for row in one.result["metrics"] if row["metric"].startswith("issue_"))
        due = [row | {"metric": row["metric"].removeprefix("issue_"), "value": 100 * row["value"]} for row in issued]
        today = {"metrics": one.result["metrics"] + due, "histograms": one.histograms(folder)}
        one.place_in(folder).finish(one.result | today)


@pytest.mark.parametrize("chosen", [{}, {"compare_metrics": "lat_avg"}])
@pytest.mark.parametrize(("run", "series"), [("pair", "write-lat"), ("own", "offered")])
def test_like_is_compared_with_like(stored, run, series, chosen):
    store_as_today(copy_as_later(stored / run))
    compared = Compared(stored, [run, "later"], **chosen)
    assert compared.status == 0, compared.output
    assert f"{RENAMED[series]}lat_avg" in {row["metric"] for row in compared.rows if row["series"] == series}
    assert {float(row["ratio"]) for row in compared.rows if row["ratio"]} == {1}


@pytest.mark.parametrize(("run", "words"), [("pair", "Mean half round trip"), ("own", "timed from when it is issued")])
def test_the_report_says_what_those_latencies_were(stored, run, words):
    assert words in Page(write_report(RunFolder(stored / run)).path.read_text()).text


def test_reading_the_output_again_does_not_call_a_time_from_issue_lat_avg(stored):
    def latencies():
        measurements = measurements_of(RunFolder(stored / "own"))
        return [[row for row in one.result["metrics"] if "lat_" in row["metric"]] for one in measurements]

    then = latencies()
    reparse(RunFolder(stored / "own"))
    assert latencies() == then


@pytest.mark.parametrize(("repeats", "lost", "again"), [(2, 0, 0), (3, 0, 4), (2, 1, 3)])
def test_loads_that_were_timed_from_issue_are_measured_again_only_if_others_would_join_them(
    stored, repeats, lost, again
):
    folder = RunFolder(stored / "own")
    offered = [one for one in measurements_of(folder) if "offered" in one.parameters]
    for one in offered[:lost]:
        (one.place_in(folder).path / "result.json").unlink()
    assert len(upgrade.measure_again(folder, measurements_of(folder), repeats)) == bool(again)
    assert len(list(folder.path.glob("points/*/*/*/attempts/*/result.json"))) == again
    assert sum(one.is_due for one in measurements_of(folder)) == lost + again


@pytest.mark.parametrize(("shown", "is_of_the_end"), [(6, True), (5, False)])
def test_the_report_of_a_stored_run_is_of_its_end_if_it_has_all_its_measurements(stored, shown, is_of_the_end):
    (stored / "small/report.html").write_text(f"<html><dt>Measured</dt><dd>{shown} of 6</dd></html>")
    assert is_reported(RunFolder(stored / "small")) == is_of_the_end


def test_the_metrics_that_a_suite_defines_keep_their_names():
    names = ["lat_avg", "iops_offered"]
    metrics = [{"metric": name} for name in names]
    assert upgrade.metrics(metrics, {"traits": {"own_metrics": names, "other_names": {}}}) == metrics
    rows = [dict.fromkeys(("run", "pair", "point", "repeat", "rw"), "") | one | {"tool": "command"} for one in metrics]
    assert upgrade.rows(rows) == rows


def as_asked_today(folder, suite):
    """Returns what opens the run again: its settings, plan, pairs and hosts."""
    settings = folder.manifest["settings"] | {"device_names": ["pmem"], "may_reboot": False, "margin": 5}
    settings["suites"] = [str(PROJECT / suite)]
    return settings, plan_for(settings), folder.manifest["pairs"], folder.manifest["hosts"]


def test_a_stored_run_that_was_reported_is_complete(stored):
    folder = RunFolder(stored / "pair")
    (folder.path / "report.html").write_text("<html><dt>Measured</dt><dd>6 of 6</dd></html>")
    assert is_complete(folder, *as_asked_today(folder, "tests/released/2f1b925/pair.yml")[1:])


def test_a_half_finished_run_goes_on_in_todays_format_and_keeps_what_it_had(stored):
    folder = RunFolder(stored / "pair")
    first, second = (one for one in measurements_of(folder) if one.point["uses"][0]["series"] == "mix")
    shutil.rmtree(second.place_in(folder).path)
    then = {path: path.read_bytes() for path in folder.path.glob("points/**/*.*")}
    folder = open_run(folder.path, *as_asked_today(folder, "tests/released/2f1b925/pair.yml"))
    (pair,) = folder.manifest["pairs"]
    measure_all(folder, pair, lambda *_: (_bench_for(folder, pair, second.point, 2), _hosts_for(second.point, 1)))
    close_run(folder, measurements_of(folder), {})
    assert {path: path.read_bytes() for path in then} == then
    assert [one.place_in(folder).result()["format"] for one in (first, second)] == [1, 2]
    summary = rows_in((folder.path / "summary.csv").read_text())
    repeats = {(row["direction"], row["metric"]): row["repeats"] for row in summary if row["series"] != "tcp"}
    assert (repeats["total", "lat_pctl_99"], repeats["write", "half_lat_avg"]) == ("2", "2")
