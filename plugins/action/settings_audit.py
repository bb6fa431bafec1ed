"""Prints every host's settings, writes them as JSON, and fails on drift."""

from pathlib import Path
from typing import Any

from ..module_utils import rows
from ..module_utils.problem import Problem
from ..plugin_utils import audit
from ..plugin_utils.action import Action
from ..plugin_utils.runs import now
from ..plugin_utils.storage import FORMAT, write_json


class ActionModule(Action):
    def work(self, args: dict[str, Any], _task_vars: dict[str, Any]) -> dict[str, Any]:
        drift = {}
        for name, found in args["hosts"].items():
            parts = [
                name,
                found["lease"],
                audit.settings_table(found["settings"]),
                audit.unmanaged_table(found["facts"]),
            ]
            self.say("\n" + "\n\n".join(filter(None, parts)))
            drift[name] = sum(row["status"] in rows.DRIFT for row in found["settings"])
        path = Path(args["file"]).expanduser().absolute()
        hosts = {name: {"settings": found["settings"], **found["facts"]} for name, found in args["hosts"].items()}
        write_json(path, {"format": FORMAT, "time": now(), "drift": any(drift.values()), "hosts": hosts})
        self.say(f"\nAudit: {path}")
        if any(drift.values()):
            counts = ", ".join(f"{count} on {name}" for name, count in drift.items() if count)
            raise Problem(f"Settings are not as wanted: {counts}.", "Follow the remedies in the tables.")
        return {}
