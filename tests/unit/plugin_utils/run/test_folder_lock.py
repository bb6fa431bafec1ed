import json

import pytest

from plugins.module_utils.base.problem import Problem
from plugins.plugin_utils.run import controller, folder_lock


def held_by(folder, **changes):
    other = {"id": "theirs", "owner": "someone@elsewhere", "controller": controller.controller() | changes}
    (folder / ".lock").write_text(json.dumps(other))


@pytest.mark.parametrize("other", [{}, {"machine": "another", "boot": "another"}], ids=["alive", "unknowable"])
def test_anothers_lock_stays_unless_it_is_named(tmp_path, other):
    held_by(tmp_path, **other)
    folder_lock.release(tmp_path)
    with pytest.raises(Problem, match=r"(?s)someone@elsewhere.*lease_take_over=theirs"):
        folder_lock.take(tmp_path, "yes")
    folder_lock.take(tmp_path, "theirs")
    folder_lock.release(tmp_path)
    assert not (tmp_path / ".lock").exists()


def test_a_dead_runs_lock_blocks_nothing(tmp_path):
    held_by(tmp_path, process=[1, "another start"])
    folder_lock.take(tmp_path, "")
    assert json.loads((tmp_path / ".lock").read_text())["id"] == controller.lease_id()


def test_a_garbled_lock_is_named(tmp_path):
    (tmp_path / ".lock").write_text("[]")
    with pytest.raises(Problem, match=r"\.lock cannot be read"):
        folder_lock.take(tmp_path, "")


@pytest.mark.parametrize("other", [[1, "a machine"], {"pid": 1}, None])
def test_a_holder_that_is_described_in_an_unknown_way_counts_as_alive(other):
    held = {"id": "theirs", "controller": other}
    assert not controller.may_replace(held, "")
    assert controller.may_replace(held, "theirs")
