"""Combines runs into one figure and table by memory population."""

from pathlib import Path
from typing import Any

from ..module_utils.base.problem import Problem
from ..plugin_utils.ansible_glue.action import Action
from ..plugin_utils.inputs import variables
from ..plugin_utils.inputs.libraries import require_libraries
from ..plugin_utils.results.folder import RunFolder
from ..plugin_utils.results.locations import check_name, find_run, new_folder
from ..plugin_utils.results.shelf import read_once


class ActionModule(Action):
    def work(self, args: dict[str, Any], _task_vars: dict[str, Any]) -> dict[str, Any]:
        require_libraries()
        # Ansible imports this file in its main process, which every worker is a copy of.
        from ..plugin_utils.analysis.studies.populations import populations_of
        from ..plugin_utils.render.report import write_populations

        results, name = Path(args["results_dir"]).expanduser().absolute(), variables.text(args["run"])
        check_name(results, name)
        paths = {find_run(results, one).path.resolve() for one in variables.names(args["samples"])}
        if not paths:
            raise Problem("testbed_samples names no run.", "Give some: -e testbed_samples=four-dimms,five-dimms")
        runs, copies, unreadable = read_once(paths, lambda folder: folder.plan)
        if unreadable:
            raise Problem(" ".join(unreadable), "Restore it, or leave it out of testbed_samples.")
        for note in copies:
            self.say(note)
        populations = populations_of(list(map(RunFolder, runs)))
        if self._task.check_mode:
            return {}
        path = write_populations(results / name if name else new_folder(results, "populations-"), populations)
        self.say(f"Populations: {path}")
        return {"path": str(path)}
