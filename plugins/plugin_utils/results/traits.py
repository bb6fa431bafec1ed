"""Writes into a plan what its tools say of its points, so that the run can be read without them."""

from ..model.records import Plan, Point, Traits
from ..tools.fio.offered import has_own_rate
from ..tools.registry import find_tool, meanings_of


def traits_of(point: Point) -> Traits:
    tool, parameters = find_tool(point["tool"]), point["parameters"]
    needs = tool.requirements(parameters)
    return {
        "transport": needs.transport,
        "client": needs.client,
        "has_server": needs.has_server,
        "checks_links": tool.checks_links,
        "own_rate": has_own_rate(parameters),
        "columns": list(tool.columns),
        "main_metrics": [name for name, meaning in tool.meanings.items() if meaning.main],
        "own_metrics": list(tool.own_meanings(parameters)),
        "other_names": tool.other_names(parameters),
    }


def describe(plan: Plan) -> Plan:
    """Changes the plan in place, and returns it."""
    plan["meanings"] = {name: meaning._asdict() for name, meaning in meanings_of(plan["points"]).items()}
    for point in plan["points"]:
        point["traits"] = traits_of(point)
    return plan
