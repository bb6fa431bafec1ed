"""Chooses the next batch of points, and says how the hosts are to be set up for it."""

from collections.abc import Mapping
from typing import Any

from ..plugin_utils.ansible_glue.action import Action
from ..plugin_utils.run.batches import next_batch
from ..plugin_utils.run.course import Course


class ActionModule(Action):
    def work(self, args: dict[str, Any], task_vars: dict[str, Any]) -> Mapping[str, Any]:
        return next_batch(Course.load(args["course"]), args["halts"], task_vars["ansible_forks"])
