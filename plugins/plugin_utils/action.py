"""What the action plugins share."""

import json
from collections.abc import Callable
from typing import Any

from ansible.errors import AnsibleError
from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from ..module_utils.problem import Problem, tail

Call = Callable[[str, dict[str, Any]], dict[str, Any]]


class Unreachable(Problem):
    """The host could not be asked."""


class Action(ActionBase):
    TRANSFERS_FILES = False
    _requires_connection = False

    def work(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        raise NotImplementedError

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        try:
            # Through JSON, Ansible's tagged strings and lazy containers become plain values.
            return self.work(json.loads(json.dumps(self._task.args)), task_vars or {})
        except Problem as problem:
            return {"failed": True, "msg": str(problem)}

    def say(self, text: str, color: str | None = None) -> None:
        Display().display(text, color=color)

    def caller(self, task_vars: dict[str, Any]) -> Call:
        """A function that runs one of our modules on the task's host, and raises Problem for any failure."""

        def call(module: str, arguments: dict[str, Any]) -> dict[str, Any]:
            try:
                result = self._execute_module(f"rpma.testbed.{module}", arguments, task_vars=task_vars)
            except AnsibleError as error:
                raise Unreachable(f"The connection failed: {tail(str(error), 3)}") from error
            if result.get("failed"):
                cause = result.get("msg") or f"{module} crashed: {result.get('exception')}"
                raise Problem(f"{cause}\n{tail(result.get('module_stderr', ''))}".strip())
            return dict(result)

        return call
