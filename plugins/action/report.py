"""Writes a run's report."""

from pathlib import Path
from typing import Any

from ansible import constants

from ..plugin_utils.ansible_glue.action import Action
from ..plugin_utils.inputs import variables
from ..plugin_utils.inputs.libraries import require_libraries
from ..plugin_utils.results.files import write_whole
from ..plugin_utils.results.folder import REPORT, RunFolder
from ..plugin_utils.results.locations import find_run
from ..plugin_utils.results.losses import place_for_replaced, require_reportable
from ..plugin_utils.results.measurements import measurements_of
from ..plugin_utils.run import folder_lock
from ..plugin_utils.run.reparse import reparse

NAMES_DAMAGE = b"<b>Damaged</b>"


class ActionModule(Action):
    def work(self, args: dict[str, Any], _task_vars: dict[str, Any]) -> dict[str, Any]:
        folder = find_run(Path(args["results_dir"]).expanduser().absolute(), variables.text(args["run"]))
        with_reference = variables.switch(args["reference"], "report_reference")
        require_libraries()
        measurements = measurements_of(folder)
        require_reportable(folder, measurements)
        if variables.flag(args.get("reparse", False), "report_reparse"):
            folder = self.read_again(folder, variables.text(args.get("take_over")))
            measurements = measurements_of(folder)
        if self._task.check_mode:
            return {}
        # Ansible imports this file in its main process, which every worker is a copy of.
        from ..plugin_utils.analysis.summary_table import add_summary
        from ..plugin_utils.render.report import write_report

        earlier = (folder.path / REPORT).read_bytes() if (folder.path / REPORT).is_file() else b""
        path, damaged, answers = write_report(folder, with_reference, folder_lock.is_held(folder.path), measurements)
        add_summary(folder, measurements)
        self.say("\n".join(["", *answers, ""]))
        for text in damaged:
            self.say(f"DAMAGED {text}", constants.COLOR_WARN)
        if damaged and earlier and NAMES_DAMAGE not in earlier:
            write_whole(kept := place_for_replaced(folder.path) / REPORT, earlier)
            self.say(f"The report from before the damage is kept as {kept}")
        self.say(f"Report: {path}")
        return {"path": str(path)}

    def read_again(self, folder: RunFolder, take_over: str) -> RunFolder:
        """A run that is still going on is refused."""
        if self._task.check_mode:
            self.say("\n".join(reparse(folder, dry=True)))
            return folder
        folder_lock.take(folder.path, take_over)
        try:
            self.say("\n".join(reparse(folder)))
        finally:
            folder_lock.release(folder.path)
        return RunFolder(folder.path)
