"""What the action plugins share."""

import json
import re
import time
from collections.abc import Callable, Mapping
from typing import Any

from ansible import constants
from ansible.errors import AnsibleError
from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from ...module_utils.base.problem import Problem, Unreachable, tail
from ...module_utils.base.redaction import redact
from ..run.controller import end_workers_with_ansible, exit_if_orphaned
from ..run.couriers import Refused
from . import lean_call
from .closed_output import tolerate_closed_output

Call = Callable[[str, dict[str, Any]], dict[str, Any]]
LONGEST_PAUSE_SECONDS = 15
MITOGEN_PREAMBLE = "last 100 lines received:"
# What waiting cannot mend, in the words of OpenSSH or Ansible and then of Mitogen, with the remedy.
REFUSALS = {
    r"Host key verification failed|mismatching host key|accept unknown host key": (
        "SSH does not know the host's key, or the key has changed. Find out why, and then mend known_hosts."
    ),
    r"Permission denied \(|Too many authentication failures|Invalid/incorrect (username/)?password|"
    r"SSH (authentication|password) (is incorrect|was requested)": (
        "The host refuses the login. Check ansible_user, and that the host still accepts your key or password."
    ),
    r"Unable to negotiate with": "The host and your ssh have no algorithm in common. Check the configuration of both.",
    r"(Missing|Incorrect) \w+ password|\bsu(do)? password is (incorrect|required)|is not in the sudoers": (
        "The host does not let you become root. Check its sudoers, or give the password with --ask-become-pass."
    ),
}
# Until a host has booted, pam_nologin refuses everyone but root.
BOOTING = "System is booting up"

# Ansible imports an action in its main process, which forks the workers and does all the printing.
tolerate_closed_output()
end_workers_with_ansible()


def plain(args: Mapping[str, Any]) -> Any:
    """Ansible's tagged strings and lazy containers become plain values. What YAML took for a date is text again."""
    return json.loads(json.dumps(args, default=str))


def last_words(result: Mapping[str, Any]) -> str:
    """What came in place of a result. Without pipelining, SSH has a terminal, and errors arrive as output."""
    return "\n".join(str(result.get(key) or "") for key in ("module_stdout", "module_stderr"))


def remedy_for_refusal(error: str) -> str:
    """It is empty if the connection may come back by itself."""
    found = (remedy for words, remedy in REFUSALS.items() if re.search(words, error))
    return "" if BOOTING in error else next(found, "")


class Action(ActionBase):
    TRANSFERS_FILES = False

    def work(self, args: dict[str, Any], task_vars: dict[str, Any]) -> Mapping[str, Any]:
        raise NotImplementedError

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        try:
            return dict(self.work(plain(self._task.args), task_vars or {}))
        except Problem as problem:
            return {"failed": True, "msg": str(problem)}

    def say(self, text: str, color: str | None = None) -> None:
        Display().display(redact(text), color=color)

    def _ask(self, module: str, arguments: dict[str, Any], task_vars: dict[str, Any], timeout: float) -> Any:
        lost = None
        while True:
            try:
                return self._execute_module(f"rpma.testbed.{module}", dict(arguments), task_vars=task_vars)
            except Exception as error:
                # Mitogen, which need not be installed, raises its own errors for a call that it has forked.
                if not isinstance(error, AnsibleError) and not type(error).__module__.startswith("mitogen."):
                    raise
                cause = tail(str(error).rpartition(MITOGEN_PREAMBLE)[2], 3) or "it ended without a message."
                if remedy := remedy_for_refusal(str(error)):
                    raise Refused(f"The connection failed: {cause}", remedy) from error
            finally:
                exit_if_orphaned()
            self._connection.close()
            if lost is None and timeout:
                host = self._task.delegate_to or task_vars["inventory_hostname"]
                self.say(f"{host} does not answer. Waiting for up to {timeout:g} s.\n{cause}", constants.COLOR_WARN)
            lost = lost or time.monotonic()
            waited = time.monotonic() - lost
            if not timeout:
                remedy = "Check that you can log in to the host with ssh, and that its Python starts."
                raise Unreachable(f"The connection failed: {cause}", remedy)
            if waited >= timeout:
                raise Unreachable(f"The connection failed for {timeout:g} s: {cause}")
            time.sleep(min(1 + waited / 4, LONGEST_PAUSE_SECONDS))

    def caller(self, task_vars: dict[str, Any], timeout: float = 0) -> Call:
        """A function that runs one of our modules on the task's host, and raises Problem for any failure.

        For `timeout` seconds after a connection is lost, it makes the same call again.
        """

        def call(module: str, arguments: dict[str, Any]) -> dict[str, Any]:
            result = self._ask(module, arguments, task_vars, timeout)
            if result.get("failed") and "module_stdout" in result:
                raise Problem(
                    f"The host's Python gave no result, and ended with the status {result.get('rc')}.\n"
                    f"{tail(last_words(result))}".strip(),
                    "Check that you can become root on the host, that its Python starts, and that it has free memory.",
                )
            if result.get("failed"):
                raise Problem(result.get("msg") or f"{module} crashed: {result.get('exception')}")
            return dict(result)

        return call

    def supervise(self, request: dict[str, Any], task_vars: dict[str, Any], timeout: float = 0) -> dict[str, Any]:
        """Returns the reply of the supervisor on the task's host."""
        call, text = self.caller(task_vars, timeout), json.dumps(request)
        if "mitogen" in type(self._connection).__module__:
            result = call("supervisor", {"request": text})
        else:
            result = call("lean_supervisor", lean_call.arguments_for(text))
        return dict(json.loads(result["reply"]))
