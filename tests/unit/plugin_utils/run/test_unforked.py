import datetime
import re
import sys

import yaml
from forked import play
from playbook import launch

PROCESS = "{{ lookup('ansible.builtin.pipe', 'echo $PPID') }}"
# This is one set_fact, which copies the message of ansible_failed_result.
OUR_TASK = {"ansible.builtin.import_role": {"name": "rpma.testbed.benchmark", "tasks_from": "halt"}}
LOCAL = ("--inventory=a,b", "--connection=local")


def playbook_of(folder, *tasks):
    (folder / "play.yml").write_text(yaml.safe_dump([{"hosts": "all", "gather_facts": False, "tasks": [*tasks]}]))
    return folder / "play.yml"


def test_our_small_tasks_run_in_the_main_process_and_the_users_do_not(tmp_path):
    playbook = playbook_of(
        tmp_path,
        {**OUR_TASK, "vars": {"ansible_failed_result": {"msg": PROCESS}}},
        {"ansible.builtin.set_fact": {"theirs": PROCESS}},
        {"ansible.builtin.debug": {"msg": "ran in {{ __benchmark_halt }} and {{ theirs }}"}},
    )
    process = launch(playbook, *LOCAL)
    pid, output = process.pid, process.communicate()[0]
    found = re.findall(r"ran in (\d+) and (\d+)", output)
    assert [(int(ours) == pid, int(theirs) == pid) for ours, theirs in found] == [(True, False)] * 2, output


def test_one_hosts_values_do_not_reach_the_next(tmp_path):
    failing = {**OUR_TASK, "vars": {"ansible_failed_result": {"msg": "{{ 1 / 0 }}"}}}
    block = {"block": [failing], "ignore_errors": "{{ inventory_hostname == 'a' }}"}
    _, output = play(playbook_of(tmp_path, block), *LOCAL)
    assert re.findall(r"^([ab]) .* failed=(\d) .* ignored=(\d)", output, re.M) == [("a", "0", "1"), ("b", "1", "0")]


def test_a_date_reaches_a_module_as_text(tmp_path):
    task = {"rpma.testbed.fio_info": {"binary": datetime.date(2026, 12, 30)}}
    _, output = play(playbook_of(tmp_path, task), "-ia,", "-clocal", ansible_python_interpreter=sys.executable)
    assert "There is no fio at the absolute path 2026-12-30.\nRemedy: " in output, output


def test_a_worker_that_dies_ends_the_wait_for_its_result(tmp_path):
    dying = {"ansible.builtin.debug": {"msg": "{{ lookup('ansible.builtin.pipe', 'kill -9 $PPID') }}"}}
    status, output = play(playbook_of(tmp_path, dying), *LOCAL)
    assert (status, "A worker was found in a dead state" in output) == (1, True), output
