"""A run describes itself, so only reading its raw output again needs the tool that made it."""

import json

import pytest
from comparing import Compared, trend_in
from playbook import play
from reading import Page

from plugins.module_utils.base.problem import Problem
from plugins.plugin_utils.render.report import write_report
from plugins.plugin_utils.results.folder import RunFolder
from plugins.plugin_utils.run.reparse import reparse

GONE = "acme.gone.tool"


@pytest.fixture
def results(suite, run_of):
    """Two runs of a mix. Neither their tool nor its metric `widgets` is known, and nothing can parse their output."""
    suite["series"]["reads"]["parameters"]["rw"] = "randrw"
    suite["expect"] = [{"metric": "lat_avg", "at_most": 1000}]
    figure = {"title": "Mine", "sweep": "size", "lines": [{"label": "mix", "series": "reads", "direction": "total"}]}
    suite["figures"] = [figure | {"metric": "iops"}, figure | {"metric": "lat", "kind": "histogram", "at": [4096]}]
    for name, slowdown in (("old", 1), ("new", 2)):
        run = run_of(suite, name, repeats=3, noise=0.01, twist=lambda *_, by=slowdown: {"slowdown": by}).path
        for file in (run / "plan.json", *run.glob("points/*/*/*/result.json")):
            file.write_text(
                file.read_text().replace('"tool": "fio"', f'"tool": "{GONE}"').replace('"iops"', '"widgets"')
            )
        plan = json.loads((run / "plan.json").read_text())
        plan["meanings"]["widgets"] |= {"label": "widgets made", "main": True}
        (run / "plan.json").write_text(json.dumps(plan))
        for file in run.glob("points/*/*/*/*.stdout"):
            file.write_text("Only that tool could read this.")
    assert {point["tool"] for point in RunFolder(run).plan["points"]} == {GONE}
    return run.parent


def test_it_is_reported_with_its_histogram_and_its_own_metric(results):
    written = write_report(RunFolder(results / "old"))
    assert written.damaged == []
    assert "Widgets made" in Page(written.path.read_text()).text
    assert len(list(results.glob("old/figures/*/*.svg"))) == 2


def test_it_is_compared_by_what_it_says_is_better(results):
    compared = Compared(results, ["old", "new"])
    assert compared.status == 0, compared.output
    totals = {(row["metric"], row["verdict"]) for row in compared.rows if row["direction"] == "total"}
    assert {("widgets", "worse"), ("lat_avg", "worse"), ("lat_pctl_99", "worse")} <= totals


def test_it_is_followed(results):
    output, _, rows = trend_in(results, ["old", "new"], trend_metrics="widgets")
    assert ("Widgets made" in output, {row["metric"] for row in rows}) == (True, {"widgets"}), output


def test_it_is_listed(results):
    for variables, words in (({}, "complete  9/9"), ({"testbed_run": "old"}, "complete, with 9 of 9")):
        status, output = play("playbooks/status.yml", testbed_results_dir=results, **variables)
        assert (status, words in output) == (0, True), output


def test_its_output_is_not_read_again_and_no_point_fails_for_that(results):
    before = {path: path.read_bytes() for path in results.rglob("*") if path.is_file()}
    with pytest.raises(Problem, match=r"acme\.gone"):
        reparse(RunFolder(results / "old"))
    assert {path: path.read_bytes() for path in results.rglob("*") if path.is_file()} == before
