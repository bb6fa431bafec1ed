"""Reads the variables that hold for a whole run, as the role testbed passes them on."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from ...module_utils.base.problem import Problem
from ...module_utils.base.units import parse_seconds
from ..hosts import inventory
from ..hosts.devices import devices_of
from ..inputs import variables
from ..inputs.overrides import Errors, overrides_of
from ..model.records import INITIATOR, TARGET, Settings
from ..states.variants import read_variants
from .selection import read_choices

VARIANT_HOSTS = ("both", TARGET, INITIATOR)
# In percent. A smaller number is more likely a share that was not multiplied by 100.
LEAST_PRECISION, MOST_PRECISION = 0.25, 50


def _hook(given: Any, variable: str) -> str:
    path = Path(given).expanduser().absolute()
    if not path.is_file():
        raise Problem(f"{variable} is {given!r}, and {path} is not a file.", "Give the path of a file of tasks.")
    return str(path)


def _precision(given: Any) -> float:
    percent = variables.percent(given, "testbed_precision")
    if not LEAST_PRECISION <= percent <= MOST_PRECISION:
        wanted = f"the half-width of the intervals in percent, from {LEAST_PRECISION} to {MOST_PRECISION}, such as 2"
        raise variables.refusal(given, "testbed_precision", wanted)
    return percent


def _repeats(args: dict[str, Any]) -> int | None:
    """Each repeat of the suite durability is a cut."""
    if args.get("cuts", "auto") != "auto" and variables.names(args["suites"]) == ["durability"]:
        return variables.count(args["cuts"], "durability_cuts")
    return None if args["repeats"] == "auto" else variables.count(args["repeats"], "testbed_repeats")


def read_settings(
    args: dict[str, Any],
    hosts: list[str],
    targets: list[str],
    hostvars: inventory.Hostvars,
    template_errors: Errors = (),
) -> Settings:
    devices = {host: devices_of(host, hostvars[host]) for host in hosts}
    consents = (hostvars[host].get("testbed_allow_reboot", False) for host in hosts)
    stop_by = args["stop_by"] and variables.moment(args["stop_by"], "testbed_stop_by", datetime.now(UTC)).timestamp()
    return {
        "suites": variables.names(args["suites"]),
        "profile": args["profile"],
        "points": None if args["points"] == "all" else variables.names(args["points"]),
        "choices": read_choices(args),
        "variants": read_variants(
            args["variants"], variables.choice(args["variant_hosts"], "testbed_variant_hosts", VARIANT_HOSTS)
        ),
        "repeats": _repeats(args),
        "precision": _precision(args["precision"]) if "precision" in args["given"] else None,
        "margin": variables.percent(args["margin"], "compare_margin"),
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
        "ceilings": variables.flag(args["ceilings"], "testbed_ceilings"),
        "budget": max(parse_seconds(args["budget"], "testbed_budget"), 1) if variables.text(args["budget"]) else None,
        "note": variables.text(args["note"]).strip(),
        "link_mbps": inventory.link_speeds(hosts, hostvars),
        "overrides": overrides_of(hosts, hostvars, template_errors),
        "may_reboot": all(variables.flag(one, "testbed_allow_reboot") for one in consents),
    }
