"""Before the user's tasks around a point, describes it and makes their directory. After them, fetches their files."""

import base64
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import quote

from ..module_utils.base import digest
from ..module_utils.base.problem import Problem
from ..plugin_utils.ansible_glue.action import Action
from ..plugin_utils.model.names import point_name
from ..plugin_utils.results.folder import PointFolder
from ..plugin_utils.run import folder_lock
from ..plugin_utils.run.course import Course
from ..plugin_utils.run.schedule import OUT_OF_TIME
from ..plugin_utils.tools.registry import needs_for, tool_named


def _store(files: dict[str, str], point_folder: PointFolder, host: str) -> None:
    for path, content in files.items():
        if PurePosixPath(path).is_absolute() or ".." in PurePosixPath(path).parts:
            raise Problem(f"{host} returned the file {path!r}, which would lead out of the point's folder.")
        point_folder.store(f"hooks/{quote(host, safe='')}/{path}", base64.b64decode(content))


class ActionModule(Action):
    def work(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        host, pair, course = task_vars["inventory_hostname"], args["pair"], Course.load(args["course"])
        folder = course.folder()
        folder_lock.require_ours(folder.path)
        scheduler = course.scheduler(folder, pair)
        # A pair that has stopped has been waited for already.
        call = self.caller(task_vars, 0 if scheduler.progress.halt else float(args["timeout"]))

        def files(state: str) -> dict[str, Any]:
            return call("hook_files", {"name": digest.of_data(host), "state": state})

        if args["moment"] == "between":
            return {"intact": bool(files("found")["dir"])}
        if args["moment"] == "after":
            # Otherwise the point was not begun, and what its folder holds is from an earlier attempt.
            if args["keep"] and scheduler.progress.halt != OUT_OF_TIME:
                _store(
                    files("fetched")["files"],
                    folder.point_folder(pair["name"], args["point"], int(args["repeat"])),
                    host,
                )
            files("absent")
            return {}
        # Unlike `next`, this does not look at the clock, so all hosts of the pair get the same answer.
        slot = next(scheduler.upcoming(), None)
        if not slot:
            return {"due": False}
        point = folder.points[slot.point]
        parameters = point["parameters"] | scheduler.decided(slot)
        return {
            "due": True,
            "dir": files("empty")["dir"],
            "end": "target" if host == pair["target"] else "initiator",
            "name": point_name(point),
            "repeat": slot.repeat,
            "deadline": round(needs_for(tool_named(point["tool"]), parameters).time_limit) + int(args["grace_seconds"]),
            "parameters": parameters,
            "id": point["id"],
            "tool": point["tool"],
            "state": point["state"],
        }
