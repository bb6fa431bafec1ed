import json

import pytest

from plugins.module_utils.problem import Problem
from plugins.plugin_utils import folder_lock, leases


def held_by(folder, **controller):
    other = {"id": "theirs", "owner": "someone@elsewhere", "controller": leases.controller() | controller}
    (folder / ".lock").write_text(json.dumps(other))


@pytest.mark.parametrize("controller", [{}, {"machine": "another", "boot": "another"}], ids=["alive", "unknowable"])
def test_anothers_lock_stays_unless_it_is_named(tmp_path, controller):
    held_by(tmp_path, **controller)
    folder_lock.release(tmp_path)
    with pytest.raises(Problem, match=r"(?s)someone@elsewhere.*lease_take_over=theirs"):
        folder_lock.take(tmp_path, "yes")
    folder_lock.take(tmp_path, "theirs")
    folder_lock.release(tmp_path)
    assert not (tmp_path / ".lock").exists()


def test_a_dead_runs_lock_blocks_nothing(tmp_path):
    held_by(tmp_path, process=[1, "another start"])
    folder_lock.take(tmp_path, "")
    assert json.loads((tmp_path / ".lock").read_text())["id"] == leases.lease_id()


def test_a_garbled_lock_is_named(tmp_path):
    (tmp_path / ".lock").write_text("[]")
    with pytest.raises(Problem, match=r"\.lock cannot be read"):
        folder_lock.take(tmp_path, "")


@pytest.mark.parametrize("controller", [[1, "a machine"], {"pid": 1}, None])
def test_a_holder_that_is_described_in_an_unknown_way_counts_as_alive(controller):
    held = {"id": "theirs", "controller": controller}
    assert not leases.may_replace(held, "")
    assert leases.may_replace(held, "theirs")
