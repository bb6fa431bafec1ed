"""Lists the runs, or shows one run's progress and its numbers so far."""

from pathlib import Path
from typing import Any

from ..plugin_utils.ansible_glue.action import Action
from ..plugin_utils.inputs import variables
from ..plugin_utils.results.folder import RunFolder
from ..plugin_utils.results.locations import find_run
from ..plugin_utils.run import status


def shortfall(folder: RunFolder) -> str:
    # These take a second to load, and most runs have no expectations.
    from ..plugin_utils.analysis.expectations import MISSED, shortfalls, verdicts_of
    from ..plugin_utils.analysis.measurements import by_pair

    lacking = shortfalls([verdict for data in by_pair(folder) for verdict in verdicts_of(data)])
    missed = sum(verdict.status == MISSED for verdict in lacking)
    return f"{missed} missed" if missed else "incomplete" if lacking else ""


class ActionModule(Action):
    def work(self, args: dict[str, Any], _task_vars: dict[str, Any]) -> dict[str, Any]:
        results, name = Path(args["results_dir"]).expanduser().absolute(), variables.text(args["run"])
        if name:
            self.say(status.details(find_run(results, name), shortfall))
        else:
            self.say(f"In {results}:\n{status.listing(results, shortfall)}")
        return {}
