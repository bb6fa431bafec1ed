"""Builds the host's record from what the modules of one provisioning pass have returned."""

from collections.abc import Mapping
from typing import Any

from ..plugin_utils.ansible_glue.action import Action
from ..plugin_utils.hosts.record import summarise_pass


class ActionModule(Action):
    def work(self, args: dict[str, Any], _task_vars: dict[str, Any]) -> Mapping[str, Any]:
        return summarise_pass(args["results"], args["linked"], args["needs_pmem"], args["builds"])
