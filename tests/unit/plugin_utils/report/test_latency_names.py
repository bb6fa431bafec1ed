"""The latencies of release 2f1b925 are compared and shown as what they were."""

import csv
import json
import shutil
import tarfile

import pytest
from playbook import PROJECT, play
from reading import Page

from plugins.plugin_utils.render.report import write_report
from plugins.plugin_utils.results.folder import RunFolder


@pytest.fixture
def stored(tmp_path):
    with tarfile.open(PROJECT / "tests/released/2f1b925/runs.tar.xz") as archive:
        for member in (one for one in archive if one.isfile() and one.name.startswith(("pair/", "own/"))):
            (tmp_path / member.name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / member.name).write_bytes(archive.extractfile(member).read())
    return tmp_path


def as_of_today(stored, run, series, prefix):
    """A later run with the same numbers under today's names. From due, its latencies are a hundred times as long."""
    shutil.copytree(stored / run, stored / "new")
    folder = RunFolder(stored / "new")
    later = {"run": "new", "started": ["2030-01-01T00:00:00+00:00"]}
    (folder.path / "manifest.json").write_text(json.dumps(folder.manifest | later))
    points = [
        one for one in folder.plan["points"] if one["uses"][0]["series"] == series and one["uses"][0]["x"] != "peak"
    ]
    for file in (file for one in points for file in folder.path.glob(f"points/*/{one['id']}/*/result.json")):
        result = json.loads(file.read_text())
        old = [row for row in result["metrics"] if row["metric"].startswith("lat_")]
        result["metrics"] = [row for row in result["metrics"] if row not in old]
        result["metrics"] += [row | {"metric": prefix + row["metric"]} for row in old]
        result["metrics"] += [row | {"value": 100 * row["value"]} for row in old if prefix == "issue_"]
        file.write_text(json.dumps(result))


@pytest.mark.parametrize("chosen", [{}, {"compare_metrics": "lat_avg"}])
@pytest.mark.parametrize(("run", "series", "prefix"), [("pair", "write-lat", "half_"), ("own", "offered", "issue_")])
def test_like_is_compared_with_like(stored, run, series, prefix, chosen):
    as_of_today(stored, run, series, prefix)
    status, output = play(
        "playbooks/compare.yml", testbed_results_dir=stored, testbed_samples=[run, "new"], testbed_run="c", **chosen
    )
    assert status == 0, output
    rows = list(csv.DictReader((stored / "c/comparison.csv").read_text().splitlines()))
    assert f"{prefix}lat_avg" in {row["metric"] for row in rows if row["series"] == series}
    assert {float(row["ratio"]) for row in rows if row["ratio"]} == {1}


@pytest.mark.parametrize(("run", "words"), [("pair", "Mean half round trip"), ("own", "timed from when it is issued")])
def test_the_report_of_such_a_run_says_what_they_were(stored, run, words):
    assert words in Page(write_report(RunFolder(stored / run)).path.read_text()).text
