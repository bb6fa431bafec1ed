"""Runs whose points have stopped at a precision, and so have different numbers of repeats."""

import math
import re

import noise
import pytest
from comparing import Compared, Comparison, write_csv
from nights import adaptive, cells_of

from plugins.plugin_utils.stats.precision import CLAIM_RISK, Contrast, Repeats, contrast, estimates
from plugins.plugin_utils.stats.welch import of_contrast


def runs(seed, points=6, precision=2, model="lab"):
    testbed = noise.Testbed(noise.MODELS[model], seed)
    return [adaptive(testbed, points, day * noise.DAY, precision) for day in (1, 2)]


def table(path, rows):
    rows = list(rows)
    return write_csv(path, ",".join(rows[0]), [row.values() for row in rows])


@pytest.fixture
def files(tmp_path):
    def write(old, new, factors=None):
        return table(tmp_path / "a.csv", cells_of("a", old)), table(tmp_path / "b.csv", cells_of("b", new, factors))

    return write


def steady(count, level=1, scatter=0.003):
    return Repeats([level * (1 + scatter * (-1) ** n) for n in range(count)], [600 * n for n in range(count)])


@pytest.mark.parametrize("risk", [0.5, 0.05, 1e-3, 1e-9])
def test_the_p_of_a_contrast_is_the_risk_at_which_its_interval_reaches_zero(risk):
    found = Contrast(0, 0.01, 7, 0.004)
    assert of_contrast(found._replace(shift=-found.margin(risk)), 1).p == pytest.approx(risk, rel=1e-4)


def test_two_runs_are_held_against_each_other_by_their_own_estimates(files):
    old, new = runs(1)
    expected = map(contrast, *(estimates(dict(enumerate(run))).values() for run in (old, new)))
    for row, one in zip(Comparison(files(old, new)).rows, expected, strict=True):
        assert float(row["ci_high"]) / float(row["mean_baseline"]) == pytest.approx(
            math.expm1(one.shift + one.margin())
        )


def test_unequal_repeats_with_gaps_are_not_missing(tmp_path):
    run = [steady(count) for count in (4, 8, 12)]
    rows = [row for row in cells_of("b", run) if (row["x"], row["repeat"]) not in {("1", "1"), ("1", "2")}]
    sides = table(tmp_path / "a.csv", cells_of("a", run)), table(tmp_path / "b.csv", rows)
    assert Compared(tmp_path, sides, compare_fail_beyond=5).gate == "passed"


@pytest.mark.parametrize("pace", ["0", ""])
def test_the_key_with_the_most_repeats_does_not_decide_its_series(tmp_path, pace):
    run = [steady(count) for count in (4, 4, 24)]
    sides = [("a", {}), ("b", {0: 0.9, 1: 0.9, 2: 1})]
    paths = [table(tmp_path / name, (row | {"pace": pace} for row in cells_of(name, run, by))) for name, by in sides]
    (series,) = Comparison(paths).candidate.pairing.series
    assert series.ratio == pytest.approx(0.81 ** (1 / 3))
    assert series.test.low < series.means[1] - series.means[0] < series.test.high


def test_a_run_that_was_stopped_after_one_repeat_is_to_be_resumed(files, tmp_path):
    done = Compared(tmp_path, files([steady(4)] * 3, [steady(1)] * 3), compare_fail_beyond=5)
    assert (done.gate, done.output.count("Resume the run that was stopped early")) == ("cannot tell", 2)


def test_the_advice_is_a_tighter_precision_and_it_tells(files, tmp_path):
    done = Compared(tmp_path, files(*runs(3, precision=5, model="starts")), compare_fail_beyond=4)
    (advised,) = map(float, re.findall(r"testbed_precision=([\d.]+)", done.output.partition("CANNOT TELL")[2]))
    assert advised == min(float(row["precision_needed"] or 9) for row in done.rows)
    assert "repeats a side" not in done.output
    again = Compared(tmp_path, files(*runs(3, precision=advised, model="starts")), compare_fail_beyond=4)
    assert again.gate == "passed"
    assert "several runs a side" in Compared(tmp_path, files(*runs(3)), compare_fail_beyond=0.5).output


def test_under_noise_two_runs_seldom_differ_and_a_loss_does_not_pass(files):
    made = [runs(seed, 3) for seed in range(20)]
    assert sum(any(one.changed for one in Comparison(files(*two)).candidate.pairing.changes) for two in made) <= 1
    assert not any(Comparison(files(*two, {0: 0.9}), fail_beyond=5).record.objection is None for two in made)


@pytest.mark.parametrize(
    ("others", "beyond", "verdict"), [(3, 1.01, "worse"), (3, 0.99, "unchanged"), (40, 1.01, "inconclusive")]
)
def test_within_a_run_a_difference_counts_just_when_the_run_has_shown_it(tmp_path, others, beyond, verdict):
    run = [steady(6)] * (1 + others)
    found = estimates(dict(enumerate(run * 2)))[0]
    factor = math.exp(-beyond * contrast(found, found).margin(CLAIM_RISK))
    rows = [
        row | {"variant": variant, "point": row["point"] + variant, "metric": metric}
        for variant, factors in (("a", {}), ("b", {0: factor}))
        for metric, own in (("bw_avg", factors), ("cpu_target", {}), ("cpu_initiator", {}))
        for row in cells_of("one", run, own)
    ]
    assert Comparison([table(tmp_path / "run.csv", rows)], "variant").rows[0]["verdict"] == verdict


@pytest.mark.parametrize(("luck", "is_shown"), [(0, True), (0.03, False)])
def test_the_luck_of_a_boot_widens_a_runs_own_interval_and_never_narrows_it(tmp_path, luck, is_shown):
    def key(repeats_in_a_boot):
        run = [Repeats([1 + luck * (-1) ** (n // 6) + 0.01 * (-1) ** n for n in range(12)], [*range(0, 7200, 600)])]
        rows = [
            row | {"variant": name, "point": name, "boot": f"{name}{(int(row['repeat']) - 1) // repeats_in_a_boot}"}
            for name, factors in (("a", {}), ("b", {0: 0.9}))
            for row in cells_of("one", run, factors)
        ]
        return Comparison([table(tmp_path / "run.csv", rows)], "variant").candidate.pairing.keys[0]

    assert key(6).test.margin() >= key(1).test.margin()
    assert (key(1).significant, key(6).significant) == (True, is_shown)
