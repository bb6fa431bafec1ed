"""Checks the inventory, makes the plan, and tells each host what the plan needs of it."""

from pathlib import Path
from typing import Any

from ..module_utils.problem import Problem
from ..plugin_utils import inventory, terminal
from ..plugin_utils.action import Action
from ..plugin_utils.planner import make_plan, target_needs
from ..plugin_utils.profiles import find_profile
from ..plugin_utils.runs import check_run
from ..plugin_utils.storage import write_json
from ..plugin_utils.suites import load_suites, suite_names
from ..plugin_utils.tool import Needs


class ActionModule(Action):
    def work(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        hosts = list(task_vars["ansible_play_hosts_all"])
        pairs = inventory.find_pairs(task_vars["groups"], task_vars["hostvars"], hosts)
        settings = {
            "suites": suite_names(args["suites"]),
            "profile": args["profile"],
            "attempts": int(args["attempts"]),
            "run": "" if args["run"] is None else str(args["run"]),
            "results_dir": str(Path(args["results_dir"]).expanduser().absolute()),
        }
        if settings["attempts"] < 1:
            raise Problem(f"testbed_attempts is {settings['attempts']}.", "Set it to 1 or more.")
        plan = make_plan(load_suites(settings["suites"]), find_profile(settings["profile"]))
        results = Path(settings["results_dir"])
        check_run(results, settings["run"], plan)

        if args.get("show"):
            self.say(terminal.plan_listing(plan))
            if plan["ddio_reboots"]:
                self.say(f"A target that switches DDIO in its BIOS adds {plan['ddio_reboots']} reboots.")
            if settings["run"] and not self._task.check_mode:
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
