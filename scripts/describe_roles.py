"""Writes each role's README.md from its argument spec and its meta/exports.yml. With --check it only compares them."""

import sys
import textwrap
from collections.abc import Iterator
from typing import Any

import yaml

from plugins.plugin_utils.inputs.known_variables import ROLES, specs_by_role
from plugins.plugin_utils.model import host_facts

from .describe_variables import option_table, prose

NOTICE = "<!-- Made by `make docs` from meta/argument_specs.yml and meta/exports.yml. -->"


def _paragraph(*texts: str) -> list[str]:
    return ["", *textwrap.wrap(" ".join(texts), 120, break_on_hyphens=False)]


def _about(spec: dict[str, Any]) -> list[str]:
    return _paragraph(f"{prose(spec['short_description'])}.", prose(spec.get("description", "")))


def _exports(role: str) -> Iterator[str]:
    """An export is a sentence, or a sentence and the record in host_facts.py whose fields it has."""
    exports = yaml.safe_load((ROLES / role / "meta/exports.yml").read_bytes())
    yield from ("", "## What it exports", "")
    yield from ("| Variable | Meaning |", "|---|---|") if exports else ("The role exports nothing.",)
    for name, export in exports.items():
        text, *records = [export] if isinstance(export, str) else export
        fields = ", ".join(f"`{field}`" for record in records for field in getattr(host_facts, record).__annotations__)
        yield f"| `{name}` | {text} Its fields are {fields}. |" if fields else f"| `{name}` | {text} |"


def lines(role: str, specs: dict[str, Any]) -> Iterator[str]:
    main = specs["main"]
    yield from (f"# rpma.testbed.{role}", "", NOTICE, *_about(main))
    yield from ("", "## Example", "", "```yaml", main["examples"].strip(), "```")
    if "options" in main:
        yield from ("", "## Variables", *option_table(main["options"]))
    yield from _exports(role)
    for entry, spec in specs.items():
        if entry != "main":
            yield from ("", f"## `tasks_from: {entry}`", *_about(spec))
            if own := {
                name: one for name, one in (spec.get("options") or {}).items() if name not in main.get("options", {})
            }:
                yield from option_table(own)


def main(only_compare: bool) -> None:
    for role, specs in specs_by_role().items():
        page, text = ROLES / role / "README.md", "\n".join([*lines(role, specs), ""])
        if not only_compare:
            page.write_text(text)
        elif not page.exists() or page.read_text() != text:
            sys.exit(f"{page} is out of date. Run make docs.")


if __name__ == "__main__":
    main("--check" in sys.argv)
