"""A run counts once in a comparison, however often it was copied, and one that cannot be read is named."""

import json
import shutil

import pytest
from comparing import Compared, write_csv


@pytest.fixture
def results(suite, run_of):
    runs = [run_of(suite, name, noise=0.01) for name in ("a1", "a2", "b1", "b2")]
    return runs[0].path.parent


def counts(done):
    assert done.status == 0, done.output
    return {(row["n_baseline"], row["n_candidate"]) for row in done.rows}


@pytest.mark.parametrize("side", ["old", "new"])
def test_a_copy_is_named_and_is_no_further_sample(results, side):
    shutil.copytree(results / "a1", results / "0-backup")
    sides = {"old": ["a1", "a2"], "new": ["b1", "b2"]}
    sides[side].insert(0, "0-backup")
    done = Compared(results, sides)
    assert counts(done) == {("2", "2")}
    assert all("0-backup is a copy of a1" in text for text in (done.output, done.page.text))


def test_of_a_run_that_was_copied_and_then_resumed_the_resumed_one_counts(results):
    shutil.copytree(results / "a1", results / "resumed")
    manifest = json.loads((results / "a1/manifest.json").read_text())
    (results / "resumed/manifest.json").write_text(json.dumps(manifest | {"started": manifest["started"] * 2}))
    shutil.rmtree(next((results / "a1/points").glob("*/*")))
    done = Compared(results, {"old": ["a1", "resumed", "a2"], "new": ["b1", "b2"]})
    assert (counts(done), "a1 is a copy of resumed" in done.output) == ({("2", "2")}, True)


def test_a_runs_own_csv_file_is_a_copy(results):
    done = Compared(results, {"old": ["a1", "a2", str(results / "a1/results.csv")], "new": ["b1", "b2"]})
    assert (counts(done), "results is a copy of a1" in done.output) == ({("2", "2")}, True)


def test_a_run_is_not_compared_with_its_copy(results):
    shutil.copytree(results / "a1", results / "again")
    done = Compared(results, ["a1", "again"])
    assert (done.status != 0, "again is a copy of a1" in done.output) == (True, True)


def test_a_copied_file_counts_once(tmp_path):
    values = {"a": 1, "a (copy)": 1, "b": 2}
    a, again, b = (
        str(write_csv(tmp_path / f"{name}.csv", "metric,value", [("lat", value + n / 10) for n in range(3)]))
        for name, value in values.items()
    )
    done = Compared(tmp_path, {"old": [a, again], "new": [b]})
    assert (counts(done), "a (copy) is a copy of a" in done.output) == ({("3", "3")}, True)


@pytest.mark.parametrize("file", ["manifest.json", "plan.json"])
@pytest.mark.parametrize("content", ["{", None])
def test_a_run_that_cannot_be_read_is_named_and_the_others_are_compared(results, file, content):
    if content:
        (results / "b2" / file).write_text(content)
    else:
        (results / "b2" / file).unlink()
    done = Compared(results, {"old": ["a1", "a2"], "new": ["b1", "b2"]})
    assert (counts(done), "b2 is " in done.page.text) == ({("2", "1")}, True)


def test_another_run_does_not_take_the_place_of_a_baseline_that_cannot_be_read(results):
    (results / "a1/plan.json").write_text("{")
    done = Compared(results, ["a1", "b1", "b2"])
    assert (done.status != 0, "a1 has no samples" in done.output) == (True, True)


def test_a_run_with_its_own_csv_file_is_one_side(results):
    done = Compared(results, ["a1", results / "a1/results.csv", "b1"])
    assert {row["candidate"] for row in done.rows} == {"b1"}
    assert "results is a copy of a1" in done.output


def test_a_copy_that_was_resumed_under_another_name_is_no_other_side(results):
    shutil.copytree(results / "a1", results / "resumed")
    manifest = json.loads((results / "a1/manifest.json").read_text())
    manifest |= {"run": "resumed", "started": manifest["started"] * 2}
    (results / "resumed/manifest.json").write_text(json.dumps(manifest))
    shutil.rmtree(next((results / "a1/points").glob("*/*")))
    done = Compared(results, ["a1", "resumed"], compare_fail_beyond=5)
    assert (done.gate, "resumed is a copy of a1" in done.output) == ("cannot tell", True)


def test_runs_of_one_name_with_equal_numbers_are_no_copies(suite, run_of, tmp_path):
    paths = [str(run_of(suite, f"{night}/nightly").path) for night in range(4)]
    assert counts(Compared(tmp_path, {"old": paths[:2], "new": paths[2:]})) == {("2", "2")}
