"""The actions that spare a module its start on the control node."""

import json
import sys
from datetime import date

import pytest
import yaml
from playbook import launch

NO_PYTHON = {"vars": {"ansible_python_interpreter": "/no/python"}}
# With an environment of its own, the module proper runs.
PROPER = {"vars": {"ansible_python_interpreter": sys.executable}, "environment": {"TZ": "UTC"}}
SOURCES = {"fio": "distribution", "librpma": "distribution", "cache": "cache"}


@pytest.fixture(params=["rpma.testbed.mitogen", "linear"])
def results_of(request, tmp_path):
    def play(*tasks):
        steps = [{**task, "register": f"r{at}", "ignore_errors": True} for at, task in enumerate(tasks)]
        shown = f"{{{{ [{', '.join(step['register'] for step in steps)}] | to_json }}}}"
        steps.append({"ansible.builtin.copy": {"content": shown, "dest": f"{tmp_path}/results.json"}})
        (tmp_path / "play.yml").write_text(
            yaml.safe_dump([{"hosts": "localhost", "gather_facts": False, "tasks": steps}])
        )
        process = launch(tmp_path / "play.yml", env={"ANSIBLE_STRATEGY": request.param})
        output = process.communicate()[0]
        assert process.returncode == 0, output
        return json.loads((tmp_path / "results.json").read_text())

    return play


def test_with_nothing_to_do_a_look_says_what_the_module_says_and_starts_no_python(results_of, directory):
    guests = json.loads((directory / "rpma-testbed.json").read_text()) | {
        "state": "started",
        "directory": str(directory),
    }
    tasks = [{"rpma.testbed.fio_sources": SOURCES}, {"rpma.testbed.virtual_guests": guests}]
    results = results_of(*(task | way for way in (NO_PYTHON, PROPER) for task in tasks))
    assert results[:2] == results[2:]
    assert [(one["changed"], one["failed"]) for one in results] == [(False, False)] * 4


def test_changes_and_faults_are_left_to_the_module_and_paths_start_at_the_playbook(results_of, tmp_path):
    for name, file in (("ours", "rpma-testbed.json"), ("theirs", "notes")):
        (tmp_path / name).mkdir()
        (tmp_path / name / file).write_text("{}")
    dry, removed, refused, misspelt, dated = results_of(
        {"rpma.testbed.virtual_guests": {"state": "absent", "directory": "ours"}, "check_mode": True},
        {"rpma.testbed.virtual_guests": {"state": "absent", "directory": "ours"}},
        {"rpma.testbed.virtual_guests": {"state": "absent", "directory": "theirs"}},
        {"rpma.testbed.fio_sources": {**SOURCES, "engine": False}},
        {"rpma.testbed.fio_sources": {**SOURCES, "fio": date(2021, 8, 1)}},
    )
    assert (dry["changed"], removed["changed"], (tmp_path / "ours").exists()) == (True, True, False)
    assert "holds other files" in refused["msg"]
    assert (tmp_path / "theirs/notes").exists()
    assert "Unsupported parameters" in misspelt["msg"]
    assert "'2021-08-01', which names no source" in dated["msg"]
