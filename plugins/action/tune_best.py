"""Reads a screening, and describes the run that measures its best setting."""

from typing import Any

from ..plugin_utils.ansible_glue.action import Action
from ..plugin_utils.plan.tuning import check_of
from ..plugin_utils.results.folder import RunFolder


class ActionModule(Action):
    def work(self, args: dict[str, Any], _task_vars: dict[str, Any]) -> dict[str, Any]:
        # Ansible imports this file in its main process, which every worker is a copy of.
        from ..plugin_utils.analysis.measurements import by_pair
        from ..plugin_utils.analysis.studies.tuning import CHECK, Screening

        best = Screening(by_pair(RunFolder(args["folder"]))[0]).best
        return {"is_due": bool(best), "run": CHECK, "results_dir": args["folder"], "tuning": check_of(best)}
