"""What a release promises to keep. `python tests/public.py` in a release's tree prints it, for tests/released."""

import json
import re
import sys
from pathlib import Path

PROJECT = Path.cwd() if __name__ == "__main__" else Path(__file__).parents[1]
sys.path.insert(0, str(PROJECT))

from plugins.filter.filters import FilterModule
from plugins.module_utils.base import digest
from plugins.plugin_utils.inputs import known_variables
from plugins.plugin_utils.model import profiles
from plugins.plugin_utils.plan import planner, selection
from plugins.plugin_utils.results.columns import COLUMNS, REMARKS


def _stems(pattern):
    return sorted(path.stem for path in PROJECT.glob(pattern))


def names():
    """The kinds of name that the manual shows. The modules serve the roles, and may change with them."""
    entries = [(role, *entry) for role, specs in known_variables.specs_by_role().items() for entry in specs.items()]
    return {
        "playbooks": _stems("playbooks/*.yml"),
        "roles": sorted(f"{role}/{entry}" for role, entry, _ in entries),
        "variables": sorted({name for *_, spec in entries for name in spec.get("options") or {}}),
        "filters": sorted(FilterModule().filters()),
        "suites": _stems("files/suites/*.yml"),
        "profiles": list(profiles.PROFILES),
        "make targets": re.search(r"^\.PHONY: (.*)", (PROJECT / "Makefile").read_text(), re.MULTILINE)[1].split(),
        "columns": [*COLUMNS, *REMARKS],
    }


def point_ids(suite, profile):
    """Their number and their hash, with the virtual inventory's devices."""
    settings = {"suites": [suite], "profile": profile, "repeats": 1, "points": None, "variants": []}
    settings |= {"choices": selection.read_choices({}), "device_names": ["pmem", "nvme"], "may_reboot": False}
    settings |= {"precision": None, "margin": 5, "budget": None}
    ids = sorted(point["id"] for point in planner.plan_for(settings)["points"])
    return f"{len(ids)} {digest.of_data(ids)}"


if __name__ == "__main__":
    public = names()
    ids = {f"{suite} {one}": point_ids(suite, one) for suite in public["suites"] for one in public["profiles"]}
    print(json.dumps({"names": public, "point ids": ids}, indent=1))
