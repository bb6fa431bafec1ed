"""Refuses to cut a target's power if that would hit what the run needs, or apply someone else's changes."""

from typing import Any

from ..module_utils.base.host import Host
from ..plugin_utils.ansible_glue.action import Action
from ..plugin_utils.hosts.reboots import require_no_foreign_changes


class ActionModule(Action):
    def work(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        others = {"the control node": Host().boot_id(), "the delegate that switches its power": args["delegate"]}
        for name in set(task_vars["ansible_play_hosts"]) - {task_vars["inventory_hostname"]}:
            others[f"the host {name}"] = str(task_vars["hostvars"][name].get("lease_found", {}).get("boot_id", ""))
        self.caller(task_vars)("cut_target", {"step": "identify", "others": others, "bmc": args["bmc"] or None})
        require_no_foreign_changes(task_vars.get("provision_found", {}).get("settings", []))
        return {}
