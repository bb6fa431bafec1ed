"""All tools by name, and the metrics that they declare."""

from collections.abc import Iterable
from pathlib import Path

from ...module_utils.base.problem import Problem
from ..inputs.choices import unknown
from ..model.discovery import definitions
from ..model.metrics import COMMON, OF_GROUPS, SAMPLED, Meaning
from ..model.records import Point
from . import interface
from .adapter import Adapted
from .base import Tool

TOOLS: dict[str, Tool] = definitions(str(__package__), Path(__file__).parent, "TOOL")


def _all_meanings() -> dict[str, Meaning]:
    """Figures and comparisons put the numbers of different tools side by side, so a name has one meaning."""
    meanings = COMMON | SAMPLED | OF_GROUPS
    for tool in TOOLS.values():
        for name, meaning in tool.meanings.items():
            if meanings.setdefault(name, meaning) != meaning:
                raise ValueError(f"The tool {tool.name} gives the metric {name} another meaning than it has.")
    return meanings


MEANINGS = _all_meanings()


def find_tool(name: str) -> Tool:
    if name not in TOOLS:
        raise unknown("tool", name, TOOLS)
    return TOOLS[name]


def tool_named(name: str) -> interface.Tool:
    return Adapted(find_tool(name))


def needs_of(point: Point) -> interface.Needs:
    return tool_named(point["tool"]).needs(point["parameters"])


def meanings_of(points: Iterable[Point]) -> dict[str, Meaning]:
    """Returns the metrics of all tools, and those that the suites define for these points."""
    meanings = dict(MEANINGS)
    for point in points:
        for name, meaning in find_tool(point["tool"]).own_meanings(point["parameters"]).items():
            known = meanings.setdefault(name, meaning)
            if known.unit != meaning.unit or meaning.better not in (known.better, None):
                raise Problem(
                    f"The metric {name} is in {known.unit} elsewhere, "
                    f"and {known.better or 'neither way'} is better there.",
                    "Give yours the same meaning, with a factor if need be, or another name.",
                )
            meanings[name] = known._replace(main=True)
    return meanings
