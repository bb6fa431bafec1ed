"""Looks in a target's PMem for the patterns that the preflight wrote."""

from typing import Any

from ..plugin_utils.ansible_glue.action import Action
from ..plugin_utils.model.flows import buffers_of
from ..plugin_utils.model.records import FORMAT
from ..plugin_utils.results.files import write_json
from ..plugin_utils.results.locations import now
from ..plugin_utils.run.course import Course
from ..plugin_utils.run.preflight import title_of, written_points


class ActionModule(Action):
    def work(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        pair, folder = args["pair"], Course.load(args["course"]).folder()
        device = buffers_of(folder.manifest["hosts"][pair["target"]])[0]["device"]
        points = written_points(folder, pair["name"])
        request = {"device": device, "patterns": [point["parameters"] for point in points]}
        self.caller(task_vars, float(args["timeout"]))("pmem_pattern", request)
        write_json(folder.part / f"{pair['name']}.found.json", {"format": FORMAT, "time": now(), **request})
        *others, last = map(title_of, points)
        methods = f"{', '.join(others)} and {last}" if others else last
        self.say(f"Preflight: what {pair['initiator']} wrote over {methods} is in {pair['target']}'s {device}.")
        return {}
