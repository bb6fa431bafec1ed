"""Raw output is the truth, and can be read again."""

import json
import re

import pytest
from made_up import make_run
from made_up_hosts import change, hosts
from playbook import play
from scripted import PAIR, measure, outcome, slot

from plugins.module_utils.base.problem import Problem
from plugins.plugin_utils.model.flows import buffers_of
from plugins.plugin_utils.results.folder import RunFolder
from plugins.plugin_utils.results.measurements import measurements_of
from plugins.plugin_utils.run.reparse import reparse
from plugins.plugin_utils.tools.fio import base, fio_output


def files_of(folder):
    return {path: path.read_bytes() for path in folder.path.rglob("*") if path.is_file()}


def statuses(folder):
    return [one.status for one in measurements_of(RunFolder(folder.path))]


@pytest.mark.parametrize("suite", ["regression", "replication", "network", "storage", "pagecache"])
def test_a_sound_run_of_any_tool_stays_as_it_is(tmp_path, suite):
    found = hosts()
    change(found["left"], pmem=buffers_of(found["right"])[0])
    folder = make_run(tmp_path / "run", [suite], "smoke", found=found)
    before = files_of(folder)
    assert reparse(folder) == [
        f"Read the raw output of {statuses(folder).count('measured')} measurements again: 0 changed."
    ]
    assert files_of(folder) == before


def test_a_parsers_fix_reaches_failed_points_and_wrong_numbers_and_the_earlier_results_are_kept(
    suite, run_of, monkeypatch
):
    calls = iter(range(9))

    def faulty(text):
        if next(calls) == 0:
            raise Problem("The parser is wrong.")
        return [
            row | {"value": 2 * row["value"]} if row["metric"] == "bw_avg" else row for row in fio_output.parse(text)
        ]

    right = run_of(suite, "right")
    with monkeypatch.context() as patch:
        patch.setattr(base, "parse", faulty)
        folder = run_of(suite)
    table, finished = (folder.path / "results.csv").read_text(), folder.manifest["finished"]
    before = files_of(folder)
    assert reparse(folder, dry=True)[-1].endswith("3 would change.")
    assert files_of(folder) == before

    status, output = play("playbooks/report.yml", testbed_run=folder.path, report_reparse="true")
    assert status == 0, output
    assert output.count("failed, and is now measured") == 1
    assert output.count("read bw_avg ") == 2
    now, due = (re.sub(r",\d{4}-[^,]+", "", (one.path / "results.csv").read_text()) for one in (folder, right))
    assert now == due.replace("\nright,", "\nrun,")
    manifest = RunFolder(folder.path).manifest
    assert (manifest["counts"]["measured"], manifest["finished"]) == (3, finished)
    (earlier,) = (folder.path / "reparsed").iterdir()
    assert (earlier / "results.csv").read_text() == table
    kept = sorted(json.loads(path.read_text())["status"] for path in earlier.glob("points/*/*/1/result.json"))
    assert kept == ["failed", "measured", "measured"]


def test_a_number_that_its_output_does_not_bear_out_is_taken_back(suite, run_of):
    folder = run_of(suite)
    first, second = (
        folder.point_folder("left--right", point["id"]).path / "client.stdout" for point in folder.plan["points"][:2]
    )
    first.write_text(first.read_text()[:200])
    second.unlink()
    lines = reparse(folder)
    assert "was measured, and now fails: fio's report is cut" in lines[0]
    assert "its raw output is gone, so it stays" in lines[1]
    assert statuses(folder) == ["failed", "measured", "measured"]


@pytest.mark.parametrize(
    "fault",
    [
        {"collect": Problem("The lease is lost.")},
        {"collect": {"rebooted": True}},
        {"collect": outcome(disturbances=["the MTU went from 4200 to 1500"])},
    ],
)
def test_a_point_that_failed_for_another_reason_stays_failed(start, fault):
    folder = start()
    cause = measure(folder, **fault)["cause"]
    reparse(folder)
    assert slot(folder).result()["cause"] == cause
    assert PAIR["name"] not in (folder.path / "results.csv").read_text()


def test_a_replica_that_was_never_checked_gets_no_number(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(base, "parse", lambda _: (_ for _ in ()).throw(Problem("The parser is wrong.")))
        folder = make_run(tmp_path / "run", ["replication"], "smoke", series="librpma-apm")
    reparse(folder)
    assert statuses(folder) == ["failed", "failed"]


def test_histograms_that_are_lost_are_rebuilt(suite, run_of):
    folder = run_of(suite)
    file = measurements_of(folder)[0].place_in(folder).path / "histograms.json"
    whole = file.read_bytes()
    file.unlink()
    with pytest.raises(Problem, match=r"histograms\.json cannot be read"):
        measurements_of(folder)[0].histograms(folder)
    assert reparse(folder)[0].endswith("its histograms have changed")
    assert file.read_bytes() == whole
