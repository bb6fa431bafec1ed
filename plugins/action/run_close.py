"""Writes results.csv, prints the summary, and fails if a point did or a pair was stopped by a fault."""

import shlex
from collections import Counter
from typing import Any

from ansible import constants

from ..module_utils.base.problem import Problem
from ..plugin_utils.ansible_glue.action import Action
from ..plugin_utils.render import terminal
from ..plugin_utils.results.folder import FAILED, LEFT, MEASURED, RunFolder
from ..plugin_utils.results.measurements import measurements_of
from ..plugin_utils.run import folder_lock
from ..plugin_utils.run.batches import states_to_restore
from ..plugin_utils.run.course import Course, why_stopped
from ..plugin_utils.run.lifecycle import close_run
from ..plugin_utils.run.schedule import OUT_OF_TIME
from ..plugin_utils.run.stages import left_out
from ..plugin_utils.states.registry import SWITCHED


class ActionModule(Action):
    def work(self, args: dict[str, Any], _task_vars: dict[str, Any]) -> dict[str, Any]:
        course = Course.load(args["course"])
        folder = RunFolder(course.folder().path)
        folder_lock.require_ours(folder.path)
        try:
            measurements = measurements_of(folder)
            schedulers = {pair["name"]: course.scheduler(folder, pair) for pair in args["pairs"]}
            # The repeats that a sampled point still needs are no measurements yet.
            unfinished = {name for name, scheduler in schedulers.items() if scheduler.progress.left}
            lacking = unfinished | {one.pair for one in measurements if one.is_due}
            stopped = {
                pair["name"]: cause
                for pair in args["pairs"]
                if pair["name"] in lacking and (cause := why_stopped(schedulers[pair["name"]], pair, args["halts"]))
            }
            not_finished = stopped | left_out(folder, args["pairs"])
            counts = close_run(folder, measurements, not_finished)
        finally:
            folder_lock.release(folder.path)
        summary = terminal.summary(folder, measurements, not_finished)
        self.say("\n".join(filter(None, [summary, args.get("reminder"), f"Results: {folder.path}"])))
        for name, hosts in states_to_restore(folder.plan, args["pairs"]).items():
            for host in sorted(hosts.keys() - args["halts"].keys()):
                text = f"{SWITCHED[name].label} may not be back on {host}. Resume, or run restore.yml."
                self.say(f"WARNING: {text}", constants.COLOR_WARN)

        # Pairs that --limit left out are not this playbook's to answer for.
        names = [pair["name"] for pair in args["pairs"]]
        own = Counter(one.status for one in measurements if one.pair in names)
        again = f"run again with `-e {shlex.quote(f'testbed_run={shlex.quote(folder.path.name)}')}`"
        faults = [pair for pair, cause in stopped.items() if cause != OUT_OF_TIME]
        if own[FAILED] or faults or ((own[LEFT] or unfinished) and not stopped):
            early = f" {', '.join(faults)} stopped early." if faults else ""
            noun = "repeats" if "sampling" in folder.plan else "points"
            raise Problem(
                f"{own[FAILED]} of {own.total()} {noun} failed, with {own[LEFT]} not yet tried.{early}",
                f"Mend the causes above, and {again} to measure only those.",
            )
        if own[LEFT] or stopped:
            self.say(f"To measure what is left, {again}.")
        elif not own[MEASURED]:
            raise Problem("No point could be run.", "Mend the causes above.")
        return {"counts": counts}
