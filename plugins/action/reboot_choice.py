"""Says whether the host is to be rebooted now, for the settings that wait for a reboot."""

from collections.abc import Mapping
from typing import Any

from ..plugin_utils.ansible_glue.action import Action
from ..plugin_utils.hosts.reboots import is_reboot_due


class ActionModule(Action):
    def work(self, args: dict[str, Any], _task_vars: dict[str, Any]) -> Mapping[str, Any]:
        return {"due": is_reboot_due(args["settings"], args["consent"] and not self._task.check_mode)}
