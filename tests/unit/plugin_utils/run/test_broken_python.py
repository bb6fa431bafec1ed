"""A host whose Python gives no result."""

import pytest
import yaml
from playbook import play

LEASE = {"rpma.testbed.lease": {"state": "released"}}
LOCAL = ("--inventory=a,", "--connection=local")


def output_of(folder, task, python, strategy):
    only = {"hosts": "all", "gather_facts": False, "strategy": strategy, "tasks": [task]}
    (folder / "play.yml").write_text(yaml.safe_dump([only]))
    status, output = play(folder / "play.yml", *LOCAL, ansible_python_interpreter=python)
    assert status, output
    return output


@pytest.fixture
def complaining(tmp_path):
    """A stand-in for a Python behind SSH's terminal, where errors arrive as output."""
    python = tmp_path / "python"
    python.write_text("#!/bin/sh\necho libpython is missing\nexit 3\n")
    python.chmod(0o755)
    return python


@pytest.mark.parametrize(
    ("strategy", "cause"),
    [
        ("rpma.testbed.mitogen", "The connection failed: it ended without a message."),
        ("linear", "The host's Python gave no result, and ended with the status 1."),
    ],
)
def test_a_python_that_ends_without_a_word_gets_a_cause_and_a_remedy(tmp_path, strategy, cause):
    assert f"{cause}\nRemedy: Check that" in output_of(tmp_path, LEASE, "/bin/false", strategy)


@pytest.mark.parametrize("task", [LEASE, {"rpma.testbed.host_survey": {}}], ids=["action", "module"])
def test_what_the_python_printed_is_shown(tmp_path, complaining, task):
    assert "\nlibpython is missing\n" in output_of(tmp_path, task, complaining, "linear")


def test_discovery_shows_what_the_python_printed(tmp_path, complaining):
    role = {"ansible.builtin.import_role": {"name": "rpma.testbed.discover"}}
    task = {**role, "vars": {"ansible_become": False, "discover_output": str(tmp_path / "draft.yml")}}
    assert "libpython is missing" in output_of(tmp_path, task, complaining, "linear").partition("could not be read")[2]
