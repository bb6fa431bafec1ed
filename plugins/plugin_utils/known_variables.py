"""Refuses a misspelt or unreadable `testbed_` variable, which would otherwise be ignored or misread in silence."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from ..module_utils.problem import Problem
from ..module_utils.units import parse_seconds
from . import variables
from .choices import unknown

ROLES = Path(__file__).resolve().parents[2] / "roles"
PREFIX = "testbed_"
# Runs set these.
EXPORTED = ("testbed_plan", "testbed_point")
FLAGS = ("testbed_allow_reboot", "testbed_allow_drift", "testbed_allow_install")
TIMES = ("testbed_reboot_seconds", "benchmark_grace_seconds", "benchmark_reconnect_seconds")


def specs_by_role() -> dict[str, dict[str, Any]]:
    files = sorted(ROLES.glob("*/meta/argument_specs.yml"))
    return {file.parents[1].name: yaml.safe_load(file.read_bytes())["argument_specs"] for file in files}


def check(hosts: Mapping[str, Mapping[str, Any]]) -> None:
    entries = (entry for specs in specs_by_role().values() for entry in specs.values())
    known = {name for entry in entries for name in entry.get("options") or {} if name.startswith(PREFIX)}
    for host, given in hosts.items():
        for name in given:
            if str(name).startswith(PREFIX) and name not in known and name not in EXPORTED:
                problem = unknown("variable", name, known, listed=False)
                raise Problem(f"{host}: {problem.cause}", f"{problem.remedy}docs/variables.md lists them all.")
            if name in FLAGS:
                variables.flag(given[name], f"{host}'s {name}")
            elif name in TIMES:
                parse_seconds(given[name], f"{host}'s {name}")
