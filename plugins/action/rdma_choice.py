"""Says whether provisioning sets the link up for RDMA, or only for IP."""

from collections.abc import Mapping
from typing import Any

from ..plugin_utils.ansible_glue.action import Action
from ..plugin_utils.hosts.record import sets_up_rdma


class ActionModule(Action):
    def work(self, args: dict[str, Any], _task_vars: dict[str, Any]) -> Mapping[str, Any]:
        return {"wanted": sets_up_rdma(args["required"], args["if_offered"], args["soft"], args["offered"])}
