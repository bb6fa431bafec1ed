"""Looks in a target's PMem for the patterns that the preflight wrote."""

from typing import Any

from ..plugin_utils.ansible_glue.action import Action
from ..plugin_utils.model.host_facts import required
from ..plugin_utils.results.folder import FORMAT, write_json
from ..plugin_utils.results.locations import now
from ..plugin_utils.run.preflight import title_of, written_points
from ..plugin_utils.run.stages import folder_of


class ActionModule(Action):
    _requires_connection = True

    def work(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        pair, folder = args["pair"], folder_of(args["stage"])
        device = required(folder.manifest["hosts"][pair["target"]]["pmem"])["device"]
        points = written_points(folder, pair["name"])
        request = {"device": device, "patterns": [point["parameters"] for point in points]}
        self.caller(task_vars, float(args["timeout"]))("pmem_pattern", request)
        write_json(folder.part / f"{pair['name']}.found.json", {"format": FORMAT, "time": now(), **request})
        *others, last = map(title_of, points)
        methods = f"{', '.join(others)} and {last}" if others else last
        self.say(f"Preflight: what {pair['initiator']} wrote over {methods} is in {pair['target']}'s {device}.")
        return {}
