"""A playbook that is told where to write replaces only its own earlier file."""

import json
import os

import pytest
import yaml
from made_up_hosts import hosts
from playbook import play

from plugins.module_utils.base.problem import Problem
from plugins.plugin_utils.discover import draft_file


def audit(tmp_path, file):
    found = {"target": {"lease": None, "settings": [], "facts": hosts()["right"], "record": hosts()["right"]}}
    task = {"rpma.testbed.settings_audit": {"hosts": found, "file": str(file)}}
    playbook = tmp_path / "audit.yml"
    playbook.write_text(yaml.safe_dump([{"hosts": "localhost", "gather_facts": False, "tasks": [task]}]))
    return play(playbook)


@pytest.mark.parametrize("text", ["all:\n  hosts:\n", '{"format": 1, "points": []}', '{"vulnerabilities": {}}'])
def test_an_audit_leaves_another_file_alone(tmp_path, text):
    (file := tmp_path / "audit.json").write_text(text)
    status, output = audit(tmp_path, file)
    assert (status != 0, "is not from an earlier audit" in output, file.read_text()) == (True, True, text), output


def test_an_audit_replaces_an_empty_file_and_its_own(tmp_path):
    (file := tmp_path / "audit.json").touch()
    for _ in range(2):
        status, output = audit(tmp_path, file)
        assert status == 0, output
        assert list(json.loads(file.read_text())["hosts"]) == ["target"]


def test_what_is_no_plain_file_is_not_replaced(tmp_path):
    """A pipe stands for /dev/null and /dev/stdout."""
    os.mkfifo(pipe := tmp_path / "null")
    status, output = audit(tmp_path, pipe)
    assert (status != 0, "is not a plain file" in output) == (True, True), output
    with pytest.raises(Problem, match="is not a plain file"):
        draft_file.write(draft_file.place_of(str(pipe)), "all: {}\n")
    assert pipe.is_fifo()
