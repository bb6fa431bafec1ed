"""Finds a tool by its name, and knows the metrics that tools declare."""

import functools
from collections.abc import Iterable
from pathlib import Path

from ...module_utils.base.problem import Problem
from ..inputs.choices import unknown
from ..model.discovery import definitions
from ..model.metrics import COMMON, OF_GROUPS, SAMPLED, Meaning
from ..model.records import Parameters, Point
from .foreign import is_foreign, load_tool
from .interface import Needs, Tool

# Those that this collection ships.
TOOLS: dict[str, Tool] = definitions(str(__package__), Path(__file__).parent, "TOOL")


def _shipped_meanings() -> dict[str, Meaning]:
    """Figures and comparisons put the numbers of different tools side by side, so a name has one meaning."""
    meanings = COMMON | SAMPLED | OF_GROUPS
    for tool in TOOLS.values():
        for name, meaning in tool.meanings.items():
            if meanings.setdefault(name, meaning) != meaning:
                raise ValueError(f"The tool {tool.name} gives the metric {name} another meaning than it has.")
    return meanings


MEANINGS = _shipped_meanings()
# A plan asks for a point's needs many times. These are by the tool, and by the parameters' repr or a point's id.
_known_needs: dict[tuple[Tool, str], Needs] = {}


@functools.cache
def tool_named(name: str) -> Tool:
    if is_foreign(name):
        return load_tool(name)
    if name not in TOOLS:
        raise unknown("tool", name, TOOLS, ", or name one of your own collection, as in acme.lab.mytool")
    return TOOLS[name]


def needs_for(tool: Tool, parameters: Parameters) -> Needs:
    key = tool, repr(parameters)
    return _known_needs.get(key) or _known_needs.setdefault(key, tool.needs(parameters))


def needs_of(point: Point) -> Needs:
    key = tool_named(point["tool"]), point["id"]
    return _known_needs.get(key) or _known_needs.setdefault(key, needs_for(key[0], point["parameters"]))


def _add_meaning(meanings: dict[str, Meaning], name: str, meaning: Meaning, source: str) -> None:
    known = meanings.setdefault(name, meaning)
    if known.unit != meaning.unit or meaning.better not in (known.better, None):
        raise Problem(
            f"The metric {name}{source} is in {known.unit} elsewhere, "
            f"and {known.better or 'neither way'} is better there.",
            "Give yours the same meaning, with a factor if need be, or another name.",
        )


def meanings_of(points: Iterable[Point]) -> dict[str, Meaning]:
    """Returns the metrics of the shipped tools, and those that the users' tools and suites define for these points."""
    meanings = dict(MEANINGS)
    for point in points:
        if is_foreign(point["tool"]):
            for name, meaning in tool_named(point["tool"]).meanings.items():
                _add_meaning(meanings, name, meaning, f" of {point['tool']}")
                meanings[name] = meanings[name]._replace(main=meanings[name].main or meaning.main)
        for name, meaning in needs_of(point).meanings.items():
            _add_meaning(meanings, name, meaning, "")
            meanings[name] = meanings[name]._replace(main=True)
    return meanings
