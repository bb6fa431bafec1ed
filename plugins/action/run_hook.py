"""Before the user's tasks around a point, describes it and makes their directory. After them, fetches their files."""

import base64
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import quote

from ..module_utils import digest
from ..module_utils.problem import Problem
from ..plugin_utils import chains, folder_lock, leases, terminal
from ..plugin_utils.action import Action
from ..plugin_utils.course import OUT_OF_TIME, Course
from ..plugin_utils.stages import folder_of
from ..plugin_utils.storage import Slot, write_whole
from ..plugin_utils.tool import find_tool


def _store(files: dict[str, str], slot: Slot, host: str) -> None:
    for path, content in files.items():
        if PurePosixPath(path).is_absolute() or ".." in PurePosixPath(path).parts:
            raise Problem(f"{host} returned the file {path!r}, which would lead out of the point's folder.")
        write_whole(slot.path / "hooks" / quote(host, safe="") / path, base64.b64decode(content))


class ActionModule(Action):
    _requires_connection = True

    def work(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        host, stage, pair = task_vars["inventory_hostname"], args["stage"], args["pair"]
        leases.exit_if_orphaned()
        folder = folder_of(stage)
        folder_lock.require_ours(folder.path)
        point, course = folder.points[args["point"]], Course(folder, pair["name"])
        # A pair that has stopped has been waited for already.
        call = self.caller(task_vars, 0 if course.halt else float(args["patience"]))

        def files(state: str) -> dict[str, Any]:
            return call("hook_files", {"name": digest.of_data(host), "state": state})

        if args["moment"] == "between":
            return {"intact": bool(files("found")["dir"])}
        if args["moment"] == "after":
            # Otherwise the point was not begun, and what its folder holds is from an earlier attempt.
            if args["keep"] and course.halt != OUT_OF_TIME:
                _store(files("fetched")["files"], folder.slot(pair["name"], point["id"], stage["repeat"]), host)
            files("absent")
            return {}
        chained = (folder, pair["name"], stage["repeat"], point)
        if not (course.may_start(point, None, args["round"]) and chains.is_due(*chained)):
            return {"due": False}
        return {
            "due": True,
            "dir": files("empty")["dir"],
            "end": "target" if host == pair["target"] else "initiator",
            "name": terminal.name_of(point),
            "repeat": stage["repeat"],
            "deadline": round(find_tool(point["tool"]).time_limit(point["parameters"])) + int(args["grace_seconds"]),
            "parameters": point["parameters"] | chains.decided(*chained),
            **{key: point[key] for key in ("id", "tool", "state")},
        }
