"""Variants: the states of a host that are compared, each with a kernel, its arguments, values or tasks of its own."""

import re
from itertools import product
from pathlib import Path
from typing import Any

from ...module_utils.base.problem import Problem
from ...module_utils.boot.boot_arguments import checked
from ...module_utils.boot.tunables import PLACES
from ..hosts.reboots import CURRENT
from ..inputs import schema, variables
from ..model.records import HostState
from ..model.suite import Variant

# Keys of a point's state. The second says whether the hosts are rebooted before each POINT or each PASS.
VARIANT, BOOT, POINT, PASS = "variant", "boot", "point", "pass"
NAME = r"\w[\w.+~-]{0,63}"
VALUES = {"type": "object", "additionalProperties": {"type": ["string", "integer", "boolean"]}}
SCHEMA = {
    "type": "object",
    "additionalProperties": False,
    "properties": {
        "kernel": {"type": "string"},
        "arguments": {"type": ["array", "string"], "items": {"type": "string"}},
        **dict.fromkeys(PLACES, VALUES),
        "swap": {"type": "boolean"},
        "tasks": {"type": "string"},
        "read_back": {
            "type": "object",
            "additionalProperties": False,
            "required": ["command", "prints"],
            "properties": {"command": {"type": "string"}, "prints": {"type": "string"}},
        },
    },
}


def paths_of(given: dict[str, Any]) -> dict[str, str]:
    """Returns a variant's sysfs and sysctl values by their paths."""
    found = {}
    for kind, pattern in PLACES.items():
        for name, value in given.get(kind, {}).items():
            # As in sysctl itself, a name with slashes keeps its dots.
            path = str(name) if kind == "sysfs" else f"/proc/sys/{name if '/' in name else name.replace('.', '/')}"
            if not pattern.fullmatch(path):
                example = "/sys/kernel/mm/lru_gen/enabled" if kind == "sysfs" else "vm.swappiness"
                raise Problem(f"{name!r} is no {kind} name.", f"Write it like {example}.")
            if isinstance(value, bool):
                raise Problem(f"YAML has read the value of {name} as {value}.", "Put it in quotes.")
            found[path] = " ".join(str(value).split())
    return found


def _variant(name: str, given: Any, hosts: str) -> Variant:
    schema.validate(given, SCHEMA)
    arguments = given.get("arguments", [])
    words = [checked(word) for word in (arguments.split() if isinstance(arguments, str) else arguments)]
    kernel = given.get("kernel", CURRENT)
    if not re.fullmatch(NAME, kernel, re.ASCII):
        raise Problem(f"{kernel!r} does not name a kernel.", "Give its release, as `uname -r` prints it.")
    if ("tasks" in given) != ("read_back" in given):
        raise Problem("It needs both tasks and read_back, or neither.", "Give a command that shows the tasks' effect.")
    variant = Variant(name=name, kernel=kernel, arguments=words, switches=paths_of(given), once=False, hosts=hosts)
    if not given.get("swap", True):
        variant["swap"] = False
    if "tasks" in given:
        tasks = Path(given["tasks"]).expanduser().absolute()
        if not tasks.is_file():
            raise Problem(f"{tasks} is not a file.", "Give the path of a file of tasks.")
        variant |= {"tasks": str(tasks), "read_back": given["read_back"]}
    return variant


def read_variants(given: Any, hosts: str = "both") -> list[Variant]:
    """From names mapped to definitions, or from a list of kernels. The first is the baseline."""
    named = given if isinstance(given, dict) else {name: {"kernel": name} for name in variables.names(given)}
    found = []
    for name, definition in named.items():
        if not (isinstance(name, str) and re.fullmatch(NAME, name, re.ASCII)):
            raise Problem(f"{name!r} cannot name a variant.", 'Use letters, digits and ._- ; quote "on" and "off".')
        try:
            found.append(_variant(name, definition or {}, hosts))
        except Problem as problem:
            raise Problem(f"The variant {name}: {problem.cause}", problem.remedy) from problem
    if len({"tasks" in one for one in found}) > 1:
        raise Problem(
            "Only some of the variants have tasks, so the others would be measured with what those left.",
            "Give each its tasks and read_back, the baseline too.",
        )
    # If one is booted through an entry of ours then all are, so that they differ in nothing else.
    once = any(one["kernel"] != CURRENT or one["arguments"] for one in found)
    return [{**one, "once": once} for one in found]


def require_unguarded(variants: list[Variant], interface: str) -> None:
    """A run holds these to their provisioned values, and would wait for a variant's own change to go away."""
    guarded = {
        rf".*/net/{re.escape(interface)}/(mtu|flags|carrier|proto_down)": "roce_mtu",
        r".*/(cpu0/cpufreq|cpufreq/policy0)/scaling_governor": "cpu_governor",
    }
    for variant, (pattern, variable) in product(variants, guarded.items()):
        for path in variant["switches"]:
            if re.fullmatch(pattern, path):
                raise Problem(
                    f"The variant {variant['name']} sets {path}, which provisioning sets and a run "
                    "must find unchanged.",
                    f"Take it out of the variant. Make a run for each value of {variable}, and compare the runs.",
                )


def variant_state(variant: Variant | None, may_reboot: bool, fresh_boot: bool) -> HostState:
    if variant and variant["once"] and not may_reboot:
        raise Problem("Variants with a kernel or arguments need reboots.", "Set testbed_allow_reboot=true.")
    state: HostState = {VARIANT: variant} if variant else {}
    return state | {BOOT: POINT if fresh_boot else PASS} if may_reboot and (variant or fresh_boot) else state


def variant_name(state: HostState) -> str:
    return str(state.get(VARIANT, {}).get("name", ""))
