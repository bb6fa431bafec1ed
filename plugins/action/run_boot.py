"""Says whether the host boots a variant for this pass, goes back to its default boot entry, or stays as it is."""

from collections.abc import Mapping
from typing import Any

from ..plugin_utils.ansible_glue.action import Action
from ..plugin_utils.hosts.reboots import variant_boot


class ActionModule(Action):
    def work(self, args: dict[str, Any], _task_vars: dict[str, Any]) -> Mapping[str, Any]:
        return variant_boot(args["variant"], args["boot_key"], args["boot_id"], args["booted"], args["kernel"])
