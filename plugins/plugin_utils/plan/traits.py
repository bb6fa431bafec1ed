"""Writes into a plan what its tools say of its points, so that the run can be read without them."""

from ..model.records import Plan, Point, Traits
from ..tools.registry import meanings_of, needs_of, tool_named
from .references import references_of


def _traits(point: Point, references: dict[str, str]) -> Traits:
    tool, needs = tool_named(point["tool"]), needs_of(point)
    traits: Traits = {
        "transport": needs.transport,
        "client": needs.client,
        "has_server": needs.has_server,
        "checks_links": needs.checks_links,
        "own_rate": needs.own_rate,
        "synthetic": needs.synthetic,
        "columns": list(tool.columns),
        "main_metrics": [name for name, meaning in tool.meanings.items() if meaning.main],
        "own_metrics": list(needs.meanings),
        "other_names": needs.other_names,
        "working_ends": list(needs.working_ends),
        "references": references,
    }
    if rail := tool.rail_in(point["parameters"]):
        traits["rail"] = rail
    if needs.cut:
        traits["cut"] = needs.cut.traits
    return traits


def describe(plan: Plan) -> Plan:
    """Changes the plan in place, and returns it."""
    plan["meanings"] = {name: meaning._asdict() for name, meaning in meanings_of(plan["points"]).items()}
    references, _ = references_of(plan["points"])
    for point in plan["points"]:
        point["traits"] = _traits(point, references.get(point["id"], {}))
    return plan
