"""The maps of memory slots that a host may be judged by: the inventory's, or those that are shipped."""

from collections.abc import Mapping
from typing import Any

from ...module_utils.base.problem import Problem
from ..inputs import schema
from ..inputs.data_files import FILES, locate, read_yaml


def _some(items: dict[str, Any]) -> dict[str, Any]:
    return {"type": "array", "minItems": 1, "items": items}


SOCKETS = {
    "type": "object",
    "minProperties": 1,
    "additionalProperties": _some(_some(_some({"type": ["string", "integer"]}))),
}


def slot_maps_of(host: str, hostvars: Mapping[str, Any]) -> list[dict[str, Any]]:
    """A map that names no `product` is for this very host."""
    given = hostvars.get("testbed_dimm_slots")
    if not given:
        return [read_yaml(path) for path in sorted((FILES / "dimms").glob("*.yml"))]
    try:
        if isinstance(given, str):
            found = read_yaml(locate("slot map", given, "dimms", ", or give a file's path or the map itself"))
            given = found.get("sockets", found) if isinstance(found, dict) else found
        schema.validate(given, SOCKETS)
    except Problem as problem:
        raise Problem(f"{host}'s testbed_dimm_slots: {problem.cause}", problem.remedy) from problem
    return [{"product": "", "sockets": given}]
