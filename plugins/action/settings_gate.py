"""Stops the play unless the hosts are as wanted, and lists what could not be verified."""

from typing import Any

from ansible import constants

from ..module_utils.base.problem import Problem
from ..module_utils.settings import setting_rows
from ..plugin_utils.ansible_glue.action import Action
from ..plugin_utils.hosts.record import is_measurable
from ..plugin_utils.model.host_facts import ProvisionResult
from ..plugin_utils.render import audit_tables


def _lines(hosts: dict[str, ProvisionResult], *statuses: str, only_by_hand: bool = False) -> list[str]:
    return [
        f"  {name}: {audit_tables.sentence(row)}"
        for name, found in hosts.items()
        for row in found["settings"]
        if row["status"] in statuses and (row.get("by_hand") or not only_by_hand)
    ]


def _rail_faults(hosts: dict[str, ProvisionResult]) -> list[str]:
    rows = ((name, row) for name, found in hosts.items() for row in found["settings"])
    return [
        f"  {name}: {audit_tables.sentence(row)}" for name, row in rows if row["setting"] == setting_rows.WHOLE_RAIL
    ]


def _require_nothing_by_hand(hosts: dict[str, ProvisionResult]) -> None:
    if lines := _lines(hosts, setting_rows.DIFFERS, only_by_hand=True):
        raise Problem(
            "\n".join(["No setting has been changed, because these differ and provisioning cannot set them:", *lines]),
            "Mend these. With -e testbed_allow_drift=true they are recorded, and the hosts are tuned and measured.",
        )


class ActionModule(Action):
    def work(self, args: dict[str, Any], _task_vars: dict[str, Any]) -> dict[str, Any]:
        hosts: dict[str, ProvisionResult] = args["hosts"]
        if args.get("only_by_hand"):
            _require_nothing_by_hand(hosts)
            return {}
        if waiting := _lines(hosts, setting_rows.WAITS):
            raise Problem(
                "\n".join(["Changes wait for a reboot, and nothing is measured as if they were applied:", *waiting]),
                "Reboot these hosts and run again, or run again with -e testbed_allow_reboot=true.",
            )
        if args.get("only_waiting"):
            return {}
        drift = _lines(hosts, setting_rows.DIFFERS, setting_rows.FAULT)
        if not all(is_measurable(found["facts"], found["needs"]) for found in hosts.values()):
            remedy = "Run provision.yml with the same suites and profile, or site.yml, which does both."
            raise Problem("\n".join(["The hosts are not provisioned for this run:", *drift]), remedy)
        if drift and not (args["allow_drift"] and not _lines(hosts, setting_rows.FAULT)):
            remedy = "Mend these. With -e testbed_allow_drift=true, what merely differs is recorded and measured."
            raise Problem("\n".join(["The hosts are not as the inventory wants them:", *drift]), remedy)
        if args.get("needs_all_rails") and (faults := _rail_faults(hosts)):
            raise Problem("\n".join(["All else is set up, but these rails cannot be used:", *faults]))
        if drift:
            self.say("\n".join(["Going on although these differ:", *drift]))
        checklist = [
            f"  [ ] {name}: {row['setting']}: {row['wanted']}. {row['remedy']}"
            for name, found in hosts.items()
            for row in found["settings"]
            if row["status"] == setting_rows.UNVERIFIED
        ]
        warnings = _lines(hosts, setting_rows.WARNING)
        if warnings and args.get("checklist"):
            self.say("\n".join(["WARNING:", *warnings]), constants.COLOR_WARN)
        if checklist and args.get("checklist"):
            self.say("\n".join(["These could not be verified:", *checklist]))
        return {}
