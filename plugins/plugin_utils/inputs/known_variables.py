"""Refuses a misspelt or unreadable variable of ours, which would otherwise be ignored or misread in silence."""

import difflib
import functools
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from ...module_utils.base.problem import Problem
from ...module_utils.base.units import parse_seconds
from . import variables
from .choices import unknown

ROLES = Path(__file__).resolve().parents[3] / "roles"
PREFIX = "testbed_"
# A run calls this entry point of a role, and gives it its arguments. They are not for users to set.
STATE_ENTRY = "enter"
# Runs set these.
EXPORTED = ("testbed_entered", "testbed_plan", "testbed_point")
# The virtual inventory and its playbooks use these.
OF_THE_VMS = ("virtual_testbed_id", "virtual_testbed_name", "virtual_testbed_needed")
# A name that is this long may have two slips in it. A shorter one would then be another word.
LONG_NAME = 16
FLAGS = ("testbed_allow_reboot", "testbed_allow_drift", "testbed_allow_install")
TUNINGS = ("report", "none")
TIMES = ("testbed_reboot_seconds", "benchmark_grace_seconds", "benchmark_reconnect_seconds")


def _read(file: Path) -> Any:
    # PyYAML has the quicker loader only where it was built with libyaml.
    return yaml.load(file.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))


@functools.cache
def specs_by_role() -> dict[str, dict[str, Any]]:
    files = sorted(ROLES.glob("*/meta/argument_specs.yml"))
    return {file.parents[1].name: _read(file)["argument_specs"] for file in files}


def defaults_of(role: str) -> dict[str, Any]:
    return dict(_read(ROLES / role / "defaults/main.yml"))


def _slips(given: str, known: str) -> int:
    """How many letters are wrong, missing or extra. Two that have changed places count once."""
    changes = [one for one in difflib.SequenceMatcher(None, given, known).get_opcodes() if one[0] != "equal"]
    count = sum(max(end - start, other_end - other_start) for _, start, end, other_start, other_end in changes)
    return 1 if count == 2 and sorted(given) == sorted(known) else count


def is_near_miss(name: str, known: set[str]) -> bool:
    """A user's own variable may share a prefix with ours, or be one of ours with a number."""
    spelt, most = name.lower().replace("-", "_"), 2 if len(name) >= LONG_NAME else 1
    if name in known or name.startswith(("_", "ansible_")) or name.rstrip("0123456789_") in known:
        return False
    return any(abs(len(spelt) - len(one)) <= most and _slips(spelt, one) <= most for one in known)


def check(hosts: Mapping[str, Mapping[str, Any]]) -> None:
    entries = (entry for specs in specs_by_role().values() for name, entry in specs.items() if name != STATE_ENTRY)
    known = {name for entry in entries for name in entry.get("options") or {}} | {*EXPORTED, *OF_THE_VMS}
    names = {str(name) for given in hosts.values() for name in given} - known
    strays = {name for name in names if name.startswith(PREFIX) or is_near_miss(name, known)}
    for host, given in hosts.items():
        for name in given:
            if name in strays:
                problem = unknown("variable", name, known, listed=False)
                raise Problem(f"{host}: {problem.cause}", f"{problem.remedy}docs/variables.md lists them all.")
            if name in FLAGS:
                variables.flag(given[name], f"{host}'s {name}")
            elif name == "testbed_tuning" and given[name] not in TUNINGS:
                raise variables.refusal(given[name], f"{host}'s {name}", " or ".join(TUNINGS))
            elif name in TIMES:
                parse_seconds(given[name], f"{host}'s {name}")
