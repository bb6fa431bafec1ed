"""A verdict is no surer than its evidence."""

import random
import re
from xml.etree import ElementTree

import pytest
from comparing import Comparison, write_csv
from playbook import PROJECT, play
from reading import Page

from plugins.module_utils.base.problem import Problem
from plugins.plugin_utils.analysis.compare.samples import located
from plugins.plugin_utils.results import tidy

CASES = PROJECT / "tests/cases"


@pytest.fixture
def file(tmp_path):
    return lambda header, rows, name="samples.csv": write_csv(tmp_path / name, header, rows)


@pytest.mark.parametrize(("limit", "fails"), [(5, True), ("", False)])
def test_a_halved_throughput_is_worse_and_fails_the_playbook_under_a_gate(tmp_path, limit, fails):
    given = {"testbed_samples": CASES / "ops_sec.csv", "testbed_results_dir": tmp_path, "compare_fail_beyond": limit}
    status, output = play("playbooks/compare.yml", **given)
    assert (status != 0, "1 key worse" in output, "REGRESSED: 1 regression" in output) == (fails, True, fails)


def two_runs(file, shift):
    levels = (("old", 100), ("new", 100 * shift))
    return Comparison([file("run,metric,value", [(run, "lat", at + 0.01 * n) for run, at in levels for n in range(5)])])


def test_with_one_run_a_side_a_shift_within_the_margin_is_inconclusive_and_all_three_say_why(file):
    comparison = two_runs(file, 1.02)
    assert (comparison.rows[0]["verdict"], comparison.conclusion[:11]) == ("inconclusive", "Cannot tell")
    files = comparison.files()
    caveat = comparison.candidate.caveat
    assert "Each side is one run" in caveat
    assert caveat in comparison.said
    assert caveat in " ".join(Page(files["comparison.html"]).text.split())
    assert caveat in ElementTree.fromstring(files["comparison.xml"]).find("testsuite/system-out").text
    assert two_runs(file, 1.06).rows[0]["verdict"] == "worse"


def test_noise_between_runs_is_seldom_a_change(file):
    def sees_change(chance):
        levels = {(run, key): chance.gauss(1, 0.01) for run in ("old", "new") for key in range(6)}
        rows = [(*key, "lat", level * chance.gauss(1, 0.002)) for key, level in levels.items() for _ in range(5)]
        return any(one.changed for one in Comparison([file("run,key,metric,value", rows)]).candidate.pairing.keys)

    assert sum(sees_change(random.Random(seed)) for seed in range(60)) <= 3


def test_a_run_is_a_sample():
    comparison = Comparison([CASES / "runs-in-one-file.csv"], "kernel")
    (row,) = comparison.rows
    assert (row["n_baseline"], row["verdict"], float(row["p"])) == ("3", "inconclusive", pytest.approx(0.23, abs=0.005))
    assert int(re.search(r"About (\d+) runs a side would show", comparison.conclusion)[1]) > 3


def test_so_it_is_in_files_that_are_labelled(file):
    sides = {
        side: str(
            file("run,metric,value", [(run, "lat", at + run + n / 100) for run in range(3) for n in range(4)], side)
        )
        for side, at in (("a", 100), ("b", 101))
    }
    assert Comparison(sides).rows[0]["n_candidate"] == "3"


def test_when_every_key_is_open_the_headline_says_so_and_what_would_tell(file):
    chance = random.Random(1)
    rows = [(run, key, "lat", chance.lognormvariate(0, 0.5)) for run in "ab" for key in "wxyz" for _ in range(3)]
    conclusion = Comparison([file("run,key,metric,value", rows)]).conclusion
    assert conclusion.startswith("Cannot tell")
    assert 100 < int(conclusion.partition("About ")[2].split()[0].replace(",", "")) < 10_000


def test_a_failed_point_fails_the_gate_under_another_profile_too(suite, run_of):
    old = run_of(suite, "old", repeats=3)
    gone = {"failure": "gone"}
    new = run_of(suite, "new", repeats=3, profile="adaptive", twist=lambda use, _: gone if use["x"] == 4096 else None)
    with pytest.raises(Problem, match="new has no number for"):
        Comparison([old.path, new.path], fail_beyond=5).gate()


def test_a_side_without_a_unit_does_not_take_the_others():
    with pytest.raises(Problem, match="has no unit in others, as in the run new"):
        Comparison([CASES / "unit-blank.csv"])


def test_a_row_that_is_no_sample_is_named_or_refused(file):
    rows = [(run, repeat, "lat", 10 + repeat) for run in "ab" for repeat in (1, 2, 3)]
    comparison = Comparison(
        [file("run,repeat,metric,value", [*rows, ("a", "Mean", "lat", 12), ("Total", "", "lat", 72)])]
    )
    assert (comparison.rows[0]["n_baseline"], len(comparison.record.candidates)) == ("3", 1)
    assert "row 8 is a summary (Mean)" in comparison.record.notes[0]
    with pytest.raises(Problem, match="row 8 has no repeat"):
        Comparison([file("run,repeat,metric,value", [*rows, ("a", "", "lat", 12)])])


def test_files_with_a_column_for_each_metric():
    files = [CASES / "wide-before.csv", CASES / "wide-after.csv"]
    rows = Comparison(files, metrics=["Read_bw", "Write_bw"]).rows
    assert [(row["verdict"], round(float(row["ratio"]), 6)) for row in rows] == [("worse", 0.5)] * 6
    with pytest.raises(Problem, match="name those columns in compare_metrics"):
        Comparison(files)


def test_a_run_with_a_comma_in_its_name(suite, run_of):
    runs = [run_of(suite, name) for name in ("a,b", "a", "c")]
    found = located("a,b, c,a", runs[0].path.parent)
    assert [path.name for path in found[""]] == ["a,b", "c", "a"]


def test_too_many_samples_are_refused_before_they_are_read(file):
    with pytest.raises(Problem, match="more than 300,000 samples"):
        Comparison([file("metric,value", [("m", "not a number")] * (tidy.MOST_ROWS + 1))])


def test_a_misspelt_gate_is_refused_and_a_variable_of_the_users_is_not(tmp_path):
    given = {"testbed_samples": CASES / "samples.csv", "testbed_results_dir": tmp_path, "compare_url": "mine"}
    status, output = play("playbooks/compare.yml", **given, compare_fail_beyound=5)
    assert status != 0
    assert "Did you mean compare_fail_beyond?" in output
    assert list(tmp_path.iterdir()) == []
