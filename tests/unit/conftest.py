import copy
import os

import pytest
import yaml
from fakes import FakeHost
from hypothesis import settings
from made_up import SETTINGS, SUITE, make_run
from scripted import HOST, PAIR

from plugins.plugin_utils.model.profiles import PROFILES
from plugins.plugin_utils.plan.planner import make_plan
from plugins.plugin_utils.plan.suites import load_suites
from plugins.plugin_utils.results.locations import place_of
from plugins.plugin_utils.run.lifecycle import open_run

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def no_wait_for_the_disk():
    """No test cuts the power, and together they write tens of thousands of files."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "fsync", os.fstat)
        yield


@pytest.fixture
def host(tmp_path):
    return FakeHost(tmp_path.resolve())


@pytest.fixture
def suite():
    return copy.deepcopy(SUITE)


@pytest.fixture
def plan_of(tmp_path):
    def plan(suite, profile="smoke", **other):
        path = tmp_path / "suite.yml"
        path.write_text(suite if isinstance(suite, str) else yaml.safe_dump(suite, sort_keys=False))
        return make_plan(load_suites([str(path)]), PROFILES[profile], **other)

    return plan


@pytest.fixture
def run_of(tmp_path):
    def run(suite, name="run", **other):
        path = tmp_path / "suite.yml"
        path.write_text(yaml.safe_dump(suite, sort_keys=False))
        return make_run(tmp_path / "results" / name, [path], **other)

    return run


@pytest.fixture
def hosts():
    return {"a": copy.deepcopy(HOST), "t": copy.deepcopy(HOST)}


@pytest.fixture
def start(tmp_path, suite, plan_of, hosts):
    def run(name="r", profile="smoke", repeats=1, pairs=(PAIR,), **other):
        settings = {**SETTINGS, "results_dir": tmp_path / "out", "run": name, "suites": ["x"], "profile": profile}
        plan = plan_of(suite, profile, repeats=repeats)
        return open_run(place_of(settings), settings | other, plan, list(pairs), hosts)

    return run
