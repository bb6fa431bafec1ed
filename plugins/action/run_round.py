"""Says which pairs have work in a stage's next round, and what steps each initiator drives."""

from collections.abc import Mapping
from typing import Any

from ..plugin_utils.ansible_glue.action import Action
from ..plugin_utils.ansible_glue.server_watch import with_watches
from ..plugin_utils.run.rounds import next_round


class ActionModule(Action):
    def work(self, args: dict[str, Any], task_vars: dict[str, Any]) -> Mapping[str, Any]:
        this = next_round(args["stage"], args["pairs"], args["halts"])
        return with_watches(this, args["stage"], task_vars["ansible_forks"])
