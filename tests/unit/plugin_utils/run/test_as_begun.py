"""A run is resumed with the method that it began with."""

import json

import pytest
import yaml
from made_up import EARLIER_ADAPTIVE, SETTINGS, make_run

from plugins.module_utils.base.problem import Problem
from plugins.plugin_utils.results.folder import RunFolder
from plugins.plugin_utils.run.as_begun import plan_as_begun, settings_as_begun
from plugins.plugin_utils.run.lifecycle import is_complete, open_run
from plugins.plugin_utils.run.stages import order_of, pending


@pytest.fixture
def asked(tmp_path, suite):
    (tmp_path / "suite.yml").write_text(yaml.safe_dump(suite))
    return SETTINGS | {"suites": [str(tmp_path / "suite.yml")], "profile": "adaptive"}


def resume(folder, settings, given=()):
    settings = settings_as_begun(folder, settings, given)
    return open_run(
        folder.path, settings, plan_as_begun(folder, settings), folder.manifest["pairs"], folder.manifest["hosts"]
    )


def test_a_run_under_the_earlier_default_goes_on_under_it(tmp_path, asked):
    folder = make_run(tmp_path / "run", asked["suites"], "full")
    resumed = resume(folder, asked)
    assert (resumed.manifest["settings"]["profile"], resumed.plan) == ("full", folder.plan)
    with pytest.raises(Problem, match="has another plan"):
        resume(resumed, asked, given=["profile"])


def test_the_precision_and_the_seed_stay_until_another_precision_is_given(tmp_path, asked):
    folder = make_run(tmp_path / "run", asked["suites"], "adaptive", repeats=None, noise=0.03, precision=10)
    (pair,) = folder.manifest["pairs"]
    same = resume(folder, asked)
    assert (same.plan, same.manifest["seed"], pending(same, pair)) == (folder.plan, folder.manifest["seed"], [])
    tighter = resume(same, asked | {"precision": 1}, given=["precision"])
    assert {slot.point for slot in pending(tighter, pair)} == set(folder.points)
    assert not is_complete(tighter, tighter.plan, [pair], folder.manifest["hosts"])


def test_a_run_of_the_earlier_profile_adaptive_keeps_its_points_and_their_order(tmp_path, asked, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("plugins.plugin_utils.tools.fio.librpma.timing", lambda _: EARLIER_ADAPTIVE)
        folder = make_run(tmp_path / "run", asked["suites"], "full")
    manifest = {key: value for key, value in folder.manifest.items() if key != "seed"}
    manifest["settings"]["profile"] = "adaptive"
    (folder.path / "manifest.json").write_text(json.dumps(manifest))
    resumed = resume(resume(RunFolder(folder.path), asked), asked | {"repeats": 2})
    assert resumed.points == folder.points
    assert [slot.point for slot in order_of(resumed, manifest["pairs"][0])] == 2 * list(folder.points)
    assert len(pending(resumed, manifest["pairs"][0])) == 3
