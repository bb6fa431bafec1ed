"""Checks the control node's Python, and the variables of the inventory and the command line."""

import sys
from typing import Any

from ..module_utils.problem import Problem
from ..plugin_utils import known_variables
from ..plugin_utils.action import Action

LEAST_PYTHON = (3, 11)


class ActionModule(Action):
    def work(self, _args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        if sys.version_info < LEAST_PYTHON:
            raise Problem(f"Ansible runs under Python {sys.version.split()[0]}.", "Install it under 3.11 or later.")
        groups, hostvars = task_vars["groups"], task_vars["hostvars"]
        hosts = [*groups.get("initiators", []), *groups.get("targets", [])] or [task_vars["inventory_hostname"]]
        known_variables.check({host: hostvars[host] for host in hosts})
        return {}
