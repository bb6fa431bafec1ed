"""Runs a module that works on the control node, and that mostly finds nothing to do.

Starting a Python for it would take up to a second. So its check mode is tried in Ansible's own process first.
Whatever changes something, or fails, is left to the module proper.
"""

import contextlib
from collections.abc import Mapping
from typing import Any

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from ansible.plugins.action import normal

from ...module_utils.base.entry import ModuleResult
from ...module_utils.base.host import Host
from ...module_utils.base.problem import Problem
from .action import plain


class LocalModule(normal.ActionModule):
    arguments: Mapping[str, Any]

    def look(self, host: Host, params: dict[str, Any]) -> ModuleResult | None:
        """Changes nothing. Returns what the module would, or None if only the module can say."""
        raise NotImplementedError

    def _would_run_as_we_do(self) -> bool:
        is_local = self._connection.transport in ("local", "mitogen_local")
        return is_local and not (self._connection.become or self._task.async_val or any(self._task.environment or []))

    def _result_of_a_look(self) -> ModuleResult | None:
        given = ArgumentSpecValidator(self.arguments).validate(self._task.args)
        if given.error_messages:
            return None
        try:
            # Ansible starts a local module there.
            with contextlib.chdir(self._loader.get_basedir()):
                return self.look(Host(), given.validated_parameters)
        except (Problem, OSError):
            return None

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        self._task.args = plain(self._task.args)
        found = self._would_run_as_we_do() and self._result_of_a_look()
        if found and not found.get("changes"):
            return {"changed": False, **found}
        return dict(super().run(tmp, task_vars))
