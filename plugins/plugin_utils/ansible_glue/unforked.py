"""Runs our smallest tasks in Ansible's main process, as a fork for each host costs more than they do.

This relies on the insides of ansible-core, so under any other version than the tested one they are forked as usual.
"""

from pathlib import Path
from typing import Any

from ansible.release import __version__

TESTED = "2.19."
OURS = [Path(__file__).resolve().parents[3] / folder for folder in ("roles", "playbooks")]
# They contact no host, and change nothing but variables, groups and the list of tasks.
SMALL = ("debug", "fail", "group_by", "include_role", "include_tasks", "set_fact", "validate_argument_spec")
OUR_SMALL = ("host_record", "rdma_choice", "settings_gate")
ACTIONS = {*(f"ansible.builtin.{name}" for name in SMALL), *(f"rpma.testbed.{name}" for name in OUR_SMALL)}


def needs_no_fork(task: Any) -> bool:
    """A user's own task may take long, as for a lookup, and would hold the other hosts up."""
    if not __version__.startswith(TESTED) or task.action not in ACTIONS:
        return False
    # The task that validates a role's arguments is in no file.
    source = task._role._role_path if task._role and not task._origin else task.get_path()
    return any(map(Path(source).resolve().is_relative_to, OURS))


def run(strategy: Any, host: Any, task: Any, task_vars: dict[str, Any], play_context: Any) -> None:
    """Does what the strategy's _queue_task and its worker would do together."""
    from ansible._internal._task import TaskContext
    from ansible.executor.task_executor import TaskExecutor
    from ansible.executor.task_result import _RawTaskResult
    from ansible.plugins.loader import get_plugin_loader_namespace

    queued = {"host": host, "task": task, "task_vars": task_vars, "play_context": play_context}
    strategy._queued_task_cache[host.name, task._uuid] = queued
    strategy._tqm.send_callback("v2_runner_on_start", host, task)

    # Running a task fills in its templates and those of its blocks, which the other hosts need blank.
    own = task.copy(exclude_tasks=True)
    plugins, results = get_plugin_loader_namespace(), strategy._final_q
    with TaskContext(own):
        outcome = TaskExecutor(
            host, own, dict(task_vars), play_context, strategy._loader, plugins, results, strategy._variable_manager
        ).run()
        results.send_task_result(_RawTaskResult(host=host, task=own, return_data=outcome, task_fields=own.dump_attrs()))
    strategy._pending_results += 1
