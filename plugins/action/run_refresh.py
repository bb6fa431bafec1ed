"""After a reboot within a run: makes sure that it is the same testbed, and notes what has moved."""

from typing import Any

from ..plugin_utils.ansible_glue.action import Action
from ..plugin_utils.results.folder import RunFolder
from ..plugin_utils.run.course import Course
from ..plugin_utils.run.lifecycle import refresh_hosts


class ActionModule(Action):
    def work(self, args: dict[str, Any], _task_vars: dict[str, Any]) -> dict[str, Any]:
        course = Course.load(args["course"])
        folder = course.folder()
        if refresh_hosts(RunFolder(folder.path), args["hosts"], args["variant"]):
            for pair in course.pairs:
                with course.scheduling(folder, pair) as scheduler:
                    scheduler.take_stock()
        return {}
