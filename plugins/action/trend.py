"""Follows metrics over many runs, and writes the page and the table."""

from pathlib import Path
from typing import Any

from ..plugin_utils.ansible_glue.action import Action
from ..plugin_utils.inputs import variables
from ..plugin_utils.inputs.libraries import require_libraries
from ..plugin_utils.results.locations import check_name, new_folder
from ..plugin_utils.results.tidy import Reading
from ..plugin_utils.run.status import one_line


class ActionModule(Action):
    def work(self, args: dict[str, Any], _task_vars: dict[str, Any]) -> dict[str, Any]:
        require_libraries()
        # Ansible imports this file in its main process, which every worker is a copy of.
        from ..plugin_utils.analysis.trend.history import history_of
        from ..plugin_utils.analysis.trend.sorting import tracks_of
        from ..plugin_utils.analysis.trend.words import trend_of
        from ..plugin_utils.render import trend as document

        results, name = Path(args["results_dir"]).expanduser().absolute(), variables.text(args["run"])
        check_name(results, name)
        series = variables.names(args["series"])
        trend = trend_of(*tracks_of(history_of(args["samples"], results, Reading.of(args), series), series))
        self.say("\n".join(map(one_line, document.for_terminal(trend))))
        if self._task.check_mode:
            return {}
        path = document.write_trend(results / name if name else new_folder(results, "trend-"), trend)
        self.say(f"Trend: {path}")
        return {"path": str(path)}
