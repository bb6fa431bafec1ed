"""How the profile adaptive spends its time. The scheduler is the real one, and the testbed is made up."""

import math
from collections import Counter
from dataclasses import replace
from itertools import groupby
from statistics import fmean

import pytest
import yaml
from made_up import SUITE, make_run
from made_up_hosts import hosts
from noise import MODELS, Model
from simulated import Question, Run, claims, intervals

from plugins.plugin_utils.model.sampling import LEAST_REPEATS, MOST_REPEATS
from plugins.plugin_utils.plan.budget import ONCE_SECONDS
from plugins.plugin_utils.run.stages import order_of, reboot_notices

QUIET, SLOW = Model(white=0.001), replace(MODELS["lab"], unsettled=1)
VARIANTS = {name: {"sysctl": {"vm.swappiness": value}} for name, value in (("old", 1), ("new", 2))}


@pytest.fixture(scope="module")
def fifty(tmp_path_factory):
    """Two series of 25 points, one with DDIO on and one with it off."""
    return Question(tmp_path_factory.mktemp("fifty") / "run", ["write"], series="apm-dram-rand,apm-pmem-rand")


@pytest.fixture(scope="module")
def sides(tmp_path_factory):
    path = tmp_path_factory.mktemp("sides") / "run"
    return Question(path, ["regression"], series="apm-pmem-rand", variants=VARIANTS)


def repeats(run):
    return Counter(slot.point for slot in run.results)


def margins(run):
    return [(one.high - one.low) / (one.high + one.low) if one else math.inf for one in intervals(run.data())]


def values_in_order(run, name):
    return [value for value, _ in groupby(run.folder.points[slot.point]["state"][name] for slot in run.results)]


def test_quiet_hosts_get_the_least_repeats_and_noisy_ones_stop_at_the_limit(fifty):
    quiet, busy = fifty.run(QUIET, 1), fifty.run("busy", 1)
    assert set(repeats(quiet).values()) == {LEAST_REPEATS}
    assert max(margins(quiet)) <= 0.02
    assert min(repeats(busy).values()) == MOST_REPEATS
    assert 0.02 < min(margins(busy)) <= max(margins(busy)) < 0.1


def test_only_noisy_hosts_are_warned_of_and_within_minutes(fifty):
    ((seconds, warning),) = fifty.run("busy", 2).warnings
    assert seconds < 300
    assert "too noisy for ±2%. Most points can reach about ±" in warning
    assert fifty.run("lab", 2).warnings == []


@pytest.mark.parametrize("model", ["lab", "settling", "bimodal", "drift"])
def test_the_intervals_hold_the_true_mean(fifty, model):
    # The points of one run share half their drift, and so miss together.
    seeds = range(20 if model == "drift" else 6)
    found = [one for seed in seeds for one in intervals(fifty.run(model, seed).data())]
    assert fmean(one.low <= 1 <= one.high for one in found) >= 0.92


def test_a_series_that_settles_slowly_gets_a_ramp_and_loses_its_short_repeats(fifty):
    data = fifty.run(SLOW, 3).data()
    assert [one.pace for one in data.summaries.sampling.series.values()] == [1, 1]
    assert min(one.result["pace"] for one in data.measured) == 1
    assert fmean((one.low + one.high) / 2 for one in intervals(data)) == pytest.approx(1, abs=0.006)


def test_without_its_probes_that_series_would_be_wrong(fifty, monkeypatch):
    monkeypatch.setattr("plugins.plugin_utils.run.tally.can_probe", lambda *_: False)
    assert fmean(one.low <= 1 <= one.high for one in intervals(fifty.run(SLOW, 3).data())) < 0.3


def test_each_round_has_a_new_order_that_follows_from_the_seed(fifty):
    first, again, other = (list(fifty.run(QUIET, seed).results) for seed in (1, 1, 2))
    assert first == again != other
    of_one_state = [slot for slot in first if fifty.folder.points[slot.point]["state"]["ddio"] == "off"]
    assert len({tuple(slot.point for slot in of_one_state if slot.repeat == one)[-15:] for one in (1, 2, 3)}) == 3


def test_states_that_are_cheap_to_switch_take_turns(fifty):
    run = fifty.run(QUIET, 1)
    states = values_in_order(run, "ddio")
    assert states == [*states[:2], *states[:2]]


def test_a_state_that_takes_a_reboot_is_switched_twice_and_every_point_has_a_number_early(tmp_path):
    found = hosts()
    found["right"]["ddio"] = {"state": "on", "source": "bios", "states": ["on", "off"]}
    question = Question(tmp_path / "run", ["regression"], found=found)
    run = question.run("lab", 1)
    assert values_in_order(run, "ddio") == ["on", "off", "on"]
    assert {slot.point for slot in list(run.results)[:12]} == set(question.folder.points)
    assert "2 reboots" in next(reboot_notices(question.folder))


def test_a_run_that_is_stopped_early_has_every_number_and_goes_on_where_it_was(fifty):
    run = Run(fifty, "lab", 4).go_on(most=70)
    assert len(repeats(run)) == 50
    before = dict(run.results)
    assert before.items() <= run.go_on().results.items()
    assert fmean(margin <= 0.02 for margin in margins(run)) > 0.9


def test_a_tighter_precision_adds_repeats_and_the_same_adds_none(fifty):
    run = fifty.run("lab", 5, precision=0.04)
    count = len(run.results)
    assert len(run.go_on().results) == count
    assert len(run.go_on(precision=0.02).results) > count


def test_a_budget_is_kept_and_goes_to_the_widest_intervals(fifty):
    run = fifty.run(Model(start=0.01, spread=1.2), 6, budget=1100)
    assert 0.9 * 1100 < run.seconds + ONCE_SECONDS <= 1100
    counts, scale = repeats(run), lambda point: run.testbed.normal("scale", fifty.numbers[point])
    by_noise = [counts[point] for point in sorted(counts, key=scale)]
    assert min(by_noise) >= 2
    assert fmean(by_noise[-10:]) > 1.5 * fmean(by_noise[:10])


def test_a_fixed_number_of_repeats_is_kept_on_any_hosts(fifty):
    for model in (QUIET, "white"):
        assert set(repeats(fifty.run(model, 7, repeats=4)).values()) == {4}


def test_the_time_that_is_foreseen_after_the_first_rounds_is_near_the_truth(fifty):
    run = Run(fifty, "lab", 8).go_on(most=150)
    foreseen = run.seconds + run.scheduler.seconds_left()
    assert foreseen == pytest.approx(run.go_on().seconds, rel=0.35)


@pytest.mark.parametrize("seed", range(3))
def test_on_noisy_hosts_the_probes_leave_enough_of_a_budget_for_every_interval(fifty, seed):
    # That is time for three repeats of each point, and for a few probes.
    run = fifty.run(Model(start=0.2), seed, budget=ONCE_SECONDS + 800)
    assert min(repeats(run).values()) >= 2
    assert sum(one.get("probe", False) for one in run.results.values()) <= 8


def test_a_comparison_stops_as_soon_as_it_knows(sides):
    clear, close = (Run(sides, "starts", 9, {"new": factor}).go_on() for factor in (1.5, 1.03))
    assert max(repeats(clear).values()) <= LEAST_REPEATS + 1 < max(repeats(close).values())
    assert claims(clear.data())
    assert len(Run(sides, "starts", 9, {"new": 1.5}).go_on(is_precision_given=True).results) > len(clear.results)


def test_five_percent_between_two_variants_of_a_single_point_are_found(tmp_path):
    one = Question(tmp_path / "run", ["regression"], series="apm-pmem-rand", sweeps="bw-th", variants=VARIANTS)
    found = [bool(claims(Run(one, "lab", seed, {"new": 1.05}).go_on().data())) for seed in range(40)]
    assert fmean(found) >= 0.9


def test_its_sides_alternate(sides):
    names = [variant["name"] for variant in values_in_order(sides.run(QUIET, 1), "variant")]
    assert names[:4] == ["old", "new", "old", "new"]


def test_variants_with_tasks_of_their_own_end_in_the_first(tmp_path):
    (tmp_path / "tasks.yml").write_text("[]")
    own = {
        name: {"tasks": str(tmp_path / "tasks.yml"), "read_back": {"command": "true", "prints": name}}
        for name in VARIANTS
    }
    question = Question(tmp_path / "run", ["regression"], series="apm-pmem-rand", variants=own)
    for run in (question.run(QUIET, 1), *(question.run("busy", seed, budget=300) for seed in range(4))):
        assert values_in_order(run, "variant")[-1]["name"] == "old"


def test_a_percentile_that_a_figure_shows_gets_the_repeats_that_it_needs_unless_that_is_hopeless(run_of, suite):
    def most_repeats(level):
        suite["figures"] = [
            {"title": "t", "sweep": "size", "metric": f"lat_pctl_{level}", "lines": [{"label": "r", "series": "reads"}]}
        ]
        folder = run_of(suite, level, profile="adaptive", repeats=None, x="bs=4k", twist=lambda *_: {"slowdown": 200})
        return len(folder.repeats_of("left--right", folder.plan["points"][0]))

    assert most_repeats("99") == most_repeats("99.999") < most_repeats("99.99") < MOST_REPEATS


def test_a_point_that_has_failed_for_good_gets_no_further_repeat(run_of, suite):
    def twist(use, repeat):
        return {"failure": "It broke."} if (use["x"], repeat) == (4096, 2) else None

    folder = run_of(suite, profile="adaptive", repeats=None, twist=twist)
    assert len(folder.repeats_of("left--right", folder.plan["points"][0])) == 2


def test_under_any_profile_later_repeats_have_another_order_but_not_within_a_sweep_that_is_in_order(tmp_path):
    sweeps = {"size": {"x": "bs", "values": [2**power for power in range(8, 18)]}}
    sweeps["kept"] = sweeps["size"] | {"in_order": True}
    (tmp_path / "suite.yml").write_text(yaml.safe_dump(SUITE | {"sweeps": sweeps}))
    folder = make_run(tmp_path / "run", [tmp_path / "suite.yml"], repeats=3)
    slots = order_of(folder, folder.manifest["pairs"][0])
    first, second, third = ([slot.point for slot in slots if slot.repeat == repeat] for repeat in (1, 2, 3))
    assert list(folder.points) == first != second != third
    kept = " ".join(point["id"] for point in folder.plan["points"] if "chain" in point)
    assert kept in " ".join(second)
    assert kept in " ".join(third)
