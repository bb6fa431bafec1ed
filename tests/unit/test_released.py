"""What the releases promised and stored still works. Mend the code when one of these fails, not tests/released."""

import csv
import json
import tarfile

import public
import pytest
from playbook import PROJECT, play
from reading import Page

from plugins.plugin_utils.plan.planner import plan_for
from plugins.plugin_utils.results.folder import RunFolder
from plugins.plugin_utils.results.measurements import measurements_of
from plugins.plugin_utils.run.lifecycle import open_run
from plugins.plugin_utils.run.reparse import reparse

RELEASED = PROJECT / "tests/released"
PROMISED = {path.parent.name: json.loads(path.read_text()) for path in sorted(RELEASED.glob("*/public.json"))}


@pytest.mark.parametrize("release", PROMISED)
def test_no_public_name_is_gone(release):
    promised = PROMISED[release]["names"]
    gone = {kind: set(promised.get(kind, [])) - set(names) for kind, names in public.names().items()}
    assert {kind: names for kind, names in gone.items() if names} == {}


@pytest.mark.parametrize("release", PROMISED)
def test_new_columns_come_after_the_old(release):
    columns = PROMISED[release]["names"]["columns"]
    assert public.names()["columns"][: len(columns)] == columns


# The profile adaptive has other times since then. test_as_begun.py shows that its earlier runs still resume.
IDS = {one for promised in PROMISED.values() for one in promised["point ids"].items() if "adaptive" not in one[0]}


@pytest.mark.parametrize(("plan", "ids"), sorted(IDS))
def test_points_keep_their_ids(plan, ids):
    assert public.point_ids(*plan.split()) == ids


@pytest.fixture
def stored(tmp_path):
    for path in RELEASED.glob("*/runs.tar.xz"):
        with tarfile.open(path) as archive:
            for member in (one for one in archive if one.isfile()):
                (tmp_path / member.name).parent.mkdir(parents=True, exist_ok=True)
                (tmp_path / member.name).write_bytes(archive.extractfile(member).read())
    return tmp_path


@pytest.mark.parametrize("run", ["small", "devs"])
def test_a_stored_runs_raw_output_gives_its_numbers_again(stored, run):
    assert reparse(RunFolder(stored / run))[0].endswith(" 0 changed.")


@pytest.mark.parametrize(
    ("run", "shown"),
    [
        ("pair", "write-lat"),
        ("link", "PASS"),
        ("incast", "initiator2"),
        ("procedure", "seq 4KiB write"),
        ("own", "Rtt"),
        ("killed", "Unfinished"),
    ],
)
def test_a_stored_run_of_each_kind_is_reported_and_stays_as_it_was(stored, run, shown):
    then = {path: path.read_bytes() for path in (stored / run).rglob("*.json")}
    status, output = play("playbooks/report.yml", testbed_results_dir=stored, testbed_run=run)
    assert status == 0, output
    assert "DAMAGED" not in output
    assert shown in Page((stored / run / "report.html").read_text()).text
    assert {path: path.read_bytes() for path in then} == then


def test_a_stored_run_reports_and_compares(stored):
    status, output = play("playbooks/report.yml", testbed_results_dir=stored, testbed_run="devs")
    assert status == 0, output
    assert "DAMAGED" not in output
    assert "Failed" in {notice.split()[0] for notice in Page((stored / "devs/report.html").read_text()).notices()}

    again = stored / "again.csv"
    again.write_text((stored / "small/results.csv").read_text().replace("\nsmall,", "\nagain,"))
    samples = [stored / "small", again]
    status, output = play("playbooks/compare.yml", testbed_results_dir=stored, testbed_samples=samples, testbed_run="c")
    assert status == 0, output
    rows = list(csv.DictReader((stored / "c/comparison.csv").read_text().splitlines()))
    assert {float(row["ratio"]) for row in rows} == {1}


def metrics_in(run):
    return [row["metric"] for row in csv.DictReader((run / "results.csv").read_text().splitlines())]


def report(run, **variables):
    status, output = play("playbooks/report.yml", testbed_results_dir=run.parent, testbed_run=run.name, **variables)
    assert status == 0, output
    return Page((run / "report.html").read_text())


def test_a_stored_run_with_a_figure_of_a_retired_metric_is_reported_and_keeps_its_rows(stored):
    run = stored / "pair"
    plan = json.loads((run / "plan.json").read_text())
    figure = {"number": 1, "suite": "pair", "title": "Mine", "sweep": "one", "metric": "rate_margin"}
    plan["figures"] = [figure | {"lines": [{"label": "mix", "series": "mix"}]}]
    (run / "plan.json").write_text(json.dumps(plan))
    before = metrics_in(run)
    assert "rate_margin" in before
    page = report(run)
    assert metrics_in(run) == before
    assert "scatter of the rate" in page.text.lower()
    assert "margin of the mean" not in page.text.lower()


def test_reading_the_raw_output_again_drops_a_retired_metric_and_keeps_the_earlier_table(stored):
    run = stored / "pair"
    before = metrics_in(run)
    report(run, report_reparse=True)
    assert "rate_margin" not in metrics_in(run)
    assert metrics_in(next((run / "reparsed").iterdir())) == before


def test_a_stored_run_resumes_with_its_points_on_hosts_that_have_not_changed(stored):
    folder = RunFolder(stored / "small")
    settings = folder.manifest["settings"] | {"device_names": ["pmem", "nvme"], "may_reboot": False, "margin": 5}
    settings["suites"] = [str(RELEASED / "0.1.0/each_kind.yml")]
    folder = open_run(folder.path, settings, plan_for(settings), folder.manifest["pairs"], folder.manifest["hosts"])
    assert len(folder.manifest["started"]) == 2
    assert [one.status for one in measurements_of(folder)].count("measured") == 6
