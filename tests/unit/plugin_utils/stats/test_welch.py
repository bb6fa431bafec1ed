"""Properties of the test of two sides, and of the interval of a mean."""

import math
import random

import pytest
from scipy import stats

from plugins.plugin_utils.stats.means import interval_of_mean
from plugins.plugin_utils.stats.welch import welch_tests


@pytest.mark.parametrize("level", [10_000, 0])
def test_each_pair_gets_its_own_plain_test_where_that_is_narrow_or_values_are_negative(level):
    chance = random.Random(1)
    pairs = [
        tuple([chance.gauss(level - 2, size) for _ in range(size)] for size in sizes)
        for sizes in [(2, 2), (3, 10), (30, 5), (10, 3), (3, 10)]
    ]
    untestable, *tests = welch_tests([([1], [1, 2]), *pairs])
    assert untestable is None
    for (baseline, candidate), ours in zip(pairs, tests, strict=True):
        theirs = stats.ttest_ind(candidate, baseline, equal_var=False)
        expected = (theirs.statistic, theirs.df, theirs.pvalue, *theirs.confidence_interval())
        assert (ours.t, ours.df, ours.p, ours.low, ours.high) == pytest.approx(expected)


@pytest.mark.filterwarnings("error")
def test_no_interval_of_any_samples_reaches_below_zero():
    chance = random.Random(0)

    def side():
        level, spread = chance.uniform(-2, 9), chance.choice([0, 0.01, 0.1, 1, 9])
        return [round(chance.lognormvariate(level, spread), 1) for _ in range(chance.randint(2, 6))]

    pairs = [(side(), side()) for _ in range(500)]
    for (old, _), test in zip(pairs, welch_tests(pairs), strict=True):
        mean = sum(old) / len(old)
        assert -mean * 1.000001 <= test.low <= test.high < math.inf
        assert (test.p < 0.05) == (not test.low <= 0 <= test.high)
        assert 0 <= interval_of_mean(old).low <= mean * 1.000001 <= interval_of_mean(old).high * 1.000002


@pytest.mark.parametrize("spread", [0.05, 1.5])
def test_sides_that_are_alike_differ_one_time_in_twenty_however_skewed(spread):
    chance = random.Random(0)
    pairs = [tuple([chance.lognormvariate(0, spread) for _ in range(5)] for _ in "ab") for _ in range(1000)]
    assert 25 <= sum(test.p < 0.05 for test in welch_tests(pairs)) <= 65
