"""Pooled percentiles and their intervals. benchmarks/claims.py has larger samples."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tails import SHAPES, TIMES, Tails, pooled

from plugins.plugin_utils.analysis.summaries import plain_estimate
from plugins.plugin_utils.model.metrics import percentile
from plugins.plugin_utils.results.combine import merged
from plugins.plugin_utils.stats.percentiles import Pool, interval_of_share

HISTOGRAM = st.dictionaries(st.sampled_from(TIMES.tolist()), st.integers(1, 10**7), min_size=1, max_size=8)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(HISTOGRAM, min_size=2, max_size=6), st.sampled_from([50, 99, 99.9, 99.999]))
def test_it_is_the_percentile_of_all_operations_and_its_interval_covers_its_bin(histograms, level):
    estimate, interval = pooled(histograms, level)
    assert estimate.mean == percentile(merged(histograms), level)
    assert 0 < interval.low < estimate.mean * 128 / 129
    assert estimate.mean * 129 / 128 < interval.high < np.inf


def test_one_slow_repeat_sets_the_tail_that_a_mean_of_percentiles_would_hide():
    estimate, interval = pooled([{10.0: 1000}] * 9 + [{10.0: 500, 90.0: 500}], 99)
    assert estimate.mean == 90
    assert interval.low < 10


def test_an_allowance_for_drift_is_kept():
    own = plain_estimate([10, 10, 10])._replace(unseen=0.02)
    assert Pool([{10.0: 10**6}] * 3).percentile(99, own).interval.high > 10 * (1 + 1.96 * 0.02)


@pytest.mark.parametrize("name", ["heavy tail", "starts differ by 3%", "1 start in 5 is 5% slower"])
def test_the_intervals_hold_the_truth_and_narrow_with_repeats(name):
    tails = Tails(SHAPES[name], seed=1)
    (few, wide), (many, narrow) = (tails.trials(80, repeats, 99, 1000 * repeats) for repeats in (3, 12))
    assert min(few, many) >= 0.92
    assert narrow < 0.6 * wide


def test_a_share_is_no_surer_than_its_operations_make_it():
    low, high = interval_of_share(np.array([2, 2, 2]), np.array([1000, 1000, 1000]))
    assert 0 < low < 0.001 < 0.004 < high
    assert interval_of_share(np.array([0, 0]), np.array([5, 7])) == (0, 0)
