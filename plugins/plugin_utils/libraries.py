"""The libraries that only reports and comparisons need. They take seconds to import, so no other action may."""

import importlib.util
import sys

from ..module_utils.problem import Problem

NEEDED = ("charset_normalizer", "matplotlib", "numpy", "scipy")


def require_libraries() -> None:
    missing = [name.replace("_", "-") for name in NEEDED if not importlib.util.find_spec(name)]
    if missing:
        raise Problem(
            f"Reports need {', '.join(missing)}, which Ansible's Python lacks.",
            f"Run `{sys.executable} -m pip install {' '.join(missing)}`.",
        )
