"""Lists the runs, or shows one run's progress and its numbers so far."""

from pathlib import Path
from typing import Any

from ..plugin_utils.inputs import variables
from ..plugin_utils.results.locations import find_run
from ..plugin_utils.results.shelf import folders_in, shelf_of
from ..plugin_utils.run import status
from ..plugin_utils.run.action import Action


class ActionModule(Action):
    def work(self, args: dict[str, Any], _task_vars: dict[str, Any]) -> dict[str, Any]:
        results, name = Path(args["results_dir"]).expanduser().absolute(), variables.text(args["run"])
        if name:
            self.say(status.details(find_run(results, name)))
        else:
            self.say(f"In {results}:\n{status.listing(shelf_of(folders_in(results)))}")
        return {}
