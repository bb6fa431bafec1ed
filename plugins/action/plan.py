"""Checks the inventory, makes the plan, and tells each host what the plan needs of it."""

import json
import secrets
from datetime import datetime
from pathlib import Path
from typing import Any

from ansible import constants
from ansible.errors import AnsibleError
from jinja2 import TemplateError

from ..module_utils.base.problem import Problem
from ..plugin_utils.ansible_glue.action import Action
from ..plugin_utils.hosts import inventory, rails
from ..plugin_utils.inputs import run_variables, variables
from ..plugin_utils.inputs.libraries import require_libraries
from ..plugin_utils.model.records import INITIATOR, TARGET, End, Pair, Plan, Settings
from ..plugin_utils.plan import budget, cuts, pairing, requirements, tuning
from ..plugin_utils.plan.planner import left_out_by_profile, plan_for, state_reboots
from ..plugin_utils.plan.selection import read_states
from ..plugin_utils.plan.settings import read_settings
from ..plugin_utils.render import terminal
from ..plugin_utils.results.files import write_json, write_whole
from ..plugin_utils.results.open_verdict import open_verdict
from ..plugin_utils.run import folder_lock
from ..plugin_utils.run.as_begun import plan_as_begun, resumed_run, settings_as_begun
from ..plugin_utils.run.lifecycle import check_run
from ..plugin_utils.states.registry import SWITCHED


class ActionModule(Action):
    def work(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        # Now, and not when the report is due.
        require_libraries()
        hosts = list(task_vars["ansible_play_hosts_all"])
        groups, hostvars = task_vars["groups"], task_vars["hostvars"]
        args = run_variables.of_the_plan(args, task_vars["inventory_hostname"], hosts, hostvars)
        settings = read_settings(args, hosts, groups["targets"], hostvars, (AnsibleError, TemplateError))
        # link.yml has made its run's folder already.
        gate = args.get("gate")
        settings["run"] = settings["run"] or (gate["run"] if gate else "")
        self.name_other_suites(settings["suites"], hosts, hostvars)
        settings["initiators"] = inventory.fewest_initiators(groups, hostvars, hosts)
        settings["rails"] = rails.most_rails(hosts, hostvars)
        is_tuning = bool(args["tuning"])
        settings = tuning.for_its_run(settings, args["tuning"]) if is_tuning else settings
        run = resumed_run(settings)
        settings = settings_as_begun(run, settings, args["given"]) if run else settings
        plan = plan_as_begun(run, settings) if run else plan_for(settings)
        linked = requirements.is_linked(plan)
        way = variables.choice(args["pairs"], "testbed_pairs", pairing.WAYS_TO_PAIR)
        pairs = pairing.pairs_for(plan, way, groups, hostvars, hosts)
        turns = inventory.turns(pairs, settings["switches"] if linked else {})
        pairing.require_forks(turns, task_vars["ansible_forks"])
        # A run that has begun may have most of its plan behind it.
        if settings["budget"] and not run:
            budget.require_fit(plan, settings["budget"], len(turns), settings["profile"])
        if "power_cuts" in plan and args.get("measures"):
            cuts.require_consent(settings, (pair["target"] for pair in pairs), hostvars)
        targets = {*groups["targets"], *(pair["target"] for pair in pairs)}
        ends: dict[str, End] = {
            host: TARGET if host in targets else INITIATOR for host in hosts if linked or host in groups["targets"]
        }
        if args.get("measures"):
            requirements.require_reboots_allowed(plan, list(ends), hostvars)
        of_each_host = requirements.of_each_host(plan, ends, settings["devices"], hostvars)
        verdict = self.prepare_run(args, settings, plan)
        software = requirements.software_of(plan)
        if is_tuning and "tuning" not in settings:
            # This plan is not measured. It only gets the hosts ready for the factors to be tried.
            tuning.require_few(
                len(plan["points"]), pairs, len(read_states(args["tuning"]["factors"], "tune_factors", 2))
            )
            software["programs"] |= {name: one for kind in SWITCHED.values() for name, one in kind.programs.items()}
        else:
            self.announce(settings, plan, turns, task_vars["ansible_forks"], len(hosts))

        # A plan can be too large to pass around as a variable. Ansible removes this folder when the playbook ends.
        file = Path(constants.DEFAULT_LOCAL_TMP) / f"plan-{secrets.token_hex(8)}.json"
        # Unlike a stored plan, it keeps its secrets.
        write_whole(file, json.dumps(plan))
        return {
            "file": str(file),
            "settings": settings,
            "pairs": pairs,
            "hosts": list(ends),
            "linked": linked,
            "checks_links": pairing.checks_links(plan),
            "cuts_power": "power_cuts" in plan and bool(args.get("measures")),
            "targets": sorted({pair["target"] for pair in pairs}),
            "seconds": plan["estimated_seconds"] * len(turns),
            "peers": inventory.peers_of(hosts, pairs),
            "rails": rails.for_the_roles(hosts, hostvars) if linked else {},
            **verdict,
            **of_each_host,
            **software,
        }

    def prepare_run(self, args: dict[str, Any], settings: Settings, plan: Plan) -> dict[str, Any]:
        """Checks the run's folder. A run that is to give a verdict gets its name now, and a verdict that fails."""
        results = Path(settings["results_dir"])
        check_run(results, settings["run"], plan)
        if args.get("show"):
            self.show(plan, results / settings["run"] if settings["run"] else None)
        elif settings["run"]:
            folder_lock.require_free(results / settings["run"], args["take_over"])
        has_expectations = "power_cuts" in plan or any(suite.get("expect") for suite in plan["suites"])
        if args.get("gate") and not has_expectations:
            raise Problem(
                f"The link check could not fail, because {', '.join(settings['suites'])} has no expectations.",
                "Give testbed_suites a copy of files/suites/link.yml, or leave it out.",
            )
        if has_expectations and args.get("measures") and not self._task.check_mode:
            settings["run"] = open_verdict(results, settings["run"])
            return {"has_expectations": True, "verdict_folder": str(results / settings["run"])}
        return {"has_expectations": has_expectations}

    def announce(self, settings: Settings, plan: Plan, turns: list[list[Pair]], forks: int, hosts: int) -> None:
        self.say(terminal.plan_headline(plan, settings["profile"], len(turns)))
        if settings["precision"] and ("sampling" not in plan or plan["sampling"]["repeats"]):
            self.say("testbed_precision has no effect here, because the number of repeats is fixed.")
        if left_out := "; ".join(left_out_by_profile(settings)):
            self.say(f"The profile leaves out {left_out}. A sweep's `smoke` chooses the values that it keeps.")
        if settings["stop_by"]:
            self.say(f"It stops by {datetime.fromtimestamp(settings['stop_by']).astimezone():%Y-%m-%d %H:%M %Z}.")
        if forks < (at_once := max(map(len, turns))):
            text = f"{at_once} pairs could be measured at once, but Ansible has {forks} forks, so some will wait."
            self.say(f"WARNING: {text} Run with --forks={hosts}.", constants.COLOR_WARN)

    def name_other_suites(self, suites: list[str], hosts: list[str], hostvars: inventory.Hostvars) -> None:
        """A playbook that is named for a suite comes before the inventory, and after -e."""
        listed = next((hostvars[host]["testbed_suites"] for host in hosts if "testbed_suites" in hostvars[host]), None)
        if listed and variables.names(listed) != suites:
            self.say(
                f"This playbook measures {', '.join(suites)}, and not the inventory's testbed_suites. "
                "To measure others, give testbed_suites with -e."
            )

    def show(self, plan: Plan, folder: Path | None) -> None:
        self.say(terminal.plan_listing(plan))
        for kind, count in state_reboots(plan["points"]).items():
            if count:
                self.say(f"A target that switches {kind.label} in its BIOS adds {count} reboots.")
        # A run that has started keeps the plan by which it was measured.
        if folder and not ((folder / "manifest.json").exists() or self._task.check_mode):
            write_json(folder / "plan.json", plan)
