"""Comparisons, from samples to the files that they leave."""

import csv
import io
import random
from decimal import Decimal
from xml.etree import ElementTree

import pytest
from comparing import Compared, Comparison, write_csv
from playbook import PROJECT
from reading import Page

from plugins.module_utils.base.problem import Problem
from plugins.plugin_utils.render.page_files import write_page

PUBLISHED = PROJECT / "tests/published"


@pytest.fixture
def table(tmp_path):
    def write(rows, header="run,key,metric,value", name="samples"):
        return [write_csv(tmp_path / f"{name}.csv", header, rows)]

    return write


@pytest.fixture
def sides(table):
    def compare(old, new, metric="latency", **rules):
        rows = [(run, "k", metric, value) for run, values in (("old", old), ("new", new)) for value in values]
        return Comparison(table(rows), **rules)

    return compare


def published_results():
    with (PUBLISHED / "mglru-expected.csv").open() as stream:
        return list(csv.DictReader(stream))


def test_all_18_published_mglru_results_to_the_printed_digits():
    samples = [PUBLISHED / "mglru-samples.csv"]
    ours = {
        "baseline_vs_patched": Comparison(samples, "kernel"),
        "jobs1_vs_jobs2": Comparison(samples, "jobs_per_cpu", 1),
    }
    assert len(published_results()) == 18
    for expected in published_results():
        keys = dict(key.split("=") for key in expected["keys"].split(";")) | {"metric": expected["metric"]}
        (row,) = [row for row in ours[expected["comparison"]].rows if keys.items() <= row.items()]
        assert row["significant"] == expected["significant"]
        # There, t and its interval are the baseline minus the candidate.
        found = {**row, "t": -float(row["t"]), "ci_low": -float(row["ci_high"]), "ci_high": -float(row["ci_low"])}
        for name in ("t", "df", "ci_low", "ci_high", "pct_low", "pct_high"):
            printed = expected[name] and Decimal(expected[name])
            assert (found[name] and Decimal(found[name]).quantize(printed)) == printed, (name, expected)


def test_the_columns_are_the_keys_and_then_the_statistics(sides):
    assert list(sides([1, 2], [3, 4]).rows[0])[:9] == [
        *("key", "metric", "t", "df", "ci_low", "ci_high", "pct_low", "pct_high", "significant")
    ]


@pytest.mark.parametrize(
    ("old", "new", "metric", "verdict"),
    [
        ([10, 10.1, 9.9], [12, 12.1, 11.9], "latency", "worse"),
        ([10, 10.1, 9.9], [12, 12.1, 11.9], "throughput", "better"),
        ([10, 10.1, 9.9], [12, 12.1, 11.9], "score", "inconclusive"),
        ([10, 10.1, 9.9], [10.1, 10, 10], "latency", "unchanged"),
        ([10, 14, 6], [12, 16, 8], "latency", "inconclusive"),
        ([10, 10.001, 9.999], [10.02, 10.021, 10.019], "latency", "unchanged"),
        # Percentiles come in bins, 1.6% apart.
        ([128] * 3, [128] * 3, "latency", "unchanged"),
        ([128] * 3, [130] * 3, "latency", "unchanged"),
        ([128] * 3, [256] * 3, "latency", "worse"),
        ([0] * 3, [0] * 3, "errors", "unchanged"),
        ([0] * 3, [7, 8, 9], "errors", "worse"),
    ],
)
def test_verdicts(sides, old, new, metric, verdict):
    comparison = sides(old, new, metric)
    assert comparison.rows[0]["verdict"] == verdict
    assert not any(word in text for text in comparison.files().values() for word in (",nan", "inf,", ">nan", "None"))


@pytest.mark.parametrize("keys", [1, 30])
def test_the_smallest_change_that_could_show_is_where_significance_begins(table, keys):
    def first_row(shift):
        samples = [(run, key, value) for run in "ab" for key in range(keys) for value in (100, 102, 98, 101)]
        return Comparison(
            table([(run, key, "lat", value + shift * ((run, key) == ("b", 0))) for run, key, value in samples])
        ).rows[0]

    least = float(first_row(0)["detectable"])
    assert [first_row(share * least)["significant"] for share in (0.99, 1.01)] == ["false", "true"]


def test_the_user_says_which_way_is_better_in_any_letter_case(table, tmp_path):
    rows = [(run, "k", "IOPS", at + n / 10) for run, at in (("old", 10), ("new", 20)) for n in range(3)]
    assert Compared(tmp_path, table(rows), compare_better={"Iops": "lower"}).rows[0]["verdict"] == "worse"


def test_one_sample_a_side_gives_the_ratio_and_passes_no_gate(sides):
    comparison = sides([10], [15], fail_beyond=5)
    (row,) = comparison.rows
    assert (row["ratio"], row["t"], row["significant"], row["verdict"]) == ("1.5", "", "false", "inconclusive")
    assert "ratio 1.50; cannot test" in comparison.said
    with pytest.raises(Problem, match="CANNOT TELL"):
        comparison.gate()


def noisy(table, seed, shift=lambda series, x: 1, series=8, passes=0.0, **rules):
    chance = random.Random(seed)
    levels = {(run, repeat): chance.gauss(1, passes) for run in ("old", "new") for repeat in range(5)}
    rows = [
        (run, f"s{one}", x, repeat, "lat", x * level * chance.gauss(1, 0.02) * (shift(one, x) if run == "new" else 1))
        for (run, repeat), level in levels.items()
        for one in range(series)
        for x in range(1, 21)
    ]
    return Comparison(table(rows, "run,load,x,repeat,metric,value"), **rules)


@pytest.mark.parametrize(("passes", "said"), [(0, "No significant change."), (0.03, "Cannot tell")])
def test_the_same_set_up_is_no_change_though_some_keys_alone_would_say_otherwise(table, passes, said):
    comparisons = [noisy(table, seed, passes=passes) for seed in range(4)]
    assert {one.conclusion.partition(":")[0] for one in comparisons} == {said}
    assert any(float(row["p"]) < 0.05 for one in comparisons for row in one.rows)


def test_a_shift_too_small_for_any_key_shows_in_its_series(table):
    def shift(series, _x):
        return 1.015 if series == 3 else 1

    assert noisy(table, 0, shift).conclusion.startswith("Cannot tell: the sides differ")
    comparison = noisy(table, 0, shift, margin=0.5)
    assert comparison.conclusion == "1 series worse."
    (shifted,) = [one for one in comparison.candidate.pairing.series if one.changed]
    assert shifted.keys == {"load": "s3"}
    assert shifted.percent(shifted.test.low) < 1.5 < shifted.percent(shifted.test.high)


def test_one_large_change_does_not_pass_for_a_shared_one(table):
    assert noisy(table, 0, lambda series, x: 2 if x == 7 else 1, series=1).conclusion == "1 key worse."


@pytest.mark.parametrize(("threshold", "failures"), [(15, 1), (25, 0)])
def test_the_gate_and_junit_fail_beyond_the_threshold(sides, threshold, failures):
    comparison = sides([10, 10.1, 9.9], [12, 12.1, 11.9], fail_beyond=threshold)
    junit = ElementTree.fromstring(comparison.files()["comparison.xml"])
    assert (junit.get("tests"), junit.get("failures"), len(junit.findall(".//failure"))) == (
        "1",
        str(failures),
        failures,
    )
    if failures:
        with pytest.raises(Problem, match="1 regression beyond 15%"):
            comparison.gate()
    else:
        comparison.gate()


def test_files_are_runs_and_letter_case_tells_no_keys_apart(table):
    files = [
        table([(key, metric, value + 0.1 * n) for n in range(3)], "key,metric,value", name)[0]
        for name, key, metric, value in (("a", "Rand", "IOPS", 10), ("b", "RAND", "iops", 20), ("c", "rand", "Iops", 5))
    ]
    rows = Comparison(files, baseline=str(files[1])).rows
    assert [(row["baseline"], row["candidate"], row["verdict"]) for row in rows] == [
        ("b", "a", "worse"),
        ("b", "c", "worse"),
    ]


def test_a_bare_off_in_yaml_names_the_baseline(table):
    rows = [(state, "bw", value) for state in ("on", "off") for value in (1, 2)]
    assert Comparison(table(rows, "ddio,metric,value"), "ddio", False).rows[0]["baseline"] == "off"


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ([("a", "k", "us", 1)], {}, "the column run has only 'a'"),
        ([("a", "k", "us", 1), ("b", "k", "us", 1)], {"by": "kye"}, "Did you mean key"),
        ([("old", "k", "us", 1), ("b", "k", "us", 1)], {"baseline": "olde"}, "Did you mean old"),
        ([("a", "mon", "us", 1), ("b", "tue", "us", 1)], {}, "key has 'mon' in a and 'tue' in b.*compare_ignore"),
        ([("a", "k", "Mb/s", 1), ("b", "k", "MB/s", 1)], {}, "in 'Mb/s' in samples and in 'MB/s'"),
    ],
)
def test_what_cannot_be_compared_is_refused(table, rows, options, message):
    with pytest.raises(Problem, match=f"(?s){message}"):
        Comparison(table([("m", *row) for row in rows], "metric,run,key,unit,value"), **options)


def test_a_column_can_be_ignored(table):
    rows = [(run, f"{run}{day}", "bw", day) for run in "ab" for day in (1, 2)]
    assert Comparison(table(rows), ignored=["Key"]).rows[0]["n_baseline"] == "2"


def test_text_from_files_stays_text(table):
    hostile = '=cmd()</svg><script>"$a_$"\x01'
    rows = [(run, hostile, hostile, value) for run in ("a", hostile) for value in (1, 2)]
    files = Comparison(table(rows, "run,t,metric,value")).files()
    page = Page(files["comparison.html"])
    assert page.root.find(".//script") is None
    assert hostile[:-1] in page.text
    assert hostile[:-1] in ElementTree.fromstring(files["comparison.xml"]).find(".//testcase").get("classname")
    (row,) = csv.DictReader(io.StringIO(files["comparison.csv"]))
    assert row["key_t"] == row["metric"] == row["candidate"] == f"'{hostile}"


def test_only_an_earlier_comparison_is_replaced(sides, tmp_path):
    files = sides([1, 2], [3, 4]).files()
    for _ in range(2):
        write_page("comparison", tmp_path / "ours", files)
    (tmp_path / "changed.yml").write_text("theirs")
    with pytest.raises(Problem, match="not from an earlier comparison"):
        write_page("comparison", tmp_path, files)
    assert (tmp_path / "changed.yml").read_text() == "theirs"


STEADY = [(run, "steady", "lat", value) for run in ("old", "new") for value in (10, 10.1, 9.9)]
OLD = [("old", "other", "lat", value) for value in (10, 10.1, 9.9)]


@pytest.mark.parametrize(
    ("new", "doubt", "refusal"),
    [
        ([], "new has no number for 1 key", "no number for other lat"),
        ([30], "1 of 2 keys, 1 of them with one sample", "ratio 3.00"),
        ([15, 30, 45], "Inconclusive: 1 of 2 keys", "repeats a side would tell"),
    ],
)
def test_what_could_hide_a_regression_is_said_and_is_not_green(table, new, doubt, refusal):
    comparison = Comparison(table(STEADY + OLD + [("new", "other", "lat", one) for one in new]), fail_beyond=5)
    said = comparison.said
    assert doubt in said
    assert ("ratio 3.00" in said) == bool(new)
    assert "notice good" not in comparison.files()["comparison.html"]
    assert "notice good" in Comparison(table(STEADY), fail_beyond=5).files()["comparison.html"]
    with pytest.raises(Problem, match=refusal):
        comparison.gate()


def test_files_that_share_a_run_are_said_to_be_pooled(table):
    comparison = Comparison(table(STEADY, name="monday") + table(STEADY[::-1], name="tuesday"))
    assert "are pooled" in comparison.candidate.pairing.notes[0]
