"""Checks the inventory, makes the plan, and tells each host what the plan needs of it."""

from pathlib import Path
from typing import Any

from ..plugin_utils import inventory, terminal, variables
from ..plugin_utils.action import Action
from ..plugin_utils.libraries import require_libraries
from ..plugin_utils.planner import plan_for, target_needs
from ..plugin_utils.runs import check_run
from ..plugin_utils.storage import write_json
from ..plugin_utils.tool import Needs


class ActionModule(Action):
    def work(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        hosts = list(task_vars["ansible_play_hosts_all"])
        pairs = inventory.find_pairs(task_vars["groups"], task_vars["hostvars"], hosts)
        settings = {
            "suites": variables.names(args["suites"]),
            "profile": args["profile"],
            "points": None if args["points"] == "all" else variables.names(args["points"]),
            "repeats": variables.count(args["repeats"], "testbed_repeats"),
            "attempts": variables.count(args["attempts"], "testbed_attempts"),
            "run": variables.text(args["run"]),
            "results_dir": str(Path(args["results_dir"]).expanduser().absolute()),
        }
        plan = plan_for(settings)
        # Now, and not when the report is due.
        require_libraries()
        results = Path(settings["results_dir"])
        check_run(results, settings["run"], plan)

        if args.get("show"):
            self.say(terminal.plan_listing(plan))
            if plan["ddio_reboots"]:
                self.say(f"A target that switches DDIO in its BIOS adds {plan['ddio_reboots']} reboots.")
            # A run that has started keeps the plan by which it was measured.
            started = (results / settings["run"] / "manifest.json").exists()
            if settings["run"] and not (started or self._task.check_mode):
                write_json(results / settings["run"] / "plan.json", plan)
        self.say(terminal.plan_headline(plan, settings["profile"], len(inventory.turns(pairs))))

        targets, needs = sorted({pair["target"] for pair in pairs}), target_needs(plan)
        return {
            "settings": settings,
            "pairs": pairs,
            "targets": targets,
            "seconds": plan["estimated_seconds"] * len(inventory.turns(pairs)),
            "peers": {host: inventory.peers_of(host, pairs) for host in hosts},
            "needs": {host: (needs if host in targets else Needs())._asdict() for host in hosts},
        }
