"""Takes one step of a power cut, on the host that the step is for."""

import pickle
from pathlib import Path
from typing import Any

from ansible import constants

from ..module_utils.base import digest
from ..plugin_utils.ansible_glue.action import Action
from ..plugin_utils.model.names import point_name
from ..plugin_utils.render import terminal
from ..plugin_utils.results.files import write_whole
from ..plugin_utils.results.folder import MEASURED
from ..plugin_utils.run import folder_lock
from ..plugin_utils.run.attempt import Bench
from ..plugin_utils.run.course import Course
from ..plugin_utils.run.cuts.steps import PowerCut


class ActionModule(Action):
    def work(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        course, pair, step = Course.load(args["course"]), args["pair"], args["step"]
        folder, file = course.folder(), Path(args["course"], f"cut.{digest.of_data(pair['name'])}")
        folder_lock.require_ours(folder.path)

        def supervise(request: dict[str, Any]) -> dict[str, Any]:
            return self.supervise(request, task_vars, float(args["timeout"]))

        def ask(request: dict[str, Any]) -> dict[str, Any]:
            return self.caller(task_vars, float(args["timeout"]))("cut_target", request)

        if step == "serve":
            times = (int(args["grace_seconds"]), float(args["timeout"]))
            bench = Bench(folder, pair, args["entered"], int(args["port"]), *times)
            cut = PowerCut(bench, list(course.scheduler(folder, pair).upcoming()))
        else:
            cut = pickle.loads(file.read_bytes())
        if step == "conclude":
            self.conclude(course, pair, cut.conclude(ask, args["by"]))
        elif cut.is_due and step == "prepare":
            cut.prepare(supervise, ask)
        elif step == "confirm":
            cut.confirm(ask)
        elif cut.is_due:
            {"serve": cut.serve, "connect": cut.connect, "load": cut.load, "collect": cut.collect}[step](supervise)
        write_whole(file, pickle.dumps(cut))
        return {"is_due": cut.is_due}

    def conclude(self, course: Course, pair: Any, results: Any) -> None:
        folder = course.folder()
        with course.scheduling(folder, pair) as scheduler:
            scheduler.note_together(results)
            scheduler.end_pass()
            for slot, result in results.items():
                name = f"[cut {slot.repeat} of {folder.plan['repeats']}] {point_name(folder.points[slot.point])}"
                if result["status"] == MEASURED:
                    self.say(f"{name}: {terminal.reading(result, folder.meanings)}")
                else:
                    self.say(f"{name}: FAILED: {result['cause'].splitlines()[0]}", constants.COLOR_ERROR)
