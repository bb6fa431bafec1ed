"""The comparison and the trend say of a stored adaptive run what its own summary.csv says."""

import pandas as pd
import pytest
from comparing import Compared, Comparison, trend_in
from made_up_sampled import LONG, LONGER_PROBE, PROBE, SHORT, as_sampled

from plugins.plugin_utils.analysis.summary_table import write_tables
from plugins.plugin_utils.results.measurements import measurements_of

COUNTS = {4096: 4, 8192: 6, 16384: 8}


def unequal(use):
    return [PROBE] + [SHORT] * (COUNTS[use["x"]] - 1)


@pytest.fixture
def sampled(suite, run_of):
    def run(name, repeats_of=unequal, noise=0.005, **other):
        folder = as_sampled(run_of(suite, name, repeats=8, noise=noise, **other), repeats_of)
        write_tables(folder, measurements_of(folder))
        return folder.path

    return run


def means_in(run, metric):
    return list(pd.read_csv(run / "summary.csv").query(f"metric == '{metric}'")["mean"])


def column(rows, name, metric):
    return [float(row[name]) for row in rows if row["metric"] == metric]


def one_slow_start(_use, repeat):
    return {"slowdown": 2 if repeat == 2 else 1}


@pytest.mark.parametrize("metric", ["lat_avg", "lat_pctl_99"])
def test_each_mean_is_that_of_the_runs_summary(sampled, tmp_path, metric):
    runs = [sampled(name, twist=one_slow_start) for name in "abc"]
    first, second, last = (means_in(run, metric) for run in runs)
    for sides, before in (
        (runs[1:], second),
        ({"history": ["a", "b"], "tonight": "c"}, [(a + b) / 2 for a, b in zip(first, second, strict=True)]),
    ):
        rows = Compared(tmp_path / "results", sides).rows
        assert column(rows, "mean_baseline", metric) == pytest.approx(before)
        assert column(rows, "mean_candidate", metric) == pytest.approx(last)
    for named in ((), {"all": ["a", "b", "c"]}):
        _, _, rows = trend_in(tmp_path / "results", named, trend_metrics=metric)
        assert sorted(column(rows, "value", metric)) == pytest.approx(sorted(first + second + last))


def test_a_run_and_its_results_csv_give_the_same_intervals(sampled):
    runs = [sampled(name) for name in "ab"]
    of_runs, of_files = (Comparison(given).rows for given in (runs, [run / "results.csv" for run in runs]))
    assert column(of_files, "ci_high", "lat_avg") == pytest.approx(column(of_runs, "ci_high", "lat_avg"), rel=1e-3)


def test_a_percentile_counts_the_operations_of_all_repeats(sampled):
    # A repeat then has about 500,000 operations, and the 99.999th percentile needs a million.
    runs = [sampled(name, twist=lambda *_: {"slowdown": 40}) for name in "ab"]
    assert len(column(Comparison(runs).rows, "ratio", "lat_pctl_99.999")) == 3
    assert not column(Comparison([run / "results.csv" for run in runs]).rows, "ratio", "lat_pctl_99.999")


def test_some_repeats_of_a_point_have_their_own_mean(sampled):
    runs = [sampled(name, twist=one_slow_start) for name in "ab"]
    rows = Comparison(runs, "repeat", metrics=["lat_avg"]).candidate.pairing.keys
    assert [one.ratio for one in rows] == pytest.approx([2] * 3, rel=0.02)


def test_a_point_whose_ramp_proved_too_short_is_not_judged_or_followed(sampled, tmp_path):
    for name in "abcde":
        sampled(name)
    sampled("z", lambda use: [SHORT] * 3 if use["x"] == 4096 else [LONG, LONG, LONGER_PROBE])
    done = Compared(tmp_path / "results", (), compare_history=5, compare_fail_beyond=5)
    assert (done.gate, "a ramp that proved too short: 1 point" in done.output) == ("cannot tell", True)
    output, _, rows = trend_in(tmp_path / "results", trend_metrics="lat_avg")
    assert ([row["x"] for row in rows if row["run"] == "z"], "too short" in output) == (["8192", "16384"], True)


def test_a_lost_histogram_is_named(sampled, tmp_path):
    runs = [sampled(name) for name in "ab"]
    next(runs[1].glob("points/*/*/1/histogram*")).unlink()
    assert "b: the percentiles of 1 point on left--right are not pooled" in Compared(tmp_path, runs).output


def test_a_percentile_is_not_promised_the_precision_of_a_main_metric(sampled, tmp_path):
    runs = [sampled(name, noise=0.03) for name in "ab"]
    rows = Compared(tmp_path, runs, compare_fail_beyond=5).rows
    advised = [float(row["precision_needed"] or 0) for row in rows if row["metric"] == "lat_pctl_99"]
    of_mean = [float(row["precision_needed"] or 0) for row in rows if row["metric"] == "lat_avg"]
    assert max(advised) < max(of_mean)
