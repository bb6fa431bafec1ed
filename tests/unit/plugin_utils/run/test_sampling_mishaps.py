"""The profile adaptive when points fail or cannot run, and when a run is killed, runs out of time or loses files."""

import shutil
from collections import Counter
from dataclasses import replace

import pytest
import yaml
from made_up import SUITE, make_run
from made_up_hosts import change, hosts
from noise import MODELS, Model
from simulated import Question, Run

from plugins.module_utils.base.problem import Problem
from plugins.plugin_utils.model.sampling import LEAST_REPEATS
from plugins.plugin_utils.plan.budget import ONCE_SECONDS, least_seconds
from plugins.plugin_utils.results.folder import MEASURED, NOT_RUN, REPORT, RunFolder
from plugins.plugin_utils.results.losses import require_reportable
from plugins.plugin_utils.results.measurements import every_measurement, measurements_of
from plugins.plugin_utils.run import status
from plugins.plugin_utils.run.reparse import reparse
from plugins.plugin_utils.run.stages import left_out

SAMPLED = {"profile": "adaptive", "repeats": None}
QUIET = Model(white=0.001)
MANY = {"size": {"x": "bs", "values": [256 * count for count in range(1, 26)]}}
IN_ORDER = {"size": SUITE["sweeps"]["size"] | {"in_order": True}}


class Killed(BaseException):
    pass


def question_of(tmp_path, sweeps, **choices):
    (tmp_path / "suite.yml").write_text(yaml.safe_dump(SUITE | {"sweeps": sweeps}))
    return Question(tmp_path / "run", [tmp_path / "suite.yml"], **choices)


def counts(folder):
    found = Counter(one.point["id"] for one in measurements_of(folder))
    return [found[point] for point in folder.points]


def details(folder):
    return status.details(RunFolder(folder.path), lambda _: "")


def test_a_point_that_cannot_run_is_never_tried_and_does_not_count_as_imprecise(run_of, suite):
    found = hosts()
    change(found["right"], pmem={"device": None})
    suite["sweeps"] = MANY
    suite["series"]["dram"] = {"tool": "fio", "parameters": {"method": "apm", "memory": "dram", "rw": "read"}}
    folder = run_of(suite, found=found, precision=10, **SAMPLED)
    made = Counter((one.point["parameters"]["memory"], one.status) for one in measurements_of(folder))
    assert made.keys() == {("pmem", NOT_RUN), ("dram", MEASURED)}
    assert made["pmem", NOT_RUN] == 25
    assert "25 of 25 points are within ±10%" in details(folder)


def test_points_that_were_measured_before_ddio_was_switched_by_hand_still_count(tmp_path):
    found = hosts()
    for state in ("on", "off"):
        found["right"]["ddio"] |= {"state": state, "states": [state], "how": "switch it by hand"}
        folder = make_run(tmp_path / "run", ["regression"], found=found, precision=10, **SAMPLED)
    assert "12 of 12 points are within ±10%" in details(folder)


def test_one_of_the_first_points_that_fails_for_good_is_not_tried_at_its_further_repeats(run_of, suite):
    tried = []

    def twist(use, _repeat):
        tried.append(use["x"])
        return {"failure": "It broke."} if use["x"] == tried[0] else None

    run_of(suite | {"sweeps": MANY}, twist=twist, precision=10, **SAMPLED)
    assert tried.count(tried[0]) == 1


def test_a_sweep_in_order_goes_on_without_its_point_that_fails(run_of, suite):
    def twist(use, _repeat):
        return {"failure": "It broke."} if use["x"] == 16384 else None

    *others, failed = counts(run_of(suite | {"sweeps": IN_ORDER}, twist=twist, **SAMPLED))
    assert (min(others) >= LEAST_REPEATS, failed) == (True, 1)


@pytest.mark.parametrize(
    "sweeps", [IN_ORDER, {"load": {"x": "offered", "values": [25, 50], "parameters": {"bs": 4096}}}]
)
def test_points_that_are_repeated_together_lack_no_repeat_after_a_kill_between_them(run_of, suite, sweeps):
    calls = []

    def twist(*_):
        calls.append(1)
        if len(calls) == 5:
            raise Killed

    with pytest.raises(Killed):
        run_of(suite | {"sweeps": sweeps}, twist=twist, **SAMPLED)
    folder = run_of(suite | {"sweeps": sweeps}, **SAMPLED)
    assert {one.status for one in measurements_of(folder)} == {MEASURED}
    assert len(set(counts(folder))) == 1


@pytest.mark.parametrize("sweeps", [SUITE["sweeps"], IN_ORDER])
def test_a_budget_that_ends_a_round_leaves_no_gap_in_the_repeats(tmp_path, sweeps):
    (tmp_path / "tasks.yml").write_text("[]")
    tasks = {"tasks": str(tmp_path / "tasks.yml")}
    variants = {name: tasks | {"read_back": {"command": "true", "prints": name}} for name in ("old", "new")}
    question = question_of(tmp_path, sweeps, variants=variants)
    for budget in range(110, 260, 10):
        made = question.run("busy", 1, budget=budget).results
        assert all(slot.repeat == 1 or slot._replace(repeat=slot.repeat - 1) in made for slot in made)
        if sweeps is IN_ORDER:
            assert len(made) % 3 == 0


def test_a_budget_that_just_fits_is_kept(tmp_path):
    question = question_of(tmp_path, MANY)
    budget = least_seconds(question.folder.plan, 1)
    assert question.run("lab", 1, budget=budget).seconds + ONCE_SECONDS <= budget


def test_a_comparison_is_warned_of_noise_only_if_it_aims_at_a_precision(tmp_path):
    question = question_of(tmp_path, SUITE["sweeps"], vary={"threads": [1, 2]})
    assert question.run("busy", 1).warnings == []
    assert question.run("busy", 1, is_precision_given=True).warnings


def test_single_repeats_are_foreseen_without_probes(tmp_path):
    run = Run(question_of(tmp_path, SUITE["sweeps"]), QUIET, 1).go_on(most=1, repeats=1)
    assert run.seconds + run.scheduler.seconds_left() == pytest.approx(run.go_on().seconds)


def test_a_slow_series_of_one_point_does_not_end_with_its_short_repeats(tmp_path):
    question = question_of(tmp_path, SUITE["sweeps"], x="bs=4k")
    for seed in range(8):
        run = question.run(replace(MODELS["lab"], unsettled=1), seed, precision=0.03)
        assert run.data().summaries.sampling.too_short == set()
        paces = [(one["pace"], "probe" in one) for one in run.results.values()]
        assert all((pace - 1, False) in paces[:place] for place, (pace, is_probe) in enumerate(paces) if is_probe)


def test_a_last_repeat_that_was_deleted_is_named_and_keeps_the_report(run_of, suite):
    folder = run_of(suite, **SAMPLED)
    (folder.path / REPORT).write_text("</html>")
    place = measurements_of(folder)[-1].place_in(folder).path
    shutil.rmtree(place)
    assert "run: 1 deleted" in details(folder)
    with pytest.raises(Problem, match=f"such as {place}"):
        require_reportable(folder, measurements_of(folder))


def test_repeats_that_were_too_short_are_read_again_too(run_of, suite):
    folder = run_of(suite, **SAMPLED)
    last = measurements_of(folder)[-1]
    last.place_in(folder).finish(last.result | {"pace": 1, "probe": False})
    assert len(measurements_of(folder)) < len(every_measurement(folder))
    assert f"of {len(every_measurement(folder))} measurements" in reparse(folder, dry=True)[-1]


def test_a_pair_that_is_left_out_of_a_tighter_precision_is_not_finished(run_of, suite):
    folder = run_of(suite, pairs=2, noise=0.03, precision=10, **SAMPLED)
    first, second = folder.manifest["pairs"]
    assert left_out(folder, [first]) == {}
    folder.plan["sampling"]["precision"] = 0.01
    assert list(left_out(folder, [first])) == [second["name"]]
