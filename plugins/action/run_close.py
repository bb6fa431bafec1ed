"""Writes results.csv, prints the summary, and fails if a point did or a pair was stopped by a fault."""

import shlex
from collections import Counter
from typing import Any

from ansible import constants

from ..module_utils.problem import Problem
from ..plugin_utils import folder_lock, results, terminal
from ..plugin_utils.action import Action
from ..plugin_utils.course import OUT_OF_TIME
from ..plugin_utils.rounds import stopped_pairs
from ..plugin_utils.runs import close_run
from ..plugin_utils.storage import FAILED, LEFT, MEASURED, RunFolder, standing


class ActionModule(Action):
    def work(self, args: dict[str, Any], _task_vars: dict[str, Any]) -> dict[str, Any]:
        folder = RunFolder(args["folder"])
        folder_lock.require_ours(folder.path)
        try:
            entries = results.entries_of(folder)
            lacking = {entry.pair for entry in entries if entry.result["status"] == FAILED}
            stopped = stopped_pairs(folder, [pair for pair in args["pairs"] if pair["name"] in lacking], args["halts"])
            counts = close_run(folder, entries, stopped)
        finally:
            folder_lock.release(folder.path)
        summary = terminal.summary(entries, stopped)
        self.say("\n".join(filter(None, [summary, args.get("reminder"), f"Results: {folder.path}"])))
        for target in sorted({pair["target"] for pair in args["pairs"]} - args["halts"].keys()):
            self.say(f"WARNING: DDIO may not be back on {target}. Resume, or run restore.yml.", constants.COLOR_WARN)

        # Pairs that --limit left out are not this playbook's to answer for.
        names = [pair["name"] for pair in args["pairs"]]
        own = Counter(standing(entry.result) for entry in entries if entry.pair in names)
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
