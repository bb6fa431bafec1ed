import copy
import gc
import os

import forked
import playbook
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

# The unit tests fork their playbooks from one process.
playbook.play = forked.play

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# Long groups start early so as not to end alone. test_supervisor mostly sleeps, which leaves its core to the linters.
EARLY = {"forked": 0, "test_supervisor": 1, "test_report": 2}


def pytest_configure():
    # What is loaded now stays to the end, so no search for garbage need go through it, now or later.
    gc.disable()


def group_of(item):
    """A file's tests share its fixtures. Those that fork playbooks also share the process that has loaded Ansible."""
    forks = getattr(item.module, "play", None) is forked.play or hasattr(item.module, "forked")
    return "forked" if forks else item.module.__name__


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        item.add_marker(pytest.mark.xdist_group(group_of(item)))
    items.sort(key=lambda item: EARLY.get(group_of(item), len(EARLY)))


def pytest_collection_finish():
    gc.freeze()
    gc.set_threshold(1_000_000)
    gc.enable()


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
