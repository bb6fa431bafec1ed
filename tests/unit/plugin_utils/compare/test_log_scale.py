"""Positive quantities are compared on a logarithmic scale, and no interval reaches below zero."""

import csv
import math
import random
import re

import pytest
from forked import play
from made_up import make_run
from reading import Page
from scipy import stats

from plugins.plugin_utils.render.report import write_report
from plugins.plugin_utils.stats.means import interval_of_mean
from plugins.plugin_utils.stats.welch import welch

FAST, SLOW = [95, 140, 210], [1200, 2100, 5900]


@pytest.mark.parametrize(("old", "new", "verdict"), [(FAST, SLOW, "worse"), (SLOW, FAST, "better")])
def test_latencies_that_differ_by_a_factor_of_21_differ_despite_their_spread(tmp_path, old, new, verdict):
    rows = (f"{run},lat_avg,{value}\n" for run, values in (("old", old), ("new", new)) for value in values)
    (tmp_path / "s.csv").write_text("run,metric,value\n" + "".join(rows))
    given = {"testbed_samples": tmp_path / "s.csv", "testbed_results_dir": tmp_path, "testbed_run": "c"}
    status, output = play("playbooks/compare.yml", **given)
    assert (status, f"1 key {verdict}." in output) == (0, True), output
    (row,) = csv.DictReader((tmp_path / "c/comparison.csv").read_text().splitlines())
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


def test_no_interval_of_any_samples_reaches_below_zero():
    chance = random.Random(0)
    for _ in range(500):
        old, new = (
            [round(chance.lognormvariate(level, spread), 1) for _ in range(chance.randint(2, 6))]
            for level, spread in [(chance.uniform(-2, 9), chance.choice([0, 0.01, 0.1, 1, 9])) for _ in "ab"]
        )
        test, mean = welch(old, new), sum(old) / len(old)
        assert -mean * 1.000001 <= test.low <= test.high < math.inf
        assert (test.p < 0.05) == (not test.low <= 0 <= test.high)
        assert 0 <= interval_of_mean(old).low <= mean * 1.000001 <= interval_of_mean(old).high * 1.000002


@pytest.mark.parametrize("spread", [0.05, 1.5])
def test_sides_that_are_alike_differ_one_time_in_twenty_however_skewed(spread):
    chance = random.Random(0)
    tests = [welch(*([chance.lognormvariate(0, spread) for _ in range(5)] for _ in "ab")) for _ in range(1000)]
    assert 25 <= sum(test.p < 0.05 for test in tests) <= 65
