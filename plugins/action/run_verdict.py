"""Fails if a run has missed what its suites expect."""

from typing import Any

from ..module_utils.base.problem import Problem
from ..plugin_utils.results.folder import JUNIT, RunFolder
from ..plugin_utils.run.action import Action


class ActionModule(Action):
    def work(self, args: dict[str, Any], _task_vars: dict[str, Any]) -> dict[str, Any]:
        # Ansible imports this file in its main process, which every worker is a copy of.
        from ..plugin_utils.report.expectations import shortfalls, tally, verdicts_of
        from ..plugin_utils.report.measurements import by_pair

        # Pairs that --limit left out are not this playbook's to answer for.
        folder, names = RunFolder(args["folder"]), {pair["name"] for pair in args["pairs"]}
        verdicts = [one for data in by_pair(folder) if data.pair["name"] in names for one in verdicts_of(data)]
        missed = shortfalls(verdicts)
        if missed:
            raise Problem(
                f"{tally(verdicts)} The first is on {missed[0].pair}, {missed[0]}",
                f"Read {folder.path / 'report.html'}. For a CI server, {JUNIT} beside it has the verdicts.",
            )
        return {}
