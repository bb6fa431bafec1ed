"""Before the user's tasks around a point, describes it and makes their directory. After them, fetches their files."""

import base64
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import quote

from ..module_utils import digest
from ..module_utils.problem import Problem
from ..plugin_utils import leases, terminal
from ..plugin_utils.action import Action
from ..plugin_utils.course import Course
from ..plugin_utils.stages import folder_of
from ..plugin_utils.storage import write_whole
from ..plugin_utils.tool import find_tool


class ActionModule(Action):
    _requires_connection = True

    def work(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        host, stage, pair = task_vars["inventory_hostname"], args["stage"], args["pair"]
        folder, name = folder_of(stage), digest.of_data(host)
        point, call = folder.points[args["point"]], self.caller(task_vars, float(args["patience"]))
        slot = folder.slot(pair["name"], point["id"], stage["repeat"])
        if args["moment"] == "after":
            for path, content in call("hook_files", {"name": name, "state": "fetched"})["files"].items():
                if PurePosixPath(path).is_absolute() or ".." in PurePosixPath(path).parts:
                    raise Problem(f"{host} returned the file {path!r}, which would lead out of the point's folder.")
                write_whole(slot.path / "hooks" / quote(host, safe="") / path, base64.b64decode(content))
            return {}
        leases.exit_if_orphaned()
        if not Course(folder, pair["name"]).may_start(point, None, args["round"]):
            return {"due": False}
        return {
            "due": True,
            "dir": call("hook_files", {"name": name, "state": "empty"})["dir"],
            "end": "target" if host == pair["target"] else "initiator",
            "name": terminal.name_of(point),
            "repeat": stage["repeat"],
            "deadline": round(find_tool(point["tool"]).time_limit(point["parameters"])) + int(args["grace_seconds"]),
            **{key: point[key] for key in ("id", "tool", "parameters", "state")},
        }
