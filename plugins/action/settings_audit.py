"""Prints every host's settings, names the hosts that differ from the others, writes JSON, and fails on drift."""

from pathlib import Path
from typing import Any

from ..module_utils.base.problem import Problem
from ..module_utils.settings import setting_rows
from ..plugin_utils.analysis import odd_ones
from ..plugin_utils.ansible_glue.action import Action
from ..plugin_utils.render import audit_tables
from ..plugin_utils.results.files import read_json, write_json
from ..plugin_utils.results.locations import now

# The format of audit.json, which changes apart from that of a run's files.
FORMAT = 1


def _require_ours(path: Path) -> None:
    """An empty file, as mktemp makes it, may be replaced too."""
    if path.is_file() and path.stat().st_size:
        try:
            read_json(path, ("drift", "hosts"))
        except Problem as problem:
            raise Problem(
                f"{path} exists, and is not from an earlier audit.",
                "Move it away, or choose another testbed_audit_file.",
            ) from problem


class ActionModule(Action):
    def work(self, args: dict[str, Any], _task_vars: dict[str, Any]) -> dict[str, Any]:
        drift = {}
        for name, found in args["hosts"].items():
            tables = [audit_tables.settings_table(found["settings"]), audit_tables.unmanaged_table(found["facts"])]
            self.say("\n" + "\n\n".join(filter(None, [name, found["lease"], *tables])))
            drift[name] = sum(row["status"] in setting_rows.DRIFT for row in found["settings"])
        path = Path(args["file"]).expanduser().absolute()
        _require_ours(path)
        hosts = {name: {"settings": found["settings"], **found["facts"]} for name, found in args["hosts"].items()}
        odd = odd_ones.oddities({name: found["record"] for name, found in args["hosts"].items()})
        listed = {name: list(map(str, own)) for name, own in odd.items()}
        write_json(path, {"format": FORMAT, "time": now(), "drift": any(drift.values()), "odd": listed, "hosts": hosts})
        if odd:
            self.say("\n".join(["", *odd_ones.where_to_look(odd), *odd_ones.differences(odd, None)]))
        self.say(f"\nAudit: {path}")
        if any(drift.values()):
            counts = ", ".join(f"{count} on {name}" for name, count in drift.items() if count)
            raise Problem(f"Settings are not as wanted: {counts}.", "Follow the remedies in the tables.")
        return {}
