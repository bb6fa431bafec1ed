"""Prints docs/variables.md, from the roles' argument specs. `make docs` writes it, and `make lint` compares it."""

import json
import re
from collections.abc import Iterator
from typing import Any

from plugins.plugin_utils.inputs.known_variables import PREFIX, STATE_ENTRY, specs_by_role

OPENING = """# Variables

<!-- Made by `make docs` from roles/*/meta/argument_specs.yml. -->

Any other name that begins with `testbed_` is refused, and so is a near miss of any name below. A variable that holds
for the whole run may be set on any host, and is refused where hosts disagree.

Sizes are binary: `4096`, `4k`, `4K` and `4KiB` are the same. So are the times `60`, `60s` and `1m`. Consent is
`true`, `yes`, `on` or `1`, also as text; anything that is not their opposite is refused."""


def prose(description: str | list[str]) -> str:
    text = description if isinstance(description, str) else " ".join(description)
    return re.sub(r"\b[CMOV]\(([^)]*)\)", r"`\1`", " ".join(text.split())).replace("|", r"\|")


def option_table(options: dict[str, Any]) -> Iterator[str]:
    yield from ("", "| Variable | Default | Meaning |", "|---|---|---|")
    for name, option in options.items():
        default = option.get("default", "")
        shown = "" if default in ("", [], {}) else f"`{default if isinstance(default, str) else json.dumps(default)}`"
        choices = f" One of {', '.join(f'`{one}`' for one in option['choices'])}." if "choices" in option else ""
        yield f"| `{name}` | {shown} | {prose(option['description'])}{choices} |"


def lines() -> Iterator[str]:
    specs = {
        role: {name: entry for name, entry in entries.items() if name != STATE_ENTRY}
        for role, entries in specs_by_role().items()
    }
    by_role = {
        role: {name: one for entry in specs[role].values() for name, one in (entry.get("options") or {}).items()}
        for role in sorted(specs, key=lambda role: role != "testbed")
    }
    yield from (OPENING, "", "## For all playbooks")
    yield from option_table(
        {name: one for own in by_role.values() for name, one in own.items() if name.startswith(PREFIX)}
    )
    for role, options in by_role.items():
        if own := {name: one for name, one in options.items() if not name.startswith(PREFIX)}:
            yield from ("", f"## {role}", "", f"{prose(specs[role]['main']['short_description'])}.", *option_table(own))


if __name__ == "__main__":
    print(*lines(), sep="\n")
