"""What the playbooks do with a stored run whose files are deleted, damaged, copied or from a newer release."""

import json
import os
import re
import shutil
import tracemalloc

import pytest
from comparing import Compared, act, trend_in
from playbook import play

from plugins.action import report as report_action
from plugins.action import status as status_action
from plugins.plugin_utils.results.shelf import folders_in
from plugins.plugin_utils.run.status import listing


def files_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def report(run, reparse=False):
    return act(report_action, results_dir=run.parent, run=run.name, reference="auto", reparse=reparse)


def results_in(run):
    return sorted(run.glob("points/*/*/*/result.json"))


def edit(file, **changes):
    file.write_text(json.dumps(json.loads(file.read_text()) | changes))


def delete(run, pattern):
    for path in list(run.glob(pattern)):
        shutil.rmtree(path) if path.is_dir() else path.unlink()


def truncate(files):
    for file in files:
        file.write_text(file.read_text()[:200])


def as_resumed_and_killed(run):
    manifest = json.loads((run / "manifest.json").read_text())
    kept = {key: value for key, value in manifest.items() if key not in ("counts", "unmeasured", "stopped")}
    (run / "manifest.json").write_text(json.dumps(kept | {"finished": None}))


def states(results):
    status, output = act(status_action, results_dir=results, run="")
    assert status == 0, output
    return {
        name: (state, count)
        for name, state, count in re.findall(r"(?m)^(\S+) +\S+ \d\d:\d\d +(.*?) +(\d+/\d+)", output)
    }


@pytest.fixture
def reported(suite, run_of):
    run = run_of(suite).path
    assert report(run)[0] == 0
    assert list(run.glob("figures/*/*.svg"))
    return run


def as_never_finished(run):
    as_resumed_and_killed(run)
    delete(run, "results.csv")


LOSSES = {
    "all points": lambda run: delete(run, "points"),
    "one point": lambda run: shutil.rmtree(results_in(run)[0].parents[1]),
    "raw output": lambda run: delete(run, "points/*/*/*/*.stdout"),
    "the plan's points": lambda run: edit(run / "plan.json", points=[]),
    "all truncated": lambda run: truncate(results_in(run)),
    "one result of a resumed run": lambda run: (as_resumed_and_killed(run), results_in(run)[0].unlink()),
    "all points of an interrupted run": lambda run: (as_never_finished(run), delete(run, "points")),
    "one result of an interrupted run": lambda run: (as_never_finished(run), results_in(run)[0].unlink()),
}


def test_a_report_is_not_replaced_once_its_results_are_deleted(reported):
    for name, lose in LOSSES.items():
        run = shutil.copytree(reported, reported.with_name(name))
        lose(run)
        before = files_of(run)
        for reparse in (False, True):
            status, output = report(run, reparse)
            assert (status != 0, "deleted" in output, "Remedy: Restore" in output) == (True,) * 3, (name, output)
            assert files_of(run) == before, name


def test_what_is_left_can_be_reported_as_the_remedy_says(reported):
    results_in(reported)[0].unlink()
    status, output = play("playbooks/report.yml", testbed_run=reported)
    assert (status != 0, "delete report.html in the copy" in output) == (True, True), output
    (reported / "report.html").unlink()
    status, output = report(reported)
    assert status == 0, output
    assert "2 of the 3 planned measurements have a number" in output


def test_the_report_from_before_a_damage_is_kept_once(reported):
    good = (reported / "report.html").read_bytes()
    truncate(results_in(reported)[:1])
    for _ in range(2):
        status, output = report(reported)
        assert (status, "DAMAGED" in output) == (0, True), output
    assert [path.read_bytes() for path in reported.glob("replaced/*/report.html")] == [good]


def test_output_that_was_emptied_is_not_read_again(reported):
    for file in reported.glob("points/*/*/*/*.stdout"):
        file.write_text("")
    table, charts = (reported / "results.csv").read_bytes(), files_of(reported / "figures")
    status, output = report(reported, reparse=True)
    assert (status, output.count("output is empty, so it stays as it is")) == (0, 3), output
    assert ((reported / "results.csv").read_bytes(), files_of(reported / "figures")) == (table, charts)


def test_the_report_from_before_output_was_read_again_is_kept(reported):
    good = (reported / "report.html").read_bytes()
    truncate(reported.glob("points/*/*/*/client.stdout"))
    assert report(reported, reparse=True)[0] == 0
    assert [path.read_bytes() for path in reported.glob("reparsed/*/report.html")] == [good]


def test_a_run_without_its_points_is_not_resumed(reported, tmp_path):
    delete(reported, "points")
    before = files_of(reported)
    chosen = {"testbed_suites": [tmp_path / "suite.yml"], "testbed_profile": "full", "testbed_repeats": 1}
    status, output = play("playbooks/plan.yml", testbed_results_dir=reported.parent, testbed_run="run", **chosen)
    assert (status != 0, "a resume would replace all its numbers" in output) == (True, True), output
    assert files_of(reported) == before


def test_status_goes_by_the_results_themselves(suite, run_of):
    whole = run_of(suite, "whole").path
    for name, lose in {
        "cut": lambda run: truncate(results_in(run)[:2]),
        "emptied": LOSSES["all points"],
        "thinned": LOSSES["one point"],
        "resumed": LOSSES["one result of a resumed run"],
    }.items():
        lose(shutil.copytree(whole, whole.with_name(name)))
    again = run_of(suite, "again")
    as_resumed_and_killed(again.path)
    again.point_folder("left--right", again.plan["points"][0]["id"]).set_aside()
    run_of(suite, "failing", twist=lambda use, _: {"failure": "No."} if use["x"] == 4096 else None)
    run_of(suite | {"expect": [{"metric": "lat_avg", "at_most": 0.001}]}, "slow")
    met = run_of(suite | {"expect": [{"metric": "lat_avg", "at_most": 1000}]}, "met").path
    (met / "junit.xml").write_text('<testsuites><failure message="of another day"/></testsuites>')
    assert states(whole.parent) == {
        "whole": ("complete", "3/3"),
        "cut": ("2 damaged", "1/3"),
        "emptied": ("3 deleted", "0/3"),
        "thinned": ("1 deleted", "2/3"),
        "resumed": ("interrupted, 1 deleted", "2/3"),
        "again": ("interrupted", "2/3"),
        "failing": ("1 failed", "2/3"),
        "slow": ("3 missed", "3/3"),
        "met": ("complete", "3/3"),
    }
    output = play("playbooks/status.yml", testbed_run=whole.with_name("cut"))[1]
    assert "cut: 2 damaged" in output
    assert f"DAMAGED {results_in(whole.with_name('cut'))[0]}" in output


def test_status_keeps_no_more_of_a_run_than_its_row(suite, run_of):
    run, peaks = run_of(suite).path, []
    for count in (10, 60):
        for number in range(len(folders_in(run.parent)), count):
            run.with_name(f"run{number}").symlink_to(run)
        tracemalloc.start()
        assert listing(run.parent, lambda _: "").count("complete") == count
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert (peaks[1] - peaks[0]) / 50 < (run / "manifest.json").stat().st_size / 2


@pytest.mark.parametrize("file", ["manifest.json", "points/*/*/1/result.json"])
def test_a_run_of_a_newer_format_is_called_newer_wherever_it_is_read(suite, run_of, file):
    *_, run = (run_of(suite, name).path for name in ("first", "second", "future"))
    edit(next(run.glob(file)), format=3)
    before = files_of(run)
    compared = Compared(run.parent, ["first", "future"])
    for (status, output), is_refused in [
        (act(status_action, results_dir=run.parent, run=""), False),
        ((0, trend_in(run.parent)[0]), False),
        (report(run), True),
        ((compared.status, compared.output), True),
    ]:
        assert (status != 0, "newer than this release" in output) == (is_refused, True), output
        assert "damaged" not in output.lower()
    assert files_of(run) == before


def test_plain_report_takes_the_run_that_was_measured_last(suite, run_of):
    old, new = run_of(suite, "z-old").path, run_of(suite, "a-new").path
    (old / "results.csv").unlink()
    assert report(old, reparse=True)[0] == 0
    os.utime(new / "manifest.json", (0, 0))
    assert f"Report: {new}/report.html" in play("playbooks/report.yml", testbed_results_dir=old.parent)[1]


def test_a_gate_that_can_compare_nothing_keeps_the_earlier_comparison(suite, run_of):
    _, new = (run_of(suite, name, repeats=2, noise=0.01).path for name in ("old", "new"))
    done = Compared(new.parent, ["old", "new"])
    good = {path.name: content for path, content in files_of(done.folder).items()}
    assert (done.status, len(good)) == (0, 5)
    delete(new, "points")
    done = Compared(new.parent, ["old", "new"], compare_fail_beyond=5)
    assert (done.gate, "The earlier comparison is kept in" in done.output) == ("cannot tell", True), done.output
    assert {path.name: content for path, content in files_of(done.folder / "replaced").items()} == good
