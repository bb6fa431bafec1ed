"""Checks the control node's system and Python, and the variables of the inventory and the command line."""

import platform
import sys
from pathlib import Path
from typing import Any

from ..module_utils.base.problem import Problem
from ..plugin_utils.ansible_glue.action import Action
from ..plugin_utils.inputs import known_variables

LEAST_PYTHON = (3, 11)
OWN_PROCESS = Path("/proc/self/ns/pid")


class ActionModule(Action):
    def work(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        if sys.version_info < LEAST_PYTHON:
            raise Problem(f"Ansible runs under Python {sys.version.split()[0]}.", "Install it under 3.11 or later.")
        # Leases and locks know a playbook by its entry in /proc, and the VMs are built with Linux's namespaces.
        if args.get("reaches_hosts") and not OWN_PROCESS.exists():
            raise Problem(
                f"The control node must run Linux with /proc mounted, and this is {platform.system()} without it.",
                "Run the playbooks on a Linux machine or in a Linux VM. plan, report and compare also work here.",
            )
        groups, hostvars = task_vars["groups"], task_vars["hostvars"]
        hosts = [*groups.get("initiators", []), *groups.get("targets", [])] or [task_vars["inventory_hostname"]]
        known_variables.check({host: hostvars[host] for host in hosts})
        if args.get("needs_hosts") and not groups["all"]:
            raise Problem("The inventory has no host.", "Name some, as in: -i server1,server2")
        if args.get("needs_targets") and not groups.get("targets"):
            raise Problem(
                "The inventory has no host in the group targets.",
                "Put one there and one in initiators, as inventories/lab does.",
            )
        return {}
