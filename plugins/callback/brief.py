"""Ansible's default output, less what went as expected."""

from pathlib import Path
from typing import Any

from ansible import constants
from ansible.plugins.callback.default import CallbackModule as DefaultCallback

from ..plugin_utils.ansible_glue.closed_output import tolerate_closed_output
from ..plugin_utils.results.open_verdict import add_cause

DOCUMENTATION = """
name: brief
type: stdout
short_description: Show only changes, messages and failures
description:
  - Prints one line per change and one message per failure, so that a run's progress stays readable.
  - If a run with expectations stops before its verdict, it quotes the first failure in the run's C(junit.xml).
  - With C(-v) it is the default callback.
extends_documentation_fragment:
  - default_callback
  - result_format_callback
author: The rpma.testbed maintainers
"""

SILENT_EVENTS = (
    "v2_playbook_on_task_start",
    "v2_playbook_on_handler_task_start",
    "v2_playbook_on_include",
    "v2_runner_on_skipped",
    "v2_runner_item_on_ok",
    "v2_runner_item_on_skipped",
    "v2_runner_item_on_failed",
)
FAILURE_DETAILS = ("msg", "assertion", "stdout", "stderr", "module_stdout", "module_stderr")


class CallbackModule(DefaultCallback):
    CALLBACK_NAME = "rpma.testbed.brief"

    def __init__(self) -> None:
        super().__init__()
        tolerate_closed_output()
        self._verdict_folder = ""
        if not self._display.verbosity:
            for event in SILENT_EVENTS:
                setattr(self, event, self._stay_silent)
            self.v2_playbook_on_play_start = self._show_play
            self.v2_runner_on_ok = self._show_change
            self.v2_runner_on_failed = self.v2_runner_on_unreachable = self._show_failure

    def _stay_silent(self, *_args: Any, **_kwargs: Any) -> None:
        """Stand in for an event that needs no line."""

    def _show_play(self, play: Any) -> None:
        self._display.display(f"== {play.get_name()}")

    def _show_change(self, result: Any) -> None:
        host, task, returned = _parts(result)
        self._verdict_folder = returned.get("verdict_folder", self._verdict_folder)
        for outcome in [returned, *_items(task, returned)]:
            self._handle_warnings(outcome)
        if task.action.rpartition(".")[2] == "debug":
            if "msg" in returned:
                self._display.display(str(returned["msg"]))
            else:
                super().v2_runner_on_ok(result)
        elif returned.get("changed"):
            verb = "would change" if task.check_mode else "changed"
            changes = "".join(f"\n    {change}" for change in returned.get("changes", []))
            self._display.display(f"{host}: {verb}: {task.name}{changes}", color=constants.COLOR_CHANGED)

    def _show_failure(self, result: Any, ignore_errors: bool = False) -> None:
        host, task, returned = _parts(result)
        ignored = ignore_errors or (returned.get("unreachable") and task.ignore_unreachable)
        failed_items = [item for item in _items(task, returned) if item.get("failed") or item.get("unreachable")]
        for outcome in failed_items or [returned]:
            details = [outcome.get(key) for key in FAILURE_DETAILS]
            message = "\n".join(str(detail).strip() for detail in details if detail) or self._dump_results(outcome)
            self._display.display(
                f"{host}: FAILED{' (ignored)' if ignored else ''}: {task.name}\n{message}", color=constants.COLOR_ERROR
            )
            # Only a callback hears of every failure, whichever task it is in.
            if self._verdict_folder and not ignored:
                add_cause(Path(self._verdict_folder), f"{host}: {task.name}: {message}")


def _parts(result: Any) -> list[Any]:
    """The host, the task and what it returned. Before ansible-core 2.19, callbacks find them under an underscore."""
    return [getattr(result, name if hasattr(result, name) else f"_{name}") for name in ("host", "task", "result")]


def _items(task: Any, returned: dict[str, Any]) -> list[dict[str, Any]]:
    return list(returned.get("results", [])) if task.loop or task.loop_with else []
