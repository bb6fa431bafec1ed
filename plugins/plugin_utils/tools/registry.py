"""All tools by name, and the metrics that they declare."""

from pathlib import Path

from ..inputs.choices import unknown
from ..model.discovery import definitions
from ..model.metrics import COMMON, Meaning
from .base import Tool

TOOLS: dict[str, Tool] = definitions(str(__package__), Path(__file__).parent, "TOOL")


def _all_meanings() -> dict[str, Meaning]:
    """Figures and comparisons put the numbers of different tools side by side, so a name has one meaning."""
    meanings = dict(COMMON)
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
