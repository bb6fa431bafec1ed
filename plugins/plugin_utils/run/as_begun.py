"""A run is resumed with the method that it began with, whatever the defaults are by then."""

import json
from collections.abc import Collection
from pathlib import Path
from typing import cast

from ...module_utils.base.problem import Problem
from ...module_utils.base.redaction import MASK
from ..model.names import use_name
from ..model.records import Plan, Settings
from ..plan.planner import plan_for
from ..results import upgrade
from ..results.folder import RunFolder
from ..results.locations import check_name

# The settings that a resume need not be given again.
INHERITED = ("profile", "precision", "budget")


def resumed_run(settings: Settings) -> RunFolder | None:
    results = Path(settings["results_dir"])
    check_name(results, settings["run"])
    path = results / settings["run"]
    return RunFolder(path) if settings["run"] and (path / "manifest.json").exists() else None


def settings_as_begun(run: RunFolder, settings: Settings, given: Collection[str]) -> Settings:
    """`given` has the names of the settings that the user has set now."""
    stored = dict(run.manifest["settings"])
    return cast(Settings, settings | {name: stored[name] for name in INHERITED if name not in given})


def _uses(plan: Plan) -> set[str]:
    return {use_name(use) for point in plan["points"] for use in point["uses"]}


def plan_as_begun(run: RunFolder, settings: Settings) -> Plan:
    """Returns the run's stored plan if the planner no longer gives points the times that they have there."""
    stored = run.manifest["settings"]
    is_same = settings["profile"] == stored["profile"] and settings["points"] == stored["points"]
    if not (is_same and upgrade.has_earlier_times(run)):
        return plan_for(settings)
    # Their ids have changed with their times, but not their names.
    asked = plan_for({**settings, "points": None})
    if not (_uses(run.plan) <= _uses(asked) if settings["points"] else _uses(run.plan) == _uses(asked)):
        return asked
    if MASK in json.dumps(run.plan["points"]):
        raise Problem(
            f"The run {run.path.name} has times that only its stored plan knows, and that plan lacks its secrets.",
            "Resume it with the release that began it, or choose another testbed_run.",
        )
    return {**run.plan, "repeats": settings["repeats"] or run.plan["repeats"]}
