"""Writes results.csv, prints the summary, and fails if a point did or a pair was stopped by a fault."""

import shlex
from collections import Counter
from typing import Any

from ansible import constants

from ..module_utils.base.problem import Problem
from ..plugin_utils.ansible_glue.action import Action
from ..plugin_utils.render import terminal
from ..plugin_utils.results.entries import entries_of
from ..plugin_utils.results.folder import FAILED, LEFT, MEASURED, RunFolder, status_of
from ..plugin_utils.run import folder_lock
from ..plugin_utils.run.lifecycle import close_run
from ..plugin_utils.run.pair_progress import OUT_OF_TIME
from ..plugin_utils.run.rounds import states_to_restore, stopped_pairs
from ..plugin_utils.states.registry import SWITCHED


class ActionModule(Action):
    def work(self, args: dict[str, Any], _task_vars: dict[str, Any]) -> dict[str, Any]:
        folder = RunFolder(args["folder"])
        folder_lock.require_ours(folder.path)
        try:
            entries = entries_of(folder)
            lacking = {entry.pair for entry in entries if entry.result["status"] == FAILED}
            stopped = stopped_pairs(folder, [pair for pair in args["pairs"] if pair["name"] in lacking], args["halts"])
            counts = close_run(folder, entries, stopped)
        finally:
            folder_lock.release(folder.path)
        summary = terminal.summary(entries, stopped)
        self.say("\n".join(filter(None, [summary, args.get("reminder"), f"Results: {folder.path}"])))
        for name, hosts in states_to_restore(folder.plan, args["pairs"]).items():
            for host in sorted(hosts.keys() - args["halts"].keys()):
                text = f"{SWITCHED[name].label} may not be back on {host}. Resume, or run restore.yml."
                self.say(f"WARNING: {text}", constants.COLOR_WARN)

        # Pairs that --limit left out are not this playbook's to answer for.
        names = [pair["name"] for pair in args["pairs"]]
        own = Counter(status_of(entry.result) for entry in entries if entry.pair in names)
        again = f"run again with `-e {shlex.quote(f'testbed_run={shlex.quote(folder.path.name)}')}`"
        faults = [pair for pair, cause in stopped.items() if cause != OUT_OF_TIME]
        if own[FAILED] or faults or (own[LEFT] and not stopped):
            early = f" {', '.join(faults)} stopped early." if faults else ""
            raise Problem(
                f"{own[FAILED]} of {own.total()} points failed, with {own[LEFT]} not yet tried.{early}",
                f"Mend the causes above, and {again} to measure only those.",
            )
        if own[LEFT]:
            self.say(f"To measure what is left, {again}.")
        elif not own[MEASURED]:
            raise Problem("No point could be run.", "Mend the causes above.")
        return {"counts": counts}
