"""Fails unless a run has shown that it meets what its suites expect."""

from typing import Any

from ..module_utils.base.problem import Problem
from ..plugin_utils.ansible_glue.action import Action
from ..plugin_utils.results.folder import JUNIT, RunFolder


class ActionModule(Action):
    def work(self, args: dict[str, Any], _task_vars: dict[str, Any]) -> dict[str, Any]:
        # Ansible imports this file in its main process, which every worker is a copy of.
        from ..plugin_utils.analysis.expectations import shortfalls, tally
        from ..plugin_utils.analysis.measurements import by_pair
        from ..plugin_utils.analysis.report import verdicts_in
        from ..plugin_utils.render import junit

        folder, names = RunFolder(args["folder"]), {pair["name"] for pair in args["pairs"]}
        every = [one for data in by_pair(folder) for one in verdicts_in(data)]
        # A run that was complete already has had no new report, so its junit.xml still says that it has no verdict.
        junit.write(folder, every)
        # Pairs that --limit left out are not this playbook's to answer for.
        verdicts = [one for one in every if one.pair in names]
        missed = shortfalls(verdicts)
        if missed:
            raise Problem(
                f"{tally(verdicts)} The first is on {missed[0].pair}, {missed[0]}",
                f"Read {folder.path / 'report.html'}. For a CI server, {JUNIT} beside it has the verdicts.",
            )
        return {}
