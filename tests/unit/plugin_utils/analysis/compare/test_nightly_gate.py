"""One run against the runs before it."""

import copy
import json
import math
import random
import shutil
import statistics

import noise
import pytest
import scipy
from comparing import Compared, write_csv
from nights import HISTORY, gated, nights, once
from playbook import play

from plugins.plugin_utils.analysis.compare import samples
from plugins.plugin_utils.stats.prediction import Night, odd_runs, prediction_tests

USUAL = [100, 101, 99, 100.5, 99.5, 100.2, 99.8, 101.2, 98.8, 100]


def changed(factors):
    return [value * factors.get(place, 1) for place, value in enumerate(USUAL)]


@pytest.fixture
def night(tmp_path):
    def compare(history, tonight, metric="iops", order=("history", "tonight"), **variables):
        files = {
            "history": write_csv(
                tmp_path / "h.csv", "run,metric,value", [(n, metric, v) for n, v in enumerate(history)]
            ),
            "tonight": write_csv(tmp_path / "t.csv", "metric,value", [(metric, tonight)]),
        }
        return Compared(tmp_path, {label: [str(files[label])] for label in order}, compare_fail_beyond=5, **variables)

    return compare


@pytest.mark.parametrize("order", [("history", "tonight"), ("tonight", "history")])
def test_one_key_gets_the_textbooks_prediction_interval_in_either_order(night, order):
    done = night(USUAL, 90, order=order)
    half = scipy.stats.t.ppf(0.975, 9) * statistics.stdev(USUAL) * math.sqrt(1.1)
    (row,) = done.rows
    assert (done.gate, row["baseline"], row["verdict"]) == ("regressed", "history", "worse")
    assert (float(row["ci_low"]), float(row["ci_high"])) == pytest.approx((-10 - half, -10 + half))


def test_the_lone_run_can_be_the_baseline(night):
    done = night(USUAL, 90, testbed_baseline="tonight")
    assert (done.gate, done.rows[0]["verdict"]) == ("passed", "better")
    assert night(USUAL, 115, testbed_baseline="tonight").gate == "regressed"


@pytest.mark.parametrize(
    ("history", "tonight", "verdict", "words"),
    [
        (USUAL, 99, "passed", "beyond 5% is ruled out in 1 key"),
        (USUAL, 120, "passed", ""),
        (USUAL, 96, "cannot tell", "worse than noise explains"),
        ([100 + 3 * (value - 100) for value in USUAL], 98, "passed", "in 0 of 1 key, and one beyond 7.6% in all"),
        ([100 + 9 * (value - 100) for value in USUAL], 100, "cannot tell", "varies too much between runs"),
        (USUAL[:2], 100, "cannot tell", "Few earlier runs"),
        # One bad night, and one that was too good.
        (changed({3: 0.6}), 100, "passed", "Left out of the history, as far from the other runs: h: 3 in 1 key"),
        (changed({3: 0.6}), 90, "regressed", ""),
        (changed({9: 1.3}), 100, "passed", ""),
        # A regression that was mended, one that was not, and one that has become the usual level.
        (changed(dict.fromkeys((3, 4, 5), 0.8)), 100, "passed", ""),
        (changed(dict.fromkeys(range(5, 10), 0.85)), 85, "regressed", ""),
        (changed(dict.fromkeys(range(4, 10), 0.85)), 85, "passed", "Left out of the history"),
        # A gain that is lost again.
        (changed({8: 1.2, 9: 1.2}), 100, "regressed", ""),
        (changed({2: 0.8, 6: 0.8}), 80, "cannot tell", "come back several times"),
        ([0] * 10, 0, "passed", ""),
        ([100] * 10, 101, "passed", ""),
    ],
)
def test_what_a_history_makes_of_a_night(night, history, tonight, verdict, words):
    done = night(history, tonight)
    assert (done.gate, words in done.output) == (verdict, True), done.output


def test_where_lower_is_better_a_rise_regresses_also_from_zero(night):
    assert night(changed(dict.fromkeys(range(5, 10), 1.15)), 115, "lat_avg").gate == "regressed"
    assert night(USUAL, 80, "lat_avg").gate == "passed"
    assert night([0] * 10, 7, "lat_avg").gate == "regressed"
    assert "compare_better" in night(USUAL, 80, "score").output


@pytest.mark.parametrize(("keys", "unlike", "shared"), [(1, 0, 0), (20, 0, 0), (20, 1, 0), (20, 0, 3)])
def test_the_intervals_hold_the_next_run_whether_keys_are_alike_or_share_their_noise(keys, unlike, shared):
    chance, held = random.Random(1), []
    for _ in range(2000 // keys + 200):
        days = [chance.gauss(0, 0.003 * shared) for _ in range(11)]
        sizes = [0.003 * chance.lognormvariate(0, unlike) for _ in range(keys)]
        tracks = [[math.exp(day + chance.gauss(0, size)) for day in days] for size in sizes]
        held += (
            test.low < 0 < test.high for test in prediction_tests([Night(one[0], one[1:], one[1:]) for one in tracks])
        )
    assert 0.925 < statistics.fmean(held) < 0.975


@pytest.mark.parametrize("size", [0.01, 0.05, 0.2])
def test_plain_noise_seldom_has_odd_runs(size):
    chance = random.Random(2)
    found = [odd_runs([chance.lognormvariate(0, size) for _ in range(10)], False) for _ in range(500)]
    assert sum(map(bool, found)) <= 35


def test_under_noise_a_good_night_is_seldom_called_regressed_and_a_loss_does_not_pass():
    made = [nights(noise.Testbed(noise.MODELS["days"], seed), 4, once, HISTORY + 1) for seed in range(60)]
    good = [gated(runs, {}) for runs in made]
    assert good.count("REGRESSED") <= 3
    assert good.count("PASSED") >= 45
    assert [gated(runs, {0: 0.9}) for runs in made].count("PASSED") <= 3


def edit(run, **changes):
    (run.path / "manifest.json").write_text(json.dumps(run.manifest | changes))


@pytest.fixture
def earlier(suite, run_of):
    return [run_of(suite, f"night{number}", noise=0.003) for number in range(6)]


def latest(results, *named, **variables):
    return Compared(results / "results", named, **{"compare_history": 5, "compare_fail_beyond": 5} | variables)


def test_one_command_judges_the_latest_run_or_the_named_one(earlier, suite, run_of, tmp_path):
    run_of(suite, "bad", twist=lambda *_: {"slowdown": 1.2})
    given = {"testbed_results_dir": tmp_path / "results", "compare_history": 5, "compare_fail_beyond": 5}
    status, output = play("playbooks/compare.yml", **given)
    assert (status != 0, "REGRESSED" in output) == (True, True), output
    assert "5 earlier runs: night1, night2, night3, night4, night5." in output
    status, output = play("playbooks/compare.yml", **given | {"testbed_samples": "night5", "compare_history": 10})
    assert (status, "PASSED" in output, "5 earlier runs, and not the 10" in output) == (0, True, True), output


def test_only_finished_runs_of_the_same_points_on_the_same_hosts_are_history(earlier, suite, run_of, tmp_path):
    slow, other = {"twist": lambda *_: {"slowdown": 3}}, copy.deepcopy(suite)
    other["sweeps"]["size"]["values"].pop()
    run_of(other, "fewer", **slow)
    run_of(suite, "smoke", profile="smoke", **slow)
    run_of(suite, "hosts", pairs=2, **slow)
    edit(run_of(suite, "killed", **slow), finished=None)
    edit(run_of(suite, "stopped", **slow), counts={"measured": 2, "left": 1})
    shutil.copytree(earlier[-1].path, tmp_path / "results/copy")
    shutil.copytree(run_of(suite, "tonight", noise=0.003).path, tmp_path / "results/backup")
    done = latest(tmp_path)
    assert (done.gate, "night1, night2, night3, night4, night5." in done.output) == ("passed", True), done.output
    assert "2 with other points or another profile, 1 on other hosts, 2 unfinished" in done.output


def test_what_an_earlier_run_lacks_does_not_fail_tonight_but_what_tonight_lacks_does(earlier, suite, run_of, tmp_path):
    failing = {"noise": 0.003, "twist": lambda use, _: {"failure": "gone"} if use["x"] == 4096 else None}
    run_of(suite, "failed", **failing)
    assert latest(tmp_path).gate == "cannot tell"
    shutil.rmtree(earlier[-1].path / "points")
    run_of(suite, "tonight", noise=0.003)
    assert latest(tmp_path, compare_history=7).gate == "passed"
    for name in "abc":
        run_of(suite, name, **failing)
    run_of(suite, "mended", noise=0.003)
    done = latest(tmp_path, compare_history=3)
    assert (done.gate, "history has no number for" in done.output) == ("cannot tell", True)


def test_the_first_two_nights_do_not_pass(suite, run_of, tmp_path):
    for name, words in (("first", "no earlier finished run like first"), ("second", "only one earlier finished run")):
        run_of(suite, name, repeats=5, noise=0.003)
        done = latest(tmp_path)
        assert (done.gate, words in done.output) == ("cannot tell", True)
    assert latest(tmp_path, compare_history=1).gate == "passed"


def test_a_night_that_passes_is_not_headed_cannot_tell(night):
    done = night([100 + 3 * (value - 100) for value in USUAL], 98)
    assert (done.gate, done.rows[0]["verdict"], "Cannot tell" in done.output) == ("passed", "inconclusive", False)


@pytest.mark.parametrize(
    ("named", "variables", "words"),
    [
        (["night1", "night2"], {}, "only the one run"),
        ([], {"compare_history": 0}, "a whole number"),
        ([], {"testbed_compare_by": "medium"}, "chooses the sides"),
    ],
)
@pytest.mark.usefixtures("earlier")
def test_what_contradicts_a_history_is_refused(tmp_path, named, variables, words):
    done = latest(tmp_path, *named, **variables)
    assert (done.status, words in done.output) == (1, True)


def test_a_night_with_fewer_repeats_gets_a_wider_interval(suite, run_of, tmp_path):
    for number in range(5):
        run_of(suite, f"night{number}", repeats=4, noise=0.01)

    def width(name, repeats):
        run_of(suite, name, repeats=repeats)
        sides = {"history": [f"night{number}" for number in range(5)], "tonight": name}
        row = Compared(tmp_path / "results", sides, compare_metrics="lat_avg").rows[0]
        return float(row["ci_high"]) - float(row["ci_low"])

    assert width("rough", 1) / width("whole", 4) == pytest.approx(math.sqrt(4.2 / 1.2))


def test_the_repeats_of_a_history_do_not_count_towards_the_limit_of_samples(suite, run_of, tmp_path, monkeypatch):
    runs = [run_of(suite, f"night{number}", repeats=5, noise=0.003) for number in range(6)]
    one = samples.load_samples({"": [runs[0].path]}, samples.Reading())
    monkeypatch.setattr(samples, "MOST_ROWS", 2 * len(one.rows))
    assert latest(tmp_path).gate == "passed"


def test_a_percentile_that_is_too_noisy_to_judge_is_named_and_can_still_regress(suite, run_of, tmp_path):
    def with_tail(name, factor):
        for file in run_of(suite, name, noise=0.003).path.rglob("result.json"):
            result = json.loads(file.read_text())
            for row in (row for row in result["metrics"] if row["metric"] == "lat_pctl_99.9"):
                row["value"] *= factor
            file.write_text(json.dumps(result))

    for number, factor in enumerate([1, 1.1, 0.9, 1.05, 0.95, 1.1]):
        with_tail(f"night{number}", factor)
    done = latest(tmp_path)
    assert (done.gate, "Not judged, for varying too much between runs: 3 keys" in done.output) == ("passed", True)
    assert latest(tmp_path, compare_metrics="lat_pctl_99.9").gate == "cannot tell"
    with_tail("bad", 3)
    assert latest(tmp_path).gate == "regressed"


def test_adaptive_nights_with_their_own_seeds_and_repeats_are_one_history(suite, run_of, tmp_path):
    sampled = {"profile": "adaptive", "noise": 0.01}
    runs = [run_of(suite, f"night{number}", repeats=count, **sampled) for number, count in enumerate([None, 4, 6] * 2)]
    assert len({len(list(run.path.glob("points/*/*/*"))) for run in runs}) > 1
    done = latest(tmp_path, compare_metrics="lat_avg")
    assert (done.gate, "against 5 earlier runs:" in done.output) == ("passed", True), done.output
    run_of(suite, "bad", repeats=5, twist=lambda *_: {"slowdown": 1.12}, **sampled)
    assert latest(tmp_path).gate == "regressed"
