"""The `${name}` in a user's command or job file: one of the point's parameters, or a value that we supply."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from ....module_utils.base.problem import Problem
from ...inputs.choices import unknown
from ...model.flows import Endpoint, Flow, ports_of
from ...model.records import Parameters

# `$${` stands for a plain `${`.
PLACEHOLDER = re.compile(r"\$\$\{|\$\{([^{}]*)\}")
NAME = r"^[A-Za-z_][A-Za-z0-9_]*\Z"
SUPPLIED = ("target_address", "initiator_address", "port", "seconds", "interface", "rdma_device", "gid_index")
OF_RDMA = {"rdma_device", "gid_index"}
# The schema of a parameter that the user has named.
VALUE = {"type": ["string", "number"], "pattern": r"^[^\x00]*\Z"}


def names_in(texts: Iterable[Any]) -> set[str]:
    return {match[1] for text in texts for match in PLACEHOLDER.finditer(str(text)) if match[1] is not None}


def require_known(used: set[str], own: Parameters, supplied: Iterable[str]) -> None:
    """A parameter that nothing uses is most likely a misspelt key."""
    if strays := used - {*own, *supplied}:
        raise unknown("value for", f"${{{min(strays)}}}", (f"${{{one}}}" for one in (*own, *supplied)))
    if taken := own.keys() & set(supplied):
        raise Problem(f"The run supplies ${{{min(taken)}}} itself.", "Give your parameter another name.")
    if name := min(own.keys() - used, default=None):
        raise Problem(f"Nothing uses the parameter {name}.", f"Write ${{{name}}} where it belongs, or leave it out.")


def filled(text: Any, values: Mapping[str, Any]) -> str:
    """What is put in is not looked at again. A name without a value stays."""
    return PLACEHOLDER.sub(lambda match: "${" if match[1] is None else str(values.get(match[1], match[0])), str(text))


def _port_of(end: Endpoint) -> Mapping[str, Any]:
    return end.port if ports_of(end.host) else {}


def supplied_on(end: Endpoint, flow: Flow, parameters: Parameters) -> dict[str, Any]:
    own = _port_of(end)
    found = {
        "target_address": _port_of(flow.target).get("address"),
        "initiator_address": _port_of(flow.initiator).get("address"),
        "port": parameters.get("port", flow.service_port),
        "seconds": f"{parameters['seconds']:g}",
        "interface": own.get("interface"),
        "rdma_device": own.get("device"),
        "gid_index": own.get("gid_index"),
    }
    return {name: value for name, value in found.items() if value is not None}
