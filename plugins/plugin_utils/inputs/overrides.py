"""Finds the variables with which the user has overridden how the roles set the hosts up, for the report to name."""

import json
from collections.abc import Mapping
from typing import Any

from .known_variables import defaults_of

Errors = tuple[type[Exception], ...]
SHOWN = ("roce", "cpu", "numa", "ddio", "pmem", "drbd", "benchmark")
# Their values can hold passwords, also within URLs, so only their names are kept.
NAMED = ("bios", "fio", "rpmem")
OF_NO_ROLE = ("testbed_tuning", "testbed_numa_node", "testbed_allow_drift")
LONGEST_VALUE = 80
# This one is kept whole, because a resume compares it.
NET_OPTIONS = "drbd_net_options"


def has_net_options(state: Mapping[str, Any]) -> bool:
    """Whether a point with this host state is measured with them."""
    return "drbd" in state and state["drbd"]["transport"] != "none"


def _value(variables: Mapping[str, Any], name: str, template_errors: Errors) -> str:
    if name.startswith(NAMED) or name.endswith("_source"):
        return "set"
    try:
        text = json.dumps(variables[name], default=str, ensure_ascii=False).strip('"')
    except template_errors:
        # It is made from facts that provisioning has yet to gather.
        return "set"
    # DRBD's shared-secret is refused, but only once the run has started.
    if "secret" in text:
        return "set"
    return text if len(text) <= LONGEST_VALUE or name == NET_OPTIONS else f"{text[:LONGEST_VALUE]}…"


def overrides_of(
    hosts: list[str], hostvars: Mapping[str, Mapping[str, Any]], template_errors: Errors = ()
) -> dict[str, str]:
    """`template_errors` are what reading a variable raises if its template cannot be filled in yet."""
    names = {*OF_NO_ROLE, *(name for role in (*SHOWN, *NAMED) for name in defaults_of(role))}
    found: dict[str, dict[str, list[str]]] = {}
    for host in hosts:
        variables = hostvars[host]
        for name in names.intersection(variables):
            found.setdefault(name, {}).setdefault(_value(variables, name, template_errors), []).append(host)
    return {
        name: ", ".join(
            value if some == hosts else f"{value} on {' and '.join(some)}" for value, some in values.items()
        )
        for name, values in sorted(found.items())
    }
