"""compare_fail_beyond passes only if a regression beyond its limit is ruled out."""

import copy
import json
import random
import re
import shutil

import noise
import pytest
from comparing import Compared, Comparison, write_csv
from made_up import make_run

QUIET = [100, 100.4, 99.6, 100.2, 99.8]


def scaled(factor, values=QUIET):
    return [factor * value for value in values]


@pytest.fixture
def gated(tmp_path):
    def compare(sides, metric="lat_avg", limit=5, **variables):
        rows = [(run, key, metric, value) for run, keys in sides.items() for key in keys for value in keys[key]]
        file = write_csv(tmp_path / "samples.csv", "run,series,metric,value", rows)
        return Compared(tmp_path, [file], compare_fail_beyond=limit, **variables)

    return compare


@pytest.fixture
def gated_runs(tmp_path):
    return lambda *runs, **variables: Compared(tmp_path, [run.path for run in runs], compare_fail_beyond=5, **variables)


@pytest.mark.parametrize(
    ("new", "metric", "verdict", "words"),
    [
        (QUIET[::-1], "lat_avg", "passed", "ruled out in 1 key"),
        (scaled(1.03), "lat_avg", "passed", ""),
        (scaled(1.3), "lat_avg", "regressed", "1 regression beyond 5%"),
        (scaled(0.365, [50, 100, 160]), "bw_avg", "cannot tell", "repeats a side would tell"),
        (scaled(1.052), "lat_avg", "cannot tell", "repeats a side would tell"),
        ([100], "lat_avg", "cannot tell", "5 repeats a side"),
        (scaled(0.5), "score", "cannot tell", "compare_better"),
        (scaled(2), "score", "cannot tell", "compare_better"),
        (QUIET[::-1], "score", "passed", ""),
    ],
)
def test_the_three_verdicts(gated, new, metric, verdict, words):
    done = gated({"old": {"a": QUIET}, "new": {"a": new}}, metric)
    assert (done.gate, words in done.output) == (verdict, True), done.output


def test_one_slow_point_among_noisy_ones_does_not_pass_and_the_advised_repeats_tell(gated):
    def measured(repeats, slowdown):
        chance = random.Random(repeats)
        factors = {"old": [1] * 12, "new": [slowdown] + [1] * 11}
        return {
            run: {key: [factor * chance.gauss(1, 0.05) for _ in range(repeats)] for key, factor in enumerate(some)}
            for run, some in factors.items()
        }

    done = gated(measured(3, 1.3))
    assert done.gate == "cannot tell"
    advised = int(re.search(r"About (\d+) repeats a side would tell", done.output)[1])
    assert advised == max(int(row["repeats_needed"] or 0) for row in done.rows)
    assert f"About {advised} repeats" in (done.folder / "comparison.xml").read_text()
    assert [gated(measured(advised, slowdown)).gate for slowdown in (1.3, 1)] == ["regressed", "passed"]


def test_a_shift_that_two_runs_may_have_asks_for_runs(gated):
    done = gated({"old": {"a": QUIET}, "new": {"a": scaled(1.04)}}, limit=2)
    assert (done.gate, "5 runs a side" in done.output) == ("cannot tell", True)


@pytest.mark.parametrize(
    "others",
    [
        {"new": {"a": QUIET, "renamed": scaled(2)}},
        {"new": {"a": QUIET, "b": ["NaN"] * 5}},
        {"new": {"a": QUIET, "b": QUIET}, "newer": {"renamed": scaled(2)}},
    ],
)
def test_what_a_file_lacks_does_not_pass(gated, others):
    assert gated({"old": {"a": QUIET, "b": QUIET}, **others}).gate == "cannot tell"


def test_a_gate_that_can_compare_nothing_leaves_no_earlier_pass_behind(gated):
    assert gated({"old": {"a": QUIET}, "new": {"a": QUIET, "added": QUIET}}).gate == "passed"
    assert gated({"old": {"a": QUIET}, "new": {"renamed": scaled(2)}}).gate == "cannot tell"


def test_a_series_of_a_run_that_was_renamed_or_left_out_passes_only_on_request(suite, run_of, gated_runs):
    suite["series"]["others"] = copy.deepcopy(suite["series"]["reads"])
    suite["series"]["others"]["parameters"]["memory"] = "dram"
    old = run_of(suite, "old", repeats=3, noise=0.001)
    assert gated_runs(old, run_of(suite, "same", repeats=3, noise=0.001)).gate == "passed"
    suite["series"]["renamed"] = suite["series"].pop("others")
    new = run_of(
        suite, "new", repeats=3, noise=0.001, twist=lambda use, _: {"slowdown": 1 + (use["series"] != "reads")}
    )
    done = gated_runs(old, new)
    assert done.gate == "cannot tell"
    assert {row["series"] for row in done.rows if row["gate"] == "cannot tell"} == {"others"}
    assert "No significant change." not in done.output
    assert gated_runs(old, new, compare_allow_missing=True).gate == "passed"


@pytest.mark.parametrize(
    ("in_old", "in_new", "verdict"),
    [
        ([], [2], "cannot tell"),
        ([], [1, 2, 3, 4], "cannot tell"),
        ([1, 2, 3, 4], [], "cannot tell"),
        ([1, 2, 3, 4], [1, 2, 3, 4], "cannot tell"),
        ([2], [], "passed"),
    ],
)
def test_a_point_that_failed_in_these_repeats(suite, run_of, gated_runs, in_old, in_new, verdict):
    def failing(repeats):
        return lambda use, repeat: {"failure": "too slow"} if use["x"] == 4096 and repeat in repeats else None

    runs = [run_of(suite, name, repeats=4, twist=failing(some)) for name, some in (("old", in_old), ("new", in_new))]
    assert gated_runs(*runs, compare_allow_missing=True).gate == verdict


def test_a_variant_that_failed_does_not_pass(tmp_path, gated_runs):
    def twist(use, _repeat):
        return {"failure": "too slow"} if "mglru" in use["series"] and use["x"] == "random" else None

    run = make_run(tmp_path / "run", ["pagecache"], repeats=3, may_reboot=True, twist=twist)
    assert gated_runs(run, testbed_compare_by="variant").gate == "cannot tell"


def test_latencies_at_different_offered_rates_get_no_verdict(suite, run_of, gated_runs):
    runs = [run_of(suite, name, repeats=3, noise=0.001) for name in ("old", "new")]
    for run, rate in zip(runs, (1000, 500), strict=True):
        for file in run.path.rglob("result.json"):
            result = json.loads(file.read_text())
            result["metrics"].append({"metric": "iops_offered", "value": rate, "unit": "1/s", "direction": "read"})
            file.write_text(json.dumps(result))
    done = gated_runs(*runs)
    assert (done.gate, {row["verdict"] for row in done.rows}) == ("cannot tell", {"inconclusive"})
    assert "offered_iops" in done.output


def test_a_run_that_cannot_be_read_does_not_pass(suite, run_of, tmp_path):
    sides = {side: [str(run_of(suite, f"{side}{n}", noise=0.001).path) for n in range(4)] for side in ("old", "new")}
    assert Compared(tmp_path, sides, compare_fail_beyond=5).gate == "passed"
    shutil.rmtree(tmp_path / "results/new2/points")
    assert Compared(tmp_path, sides, compare_fail_beyond=5).gate == "cannot tell"


def passes(path, model, seed, repeats, slowdown):
    testbed, rows = noise.Testbed(noise.MODELS[model], seed), []
    for visit in range(2 * repeats * 4):
        point, is_new = visit % 4, visit >= repeats * 4
        rate = sum(testbed.visit(point, 12 * visit, 11)[1:]) * (slowdown if is_new and not point else 1)
        rows.append(("new" if is_new else "old", point, "iops", rate))
    comparison = Comparison([write_csv(path, "run,point,metric,value", rows)], fail_beyond=5)
    return {row["gate"] for row in comparison.rows} == {"passed"}


def test_under_noise_a_regression_seldom_passes_and_an_unchanged_system_nearly_always(tmp_path):
    assert sum(passes(tmp_path / "s.csv", "starts", seed, 3, 0.949) for seed in range(100)) <= 5
    assert sum(passes(tmp_path / "s.csv", "lab", seed, 10, 1) for seed in range(40)) >= 36
