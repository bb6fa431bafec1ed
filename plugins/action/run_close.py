"""Writes results.csv, prints the summary, and fails if a point did."""

import shlex
from collections import Counter
from typing import Any

from ..module_utils.problem import Problem
from ..plugin_utils import results, terminal
from ..plugin_utils.action import Action
from ..plugin_utils.runs import now
from ..plugin_utils.storage import FAILED, MEASURED, NOT_RUN, RunFolder, write_json, write_whole


class ActionModule(Action):
    def work(self, args: dict[str, Any], _task_vars: dict[str, Any]) -> dict[str, Any]:
        folder = RunFolder(args["folder"])
        entries = results.entries_of(folder)
        found = Counter(entry.result["status"] for entry in entries)
        counts = {status: found[status] for status in (MEASURED, FAILED, NOT_RUN)}
        unmeasured = [
            {"pair": pair, "point": point["id"], "repeat": repeat, "status": result["status"], "cause": result["cause"]}
            for pair, point, repeat, result in entries
            if result["status"] != MEASURED
        ]
        write_whole(folder.path / "results.csv", results.as_csv(folder, entries))
        closing = {"finished": now(), "counts": counts, "unmeasured": unmeasured}
        write_json(folder.path / "manifest.json", {**folder.manifest, **closing})

        self.say("\n".join(filter(None, [terminal.summary(entries), args.get("reminder"), f"Results: {folder.path}"])))
        if counts[FAILED]:
            resume = shlex.quote(f"testbed_run={shlex.quote(folder.path.name)}")
            raise Problem(
                f"{counts[FAILED]} of {len(entries)} points failed.",
                f"Mend the causes above, and run again with `-e {resume}` to measure only those.",
            )
        if not counts[MEASURED]:
            raise Problem("No point could be run.", "Mend the causes above.")
        return {"counts": counts}
