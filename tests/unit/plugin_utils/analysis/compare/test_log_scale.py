"""Positive quantities are compared on a logarithmic scale, and no interval reaches below zero."""

import math
import re

import pytest
from comparing import Comparison, write_csv
from made_up import make_run
from reading import Page
from scipy import stats

from plugins.plugin_utils.render.report import write_report

FAST, SLOW = [95, 140, 210], [1200, 2100, 5900]


@pytest.mark.parametrize(("old", "new", "verdict"), [(FAST, SLOW, "worse"), (SLOW, FAST, "better")])
def test_latencies_that_differ_by_a_factor_of_21_differ_despite_their_spread(tmp_path, old, new, verdict):
    rows = [(run, "lat_avg", value) for run, values in (("old", old), ("new", new)) for value in values]
    comparison = Comparison([write_csv(tmp_path / "s.csv", "run,metric,value", rows)])
    assert comparison.conclusion == f"1 key {verdict}."
    (row,) = comparison.rows
    ends = stats.ttest_ind(*([*map(math.log, side)] for side in (new, old)), equal_var=False).confidence_interval()
    assert [float(row["pct_low"]), float(row["pct_high"])] == pytest.approx([100 * math.expm1(end) for end in ends])
    assert float(row["mean_baseline"]) + float(row["ci_low"]) > 0


def test_the_reports_intervals_hold_their_means_and_stay_above_zero(suite, run_of):
    folder = run_of(suite, repeats=3, twist=lambda _, repeat: {"slowdown": SLOW[repeat - 1] / 1000})
    cells = Page(write_report(folder).path.read_text()).rows("Figure 1")[1][1:]
    assert len(cells) == 3
    for cell in cells:
        mean, low, high = map(float, re.findall(r"-?[0-9.]+", cell))
        assert 0 < low < mean < high


def test_a_variant_is_never_more_than_all_of_the_baseline_below_it(tmp_path):
    def twist(use, repeat):
        return {"slowdown": (21 if "mglru" in use["series"] else 1) * 1.3**repeat}

    folder = make_run(tmp_path / "run", ["pagecache"], repeats=5, may_reboot=True, twist=twist)
    lows = re.findall(r"\[(-[0-9.]+), [-+0-9.]+\]%", Page(write_report(folder).path.read_text()).text)
    assert len(lows) >= 6
    assert min(map(float, lows)) > -100
