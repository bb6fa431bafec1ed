"""Before the user's tasks around a point, describes it and makes their directory. After them, fetches their files."""

import base64
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import quote

from ..module_utils.base import digest
from ..module_utils.base.problem import Problem
from ..plugin_utils.ansible_glue.action import Action
from ..plugin_utils.model.names import point_name
from ..plugin_utils.results import chains
from ..plugin_utils.results.folder import PointFolder
from ..plugin_utils.run import controller, folder_lock
from ..plugin_utils.run.pair_progress import OUT_OF_TIME, PairProgress
from ..plugin_utils.run.stages import folder_of
from ..plugin_utils.tools.registry import find_tool


def _store(files: dict[str, str], point_folder: PointFolder, host: str) -> None:
    for path, content in files.items():
        if PurePosixPath(path).is_absolute() or ".." in PurePosixPath(path).parts:
            raise Problem(f"{host} returned the file {path!r}, which would lead out of the point's folder.")
        point_folder.store(f"hooks/{quote(host, safe='')}/{path}", base64.b64decode(content))


class ActionModule(Action):
    _requires_connection = True

    def work(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        host, stage, pair = task_vars["inventory_hostname"], args["stage"], args["pair"]
        controller.exit_if_orphaned()
        folder = folder_of(stage)
        folder_lock.require_ours(folder.path)
        point, progress = folder.points[args["point"]], PairProgress(folder, pair["name"])
        # A pair that has stopped has been waited for already.
        call = self.caller(task_vars, 0 if progress.halt else float(args["timeout"]))

        def files(state: str) -> dict[str, Any]:
            return call("hook_files", {"name": digest.of_data(host), "state": state})

        if args["moment"] == "between":
            return {"intact": bool(files("found")["dir"])}
        if args["moment"] == "after":
            # Otherwise the point was not begun, and what its folder holds is from an earlier attempt.
            if args["keep"] and progress.halt != OUT_OF_TIME:
                _store(files("fetched")["files"], folder.point_folder(pair["name"], point["id"], stage["repeat"]), host)
            files("absent")
            return {}
        chained = (folder, pair["name"], stage["repeat"], point)
        if not (progress.may_start(point, None, args["round"]) and chains.is_due(*chained)):
            return {"due": False}
        return {
            "due": True,
            "dir": files("empty")["dir"],
            "end": "target" if host == pair["target"] else "initiator",
            "name": point_name(point),
            "repeat": stage["repeat"],
            "deadline": round(find_tool(point["tool"]).time_limit(point["parameters"])) + int(args["grace_seconds"]),
            "parameters": point["parameters"] | chains.decided(*chained),
            "id": point["id"],
            "tool": point["tool"],
            "state": point["state"],
        }
