"""The intervals of sampled points, and the verdicts of their probes."""

import random
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plugins.plugin_utils.model.sampling import Repeat
from plugins.plugin_utils.stats.precision import Repeats, contrast, estimates
from plugins.plugin_utils.stats.settling import MOST_PROBES, settling_of

VALUES = st.lists(st.floats(0.01, 100), min_size=2, max_size=8)
POINT = {"paces": [{}, {}, {}], "parameters": {}, "traits": {"main_metrics": ["bw_avg"], "own_metrics": []}}


def spaced(values, seconds=1000):
    return Repeats(values, [seconds * at for at in range(len(values))])


@given(st.lists(VALUES, min_size=1, max_size=4), st.floats(0.001, 1000))
def test_an_interval_holds_its_mean_stays_above_zero_and_knows_no_unit(pool, unit):
    plain, scaled = (
        estimates({at: spaced([by * value for value in one]) for at, one in enumerate(pool)}) for by in (1, unit)
    )
    for at, estimate in plain.items():
        assert 0 < estimate.interval.low < fmean(pool[at]) < estimate.interval.high
        assert scaled[at].margin() == pytest.approx(estimate.margin(), rel=1e-6)


@given(VALUES, VALUES)
def test_a_contrast_is_the_same_either_way_round(first, second):
    one, other = estimates({0: spaced(first), 1: spaced(second)}).values()
    assert contrast(one, other).shift == pytest.approx(-contrast(other, one).shift, abs=1e-12)
    assert contrast(one, other).margin() == pytest.approx(contrast(other, one).margin())
    assert not contrast(one, one).is_shown
    assert contrast(one, other).unseen / 2**0.5 < contrast(one, other, True).unseen <= contrast(one, other).unseen


def test_one_repeat_has_no_interval_and_zeros_have_one():
    found = estimates({"once": spaced([1]), "none": spaced([0, 0, 0])})
    assert list(found) == ["none"]
    assert found["none"].interval[:2] == (0, 0)


def test_repeats_that_follow_each_other_closely_say_less():
    values = [1, 1.01, 0.99, 1.005, 0.995, 1]
    assert estimates({0: spaced(values, 5)})[0].margin() > 1.3 * estimates({0: spaced(values)})[0].margin()


def test_repeats_that_agree_by_chance_borrow_the_scatter_of_their_pool():
    chance = random.Random(1)
    pool = {at: spaced([chance.gauss(1, 0.05) for _ in range(3)]) for at in range(20)}
    assert estimates(pool | {"lucky": spaced([1, 1, 1])})["lucky"].margin() > 0.03


def series_with(shifts):
    """Each point has two short repeats, and a probe that is off by its shift."""
    return [
        (
            POINT,
            [
                Repeat(0, 3, pace, bool(pace), 0, {("read", "bw_avg"): value})
                for pace, value in ((0, 1), (0, 1.005), (1, 1 + shift))
            ],
        )
        for shift in shifts
    ]


@given(st.floats(0.04, 0.5), st.sampled_from([-1, 1]), st.integers(6, MOST_PROBES))
def test_probes_that_agree_on_a_shift_make_a_series_slow(size, sign, count):
    assert settling_of(series_with([sign * size] * count), 0.02).pace == 1


@given(st.floats(-0.9, 3))
def test_one_stray_probe_does_not(stray):
    assert settling_of(series_with([0] * 5 + [stray]), 0.02).pace == 0


def test_a_series_is_checked_only_by_probes_that_can_tell():
    assert not settling_of(series_with([0]), 0.02).is_checked
    assert settling_of(series_with([0, 0.003, -0.002]), 0.02).is_checked
    assert not settling_of(series_with([0.2, -0.15, 0.1, -0.2, 0.05, -0.06]), 0.02).is_checked
