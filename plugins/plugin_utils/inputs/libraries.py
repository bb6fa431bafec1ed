"""The libraries that Ansible does not bring. They are slow and may be missing, so no action imports one at its top."""

import importlib.util
import shlex
import sys

from ...module_utils.base.problem import Problem

NEEDED = ("charset_normalizer", "jsonschema", "matplotlib", "numpy", "scipy")


def require_libraries(names: tuple[str, ...] = NEEDED) -> None:
    missing = [name.replace("_", "-") for name in names if not importlib.util.find_spec(name)]
    if missing:
        raise Problem(
            f"Ansible's Python lacks {', '.join(missing)}.",
            f"Run `{shlex.quote(sys.executable)} -m pip install {' '.join(missing)}`.",
        )
