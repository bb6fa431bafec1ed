"""Checks the inventory, makes the plan, and tells each host what the plan needs of it."""

import json
import secrets
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from ansible import constants
from ansible.errors import AnsibleError
from jinja2 import TemplateError

from ..module_utils.base.problem import Problem
from ..module_utils.base.units import parse_seconds
from ..plugin_utils.ansible_glue.action import Action
from ..plugin_utils.hosts import inventory
from ..plugin_utils.hosts.devices import devices_of
from ..plugin_utils.hosts.record import optional_roles
from ..plugin_utils.hosts.slot_maps import slot_maps_of
from ..plugin_utils.inputs import run_variables, variables
from ..plugin_utils.inputs.libraries import require_libraries
from ..plugin_utils.inputs.overrides import overrides_of
from ..plugin_utils.model.records import INITIATOR, TARGET, End, Plan, Settings
from ..plugin_utils.model.suite import Variant
from ..plugin_utils.plan import budget, pairing, requirements
from ..plugin_utils.plan.planner import left_out_by_profile, plan_for, state_reboots
from ..plugin_utils.plan.selection import read_choices
from ..plugin_utils.render import terminal
from ..plugin_utils.results.files import write_json, write_whole
from ..plugin_utils.results.open_verdict import open_verdict
from ..plugin_utils.run import folder_lock
from ..plugin_utils.run.lifecycle import check_run
from ..plugin_utils.states.variants import read_variants, require_unguarded

VARIANT_HOSTS = ("both", TARGET, INITIATOR)


def _hook(given: Any, variable: str) -> str:
    path = Path(given).expanduser().absolute()
    if not path.is_file():
        raise Problem(f"{variable} is {given!r}, and {path} is not a file.", "Give the path of a file of tasks.")
    return str(path)


def _settings(args: dict[str, Any], hosts: list[str], targets: list[str], hostvars: inventory.Hostvars) -> Settings:
    devices = {host: devices_of(host, hostvars[host]) for host in hosts}
    stop_by = args["stop_by"] and variables.moment(args["stop_by"], "testbed_stop_by", datetime.now(UTC)).timestamp()
    return {
        "suites": variables.names(args["suites"]),
        "profile": args["profile"],
        "points": None if args["points"] == "all" else variables.names(args["points"]),
        "choices": read_choices(args),
        "variants": read_variants(
            args["variants"], variables.choice(args["variant_hosts"], "testbed_variant_hosts", VARIANT_HOSTS)
        ),
        "repeats": None if args["repeats"] == "auto" else variables.count(args["repeats"], "testbed_repeats"),
        "attempts": variables.count(args["attempts"], "testbed_attempts"),
        "give_up_after": variables.count(args["give_up_after"], "testbed_give_up_after"),
        "stop_by": stop_by or None,
        "hooks": {when: _hook(path, f"testbed_{when}_point") for when, path in args["hooks"].items() if path},
        "run": variables.text(args["run"]),
        "results_dir": str(Path(args["results_dir"]).expanduser().absolute()),
        "switches": inventory.switches_of(hosts, hostvars),
        "devices": devices,
        "device_names": [name for host in hosts if host in targets for name in devices[host]],
        "timeline": variables.flag(args["timeline"], "testbed_timeline"),
        "budget": max(parse_seconds(args["budget"], "testbed_budget"), 1) if variables.text(args["budget"]) else None,
        "note": variables.text(args["note"]).strip(),
        "link_mbps": inventory.link_speeds(hosts, hostvars),
        "overrides": overrides_of(hosts, hostvars, (AnsibleError, TemplateError)),
        "may_reboot": all(_may_reboot(hostvars[host]) for host in hosts),
    }


def _may_reboot(hostvars: Mapping[str, Any]) -> bool:
    return variables.flag(hostvars.get("testbed_allow_reboot", False), "testbed_allow_reboot")


def _variants_of(plan: Plan, end: str, linked: bool) -> list[Variant]:
    if not linked and any(one["hosts"] == INITIATOR for one in plan["variants"]):
        raise Problem("testbed_variant_hosts is initiator, and this plan has none.", "Leave it out.")
    return [one for one in plan["variants"] if one["hosts"] in (end, "both")]


class ActionModule(Action):
    def work(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        # Now, and not when the report is due.
        require_libraries()
        hosts = list(task_vars["ansible_play_hosts_all"])
        groups, hostvars = task_vars["groups"], task_vars["hostvars"]
        args = run_variables.of_the_plan(args, task_vars["inventory_hostname"], hosts, hostvars)
        settings = _settings(args, hosts, groups["targets"], hostvars)
        # link.yml has made its run's folder already.
        gate = args.get("gate")
        settings["run"] = settings["run"] or (gate["run"] if gate else "")
        self.name_other_suites(settings["suites"], hosts, hostvars)
        settings["initiators"] = inventory.fewest_initiators(groups, hostvars, hosts)
        # A budget changes the ids, and needs the number of turns.
        plan, named = plan_for({**settings, "points": None} if settings["budget"] else settings), settings["devices"]
        linked = requirements.is_linked(plan)
        pairs = pairing.pairs_for(
            plan, variables.choice(args["pairs"], "testbed_pairs", pairing.WAYS_TO_PAIR), groups, hostvars, hosts
        )
        targets = {*groups["targets"], *(pair["target"] for pair in pairs)}
        ends: dict[str, End] = {
            host: TARGET if host in targets else INITIATOR for host in hosts if linked or host in groups["targets"]
        }
        for host, end in ends.items():
            require_unguarded(
                _variants_of(plan, end, linked), hostvars[host].get("testbed_interface", "") if linked else ""
            )
        turns = inventory.turns(pairs, settings["switches"] if linked else {})
        pairing.require_forks(turns, task_vars["ansible_forks"])
        if settings["budget"]:
            plan = budget.fitted(settings, settings["budget"], len(turns))
            self.say(budget.choice_in_words(settings, plan))
        results = Path(settings["results_dir"])
        check_run(results, settings["run"], plan)

        if args.get("show"):
            self.show(plan, results / settings["run"] if settings["run"] else None)
        elif settings["run"]:
            folder_lock.require_free(results / settings["run"], args["take_over"])
        has_expectations = any(suite.get("expect") for suite in plan["suites"])
        if gate and not has_expectations:
            raise Problem(
                f"The link check could not fail, because {', '.join(settings['suites'])} has no expectations.",
                "Give testbed_suites a copy of files/suites/link.yml, or leave it out.",
            )
        opens_verdict = has_expectations and args.get("measures") and not self._task.check_mode
        if opens_verdict:
            settings["run"] = open_verdict(results, settings["run"])
        self.say(terminal.plan_headline(plan, settings["profile"], len(turns)))
        if left_out := left_out_by_profile(settings):
            self.say(
                f"The profile leaves out {'; '.join(left_out)}. A sweep's `smoke` chooses the values that it keeps."
            )
        if settings["stop_by"]:
            self.say(f"It stops by {datetime.fromtimestamp(settings['stop_by']).astimezone():%Y-%m-%d %H:%M %Z}.")
        at_once, forks = max(map(len, turns)), task_vars["ansible_forks"]
        if forks < at_once:
            text = f"{at_once} pairs could be measured at once, but Ansible has {forks} forks, so some will wait."
            self.say(f"WARNING: {text} Run with --forks={len(hosts)}.", constants.COLOR_WARN)

        # A plan can be too large to pass around as a variable. Ansible removes this folder when the playbook ends.
        file = Path(constants.DEFAULT_LOCAL_TMP) / f"plan-{secrets.token_hex(8)}.json"
        # Unlike a stored plan, it keeps its secrets.
        write_whole(file, json.dumps(plan))
        software = requirements.software_of(plan)
        variants = {host: _variants_of(plan, end, linked) for host, end in ends.items()}
        needs = {host: requirements.memory_of(plan, end, named[host])._asdict() for host, end in ends.items()}
        devices = {host: requirements.overwritten(plan, end, named[host]) for host, end in ends.items()}
        return {
            "file": str(file),
            "settings": settings,
            "pairs": pairs,
            "hosts": list(ends),
            "linked": linked,
            "checks_links": pairing.checks_links(plan),
            "has_expectations": has_expectations,
            **({"verdict_folder": str(results / settings["run"])} if opens_verdict else {}),
            "variants": variants,
            "slot_maps": {host: slot_maps_of(host, hostvars[host]) for host in ends},
            "targets": sorted({pair["target"] for pair in pairs}),
            "seconds": plan["estimated_seconds"] * len(turns),
            "peers": {host: inventory.peers_of(host, pairs) for host in hosts},
            "needs": needs,
            "devices": devices,
            "roles": {
                host: optional_roles(software["builds"], needs[host], devices[host], variants[host]) for host in ends
            },
            **software,
        }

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
