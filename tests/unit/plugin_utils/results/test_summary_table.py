"""summary.csv has the mean of each point's repeats, and both tables have the totals of a mix."""

import pandas as pd
import pytest
import scipy
from made_up import make_run
from reading import figure, report

from plugins.plugin_utils.analysis.summary_table import has_whole_tables, write_tables
from plugins.plugin_utils.model.metrics import percentile
from plugins.plugin_utils.results.combine import merged
from plugins.plugin_utils.results.measurements import measurements_of

KEYS = ["pair", "point", "direction", "metric"]


def tables(folder):
    write_tables(folder, measurements_of(folder))
    return pd.read_csv(folder.path / "results.csv"), pd.read_csv(folder.path / "summary.csv")


@pytest.fixture
def mixed(suite):
    """Two of its sweeps share a point."""
    suite["sweeps"]["again"] = {"x": "bs", "values": ["4KiB"]}
    suite["series"]["mix"] = {"tool": "fio", "parameters": suite["series"]["reads"]["parameters"] | {"rw": "randrw"}}
    return suite


def test_each_pair_point_direction_and_metric_has_one_row_with_students_interval(mixed, run_of):
    def fails_once(use, repeat):
        return {"failure": "No."} if (use["x"], repeat) == (8192, 2) else None

    results, summary = tables(run_of(mixed, repeats=4, pairs=2, noise=0.01, twist=fails_once))
    assert results.duplicate.any()
    repeats = results.query("not duplicate").groupby(KEYS).value
    summary = summary.set_index(KEYS).sort_index()
    assert list(summary.index) == list(repeats.groups)
    assert (list(summary.repeats), set(summary.repeats), set(summary.sweep)) == (list(repeats.size()), {3, 4}, {"size"})
    # A percentile is not a mean.
    repeats = results.query("not duplicate and few_samples.isna()").groupby(KEYS).value
    summary = summary.query("few_samples.isna()")
    margin = scipy.stats.t.ppf(0.975, repeats.size() - 1) * repeats.sem()
    for column, due in {
        "mean": repeats.mean(),
        "low": repeats.mean() - margin,
        "high": repeats.mean() + margin,
    }.items():
        assert list(summary[column]) == pytest.approx(list(due))


def test_one_repeat_has_no_interval(suite, run_of):
    results, summary = tables(run_of(suite))
    assert (list(summary["mean"]), set(summary.repeats)) == (list(results.value), {1})
    assert summary[["low", "high"]].isna().all(axis=None)


def test_the_cells_of_a_grid_are_only_in_results_csv(tmp_path):
    results, summary = tables(make_run(tmp_path / "run", ["storage"], "smoke", sweeps="dirth"))
    assert results.part.notna().any()
    assert list(summary["mean"]) == list(results.query("not duplicate and part.isna()").value)


def test_what_differs_between_repeats_is_not_hidden(suite, run_of):
    folder = run_of(suite, repeats=2)
    place = folder.point_folder("left--right", folder.plan["points"][0]["id"], 2)
    result = place.result()
    result["conditions"] |= {"persistent": "unverified", "flush": "APM", "emulated": True}
    place.finish(result)
    first, *_, last = tables(folder)[1].itertuples()
    assert (first.flush, first.emulated, last.flush, last.emulated) == ("none or APM", True, "none", False)


def test_the_total_of_a_mix_is_marked_so_that_a_sum_can_leave_it_out(mixed, run_of):
    results, summary = tables(run_of(mixed))
    for table, column in ((results, "value"), (summary, "mean")):
        rates = table.query("series == 'mix' and x == 8192 and metric == 'iops'").set_index("direction")
        assert dict(rates.combined) == {"read": False, "write": False, "total": True}
        assert rates[column]["total"] == pytest.approx(rates.query("not combined")[column].sum())
    assert not results.query("series == 'reads'").combined.any()


@pytest.mark.parametrize("name", ["results.csv", "summary.csv"])
def test_a_table_that_is_cut_or_gone_is_not_whole(mixed, run_of, name):
    folder = run_of(mixed)
    tables(folder)
    file, measurements = folder.path / name, measurements_of(folder)
    assert has_whole_tables(folder, measurements)
    file.write_text("".join(file.read_text().splitlines(keepends=True)[:-1]))
    assert not has_whole_tables(folder, measurements)
    file.unlink()
    assert not has_whole_tables(folder, measurements)


@pytest.mark.parametrize("direction", ["read", "total"])
def test_a_percentile_is_that_of_the_operations_of_all_repeats(mixed, run_of, direction):
    folder = run_of(mixed, repeats=3, series="mix", x="bs=4k", twist=lambda _, repeat: {"slowdown": repeat})
    results, summary = (one.query(f"metric == 'lat_pctl_99' and direction == '{direction}'") for one in tables(folder))
    stored = (one.histograms(folder) for one in measurements_of(folder))
    whole = merged(own for one in stored for name, own in one.items() if direction in (name, "total"))
    (row,) = summary.itertuples()
    assert row.low < row.mean == percentile(whole, 99) < row.high
    assert row.mean > 1.2 * results.value.mean()
    assert results.value.nunique() == 3


def test_the_operations_of_all_repeats_count_towards_a_percentile(suite, run_of):
    suite["timing"] = {"ramp": 0, "runtime": 2}
    results, summary = (
        one.query("metric == 'lat_pctl_99.999' and x == 4096") for one in tables(run_of(suite, repeats=2))
    )
    assert (list(results.few_samples), list(summary.few_samples)) == ([True, True], [False])


def test_without_histograms_each_repeat_needs_enough_operations(suite, run_of):
    suite["series"]["reads"] = {"tool": "perftest", "parameters": {"test": "ib_read_lat", "iterations": 6000}}
    folder = run_of(suite, repeats=3, noise=0.1, x="bs=4k")
    results, summary = (one.query("metric == 'lat_pctl_99.9'") for one in tables(folder))
    assert (list(summary["mean"]), list(summary.few_samples)) == ([pytest.approx(results.value.mean())], [True])


def test_a_lost_histogram_leaves_the_mean_of_the_repeats_and_the_report_says_so(suite, run_of):
    suite["figures"] = [figure("lat_pctl_99")]
    folder = run_of(suite, repeats=3, x="bs=4k", twist=lambda _, repeat: {"slowdown": repeat})
    (measurements_of(folder)[1].place_in(folder).path / "histograms.json").write_text("{")
    results, summary = (one.query("metric == 'lat_pctl_99'") for one in tables(folder))
    assert list(summary["mean"]) == [pytest.approx(results.value.mean())]
    assert any(one.startswith("Damaged") for one in report(folder).notices())
