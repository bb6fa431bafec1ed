"""Finds the tools and the states, so that a new one takes a file and no other edit."""

import importlib
from pathlib import Path
from typing import Any


def definitions(package: str, folder: Path, variable: str) -> dict[str, Any]:
    """Imports the files below a package's folder, and returns the values that they give `variable`, by their `name`."""
    found: dict[str, Any] = {}
    for file in sorted(folder.rglob("[!_]*.py")):
        module = importlib.import_module(".".join([package, *file.relative_to(folder).with_suffix("").parts]))
        definition = getattr(module, variable, None)
        if definition and found.setdefault(definition.name, definition) is not definition:
            raise ValueError(f"{file} defines a second {variable} named {definition.name}.")
    return found
