"""Where Mitogen by itself would not behave as Ansible's own strategy does."""

import datetime
import os
import sys

import pytest
import yaml
from playbook import play


def output_of(folder, *tasks):
    (folder / "play.yml").write_text(yaml.safe_dump([{"hosts": "all", "gather_facts": False, "tasks": [*tasks]}]))
    return play(folder / "play.yml", "-ia,", "-clocal", ansible_python_interpreter=sys.executable)[1]


def test_a_date_reaches_a_module_as_text(tmp_path):
    output = output_of(tmp_path, {"rpma.testbed.fio_info": {"binary": datetime.date(2026, 12, 30)}})
    assert "There is no fio at the absolute path 2026-12-30.\nRemedy: " in output, output


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="With one CPU, pinning changes nothing.")
def test_what_a_module_starts_on_the_control_node_may_use_every_cpu(tmp_path):
    output = output_of(
        tmp_path,
        {"ansible.builtin.command": "nproc", "register": "counted"},
        {"ansible.builtin.debug": {"msg": "It has {{ counted.stdout }} CPUs."}},
    )
    assert f"It has {len(os.sched_getaffinity(0))} CPUs." in output, output
