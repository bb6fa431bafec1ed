"""Names the screening's run, and gives it settings of the factors that every host could switch."""

from pathlib import Path
from typing import Any

from ansible import constants

from ..plugin_utils.ansible_glue.action import Action
from ..plugin_utils.inputs import variables
from ..plugin_utils.plan.tuning import screening
from ..plugin_utils.results.locations import check_name, new_folder


class ActionModule(Action):
    def work(self, args: dict[str, Any], _task_vars: dict[str, Any]) -> dict[str, Any]:
        faults = {name: f"On {host}: {why}" for host, own in args["faults"].items() for name, why in own.items()}
        left_out, results, run = args["left_out"] | faults, Path(args["results_dir"]), variables.text(args["run"])
        factors = {name: levels for name, levels in args["factors"].items() if name not in left_out}
        check_name(results, run)
        run = run or (new_folder(results).name if factors else "")
        tuning = screening(factors, left_out, run)
        for name, why in left_out.items():
            self.say(f"{name} is left out. {why}", constants.COLOR_WARN)
        self.say(f"Screening {', '.join(factors)} in {len(tuning['settings'])} settings.")
        return {"run": run, "results_dir": str(results), "tuning": tuning}
