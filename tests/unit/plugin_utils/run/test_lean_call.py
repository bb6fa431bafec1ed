"""The supervisor without Ansible's libraries. The tests on native hosts send it through Ansible's own strategy."""

import json
import subprocess
import sys

import pytest
from ansible.executor.module_common import modify_module
from ansible.template import Templar
from playbook import PROJECT

from plugins.plugin_utils.ansible_glue import lean_call

HOST = {"ansible_python_interpreter": sys.executable, "ansible_syslog_facility": "LOG_LOCAL0"}


@pytest.fixture
def call(tmp_path):
    (tmp_path / "tmp").mkdir()

    def piped(**request):
        script = modify_module(
            module_name="lean_supervisor",
            module_path=str(PROJECT / "plugins/modules/lean_supervisor.py"),
            module_args=lean_call.arguments_for(json.dumps({"directory": str(tmp_path / "jobs"), **request})),
            templar=Templar(),
            task_vars=HOST,
        ).b_module_data
        # Like a host's, this Python finds neither Ansible nor the project.
        place = {"cwd": tmp_path, "env": {"TMPDIR": str(tmp_path / "tmp")}}
        result = json.loads(subprocess.check_output([sys.executable, "-S"], input=script, **place))
        return result if result.get("failed") else json.loads(result["reply"])

    return piped


def test_text_stays_text_and_no_code_stays_behind(call, tmp_path):
    text = 'Größe """ \\" \\n {{ 1 }} $HOME syslog.LOG_USER <<ANSIBLE_VERSION>> \\'
    reply = call(verb="run", job="one", argv=["cat", "file"], files={"file": text}, deadline=60)
    assert (reply["outcome"]["status"], reply["outcome"]["stdout"]) == (0, text)
    assert list((tmp_path / "tmp").iterdir()) == []


def test_a_fault_comes_back_with_its_remedy(call):
    reply = call(verb="discard", job="../one")
    assert reply["failed"]
    assert "Use letters, digits and hyphens." in reply["msg"]


def test_nothing_is_imported_from_the_logins_home(call, tmp_path):
    for name in ("json", "random", "module_utils"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit(1)")
    assert call(verb="clock")["clock"] > 0
