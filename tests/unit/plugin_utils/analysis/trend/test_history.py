"""status.yml and trend.yml."""

import csv
import json
import os
import re

import pytest
from comparing import trend_in
from made_up_hosts import hosts
from playbook import play
from reading import Page
from scripted import measure

from plugins.plugin_utils.inputs.overrides import overrides_of
from plugins.plugin_utils.run import controller, folder_lock

NOTE = "=cmd() <script>x</script> {{ 7*7 }}\x1b[2J"


def edit(folder, **changes):
    manifest = folder.manifest | changes
    (folder.path / "manifest.json").write_text(json.dumps(manifest))


def strays_in(results):
    for name, manifest in (("cut", '{"format": 1, "ru'), ("odd", None), ("theirs", "[]")):
        (results / name).mkdir()
        (results / name / ("manifest.json" if manifest else "notes.txt")).write_text(manifest or "")


def test_status_lists_every_run_names_the_rest_and_leaves_a_live_run_alone(start):
    measure(start("dead", note=NOTE))
    live = start("live")
    measure(live)
    claim = controller.claim("someone", "a run")
    claim["controller"]["process"] = list(controller.Process.of(os.getpid()))
    (live.path / folder_lock.NAME).write_text(json.dumps(claim))
    strays_in(live.path.parent)
    before = {path: path.stat().st_mtime_ns for path in live.path.parent.rglob("*")}
    status, output = play("playbooks/status.yml", testbed_results_dir=live.path.parent)
    assert status == 0, output
    rows = {line.split()[0]: line.split()[3:] for line in output.splitlines() if line.startswith(("dead ", "live "))}
    assert rows["live"] == ["running", "1/2", "mine", "a,t"]
    assert " ".join(rows["dead"]) == "interrupted 1/2 mine a,t =cmd() <script>x</script> {{ 7*7 }} [2J"
    for words in ("cut is damaged", "theirs is damaged", "odd is not a run", "are left", "mine/reads  1/2"):
        assert words in output
    assert {path: path.stat().st_mtime_ns for path in live.path.parent.rglob("*")} == before


def test_trend_finds_a_step_in_the_order_of_time_and_names_what_changed(suite, run_of, tmp_path):
    for day in range(1, 11):
        found = hosts()
        found["right"]["system"]["kernel"] = "6.1.0" if day < 7 else "6.12.0"
        folder = run_of(
            suite,
            f"run{11 - day}",
            found=found,
            noise=0.005,
            twist=lambda *_, day=day: {"slowdown": 1 if day < 7 else 1.2},
        )
        edit(
            folder, started=[f"2027-01-{day:02}T00:00:00+00:00"], settings=folder.manifest["settings"] | {"note": NOTE}
        )
    strays_in(tmp_path / "results")
    status, output = play(
        "playbooks/trend.yml", testbed_results_dir=tmp_path / "results", testbed_run="trend", trend_metrics="lat_avg"
    )
    assert status == 0, output
    for words in (
        "3 of 3 tracks",
        "Between run5 and run4",
        "right, Kernel: Release went from 6.1.0 to 6.12.0",
        "cut is damaged",
        "worse",
    ):
        assert words in output
    page = Page((tmp_path / "results/trend/trend.html").read_text())
    assert (len(page.figures), page.body.find(".//script")) == (3, None)
    with (tmp_path / "results/trend/trend.csv").open() as table:
        rows = list(csv.DictReader(table))
    assert [float(row["step_percent"]) for row in rows if row["step_percent"]] == pytest.approx([20] * 3, abs=1.5)
    assert {row["note"] for row in rows} == {f"'{NOTE}"}


def test_a_trend_without_a_step_still_gives_its_values(suite, run_of):
    runs = [run_of(suite, f"run{by}", twist=lambda *_, by=by: {"slowdown": by}) for by in (1, 2)]
    for day, folder in enumerate(runs, 1):
        edit(folder, started=[f"2027-01-{day:02}T00:00:00+00:00"])
    _, first, *others, _ = trend_in(runs[0].path.parent, trend_metrics="lat_avg")[0].splitlines()
    last, least, most = map(float, re.search(r"(\S+) µs in the latest of 2 runs, .* (\S+) to (\S+)\.", first).groups())
    assert (last, most / least, len(others)) == (most, pytest.approx(2, rel=0.01), 2)


def test_overrides_are_named_without_their_secrets():
    hostvars = {
        "a": {"roce_mtu": 9000, "fio_source": "https://me:secret@example.org/fio.git", "mine": 1},
        "b": {"roce_mtu": 9000},
    }
    assert overrides_of(["a", "b"], hostvars) == {"fio_source": "set on a", "roce_mtu": "9000"}
