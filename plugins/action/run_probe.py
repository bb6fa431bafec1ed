"""Looks in a target's PMem for the patterns that the preflight wrote."""

from typing import Any

from ..plugin_utils.action import Action
from ..plugin_utils.preflight import written_patterns
from ..plugin_utils.runs import now
from ..plugin_utils.stages import folder_of
from ..plugin_utils.storage import FORMAT, write_json
from ..plugin_utils.tools.fio_pattern import METHODS


class ActionModule(Action):
    _requires_connection = True

    def work(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        pair, folder = args["pair"], folder_of(args["stage"])
        device = folder.manifest["hosts"][pair["target"]]["pmem"]["device"]
        request = {"device": device, "patterns": written_patterns(folder, pair["name"])}
        self.caller(task_vars, float(args["patience"]))("pmem_pattern", request)
        write_json(folder.part / f"{pair['name']}.found.json", {"format": FORMAT, "time": now(), **request})
        *others, last = (METHODS[one["method"]] for one in request["patterns"])
        methods = f"{', '.join(others)} and {last}" if others else last
        self.say(f"Preflight: what {pair['initiator']} wrote over {methods} is in {pair['target']}'s {device}.")
        return {}
