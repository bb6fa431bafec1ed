"""Starts a run, or resumes it if it is the same run on the same testbed."""

import secrets
from collections import Counter
from datetime import datetime
from itertools import product
from pathlib import Path
from typing import cast

from ...module_utils.base.problem import Problem
from ...module_utils.base.redaction import redacted
from ..analysis.summary_table import has_whole_tables, write_tables
from ..inputs.overrides import NET_OPTIONS
from ..model.host_facts import HostFacts
from ..model.records import (
    FORMAT,
    Manifest,
    Pair,
    Plan,
    Settings,
    StoredSettings,
    Unmeasured,
)
from ..plan.requirements import why_not_run_in
from ..results.files import read_json, write_json
from ..results.folder import (
    BEFORE_A_RUN,
    FAILED,
    LEFT,
    MEASURED,
    NOT_RUN,
    RunFolder,
    is_due,
)
from ..results.locations import check_name, now
from ..results.losses import is_emptied
from ..results.measurements import Measurement, measurements_of
from ..results.reported import is_reported
from ..results.upgrade import measure_again
from .overwritten import start_overwritten_again, start_remade_again
from .procedures import Procedures
from .resume_checks import (
    require_same_hooks,
    require_same_mirror,
    require_same_plan,
    require_same_testbed,
    require_same_turns,
)
from .slots import Slot, StoredResults
from .stages import pending


def check_run(results: Path, name: str, plan: Plan) -> None:
    """Refuse a name that would lead into something that is not this run."""
    check_name(results, name)
    if not name:
        return
    folder = RunFolder(results / name)
    if (folder.path / "manifest.json").exists():
        require_same_plan(folder, plan)
        if not any(folder.path.glob("points/*/*/*/result.json")) and is_emptied(folder, measurements_of(folder)):
            raise Problem(
                f"The results of the run {name} have been deleted, so a resume would replace all its numbers.",
                f"Choose another testbed_run, or restore {folder.path / 'points'}.",
            )
    elif folder.path.exists():
        if not folder.path.is_dir() or {path.name for path in folder.path.glob("[!.]*")} - BEFORE_A_RUN:
            raise Problem(f"{folder.path} exists and is not a run.", "Choose another testbed_run.")
        if (folder.path / "plan.json").exists() and "points" not in read_json(folder.path / "plan.json"):
            raise Problem(f"{folder.path} holds a plan.json that is not ours.", "Choose another testbed_run.")


def _mark_what_cannot_run(folder: RunFolder, pairs: list[Pair]) -> None:
    """What could not run at an earlier start is looked at anew."""
    hosts = folder.manifest["hosts"]
    for pair in pairs:
        for point, repeat in (
            (one, repeat) for one in folder.plan["points"] for repeat in folder.repeats_of(pair["name"], one)
        ):
            point_folder = folder.point_folder(pair["name"], point["id"], repeat)
            result, cause = point_folder.result(), why_not_run_in(folder.plan, point, pair, hosts)
            status = result["status"]
            if cause and status != MEASURED:
                if is_due(result):
                    point_folder.set_aside()
                point_folder.finish({"point": point["id"], "pair": pair["name"], "status": NOT_RUN, "cause": cause})
            elif status == NOT_RUN:
                (point_folder.path / "result.json").unlink()


def refresh_hosts(folder: RunFolder, hosts: dict[str, HostFacts], variant: str = "") -> list[str]:
    """Returns a sentence for each procedure that has to start again."""
    manifest = folder.manifest
    require_same_testbed(folder, manifest["pairs"], hosts, variant)
    started_again = start_remade_again(folder, hosts)
    refreshed: Manifest = {**manifest, "hosts": manifest["hosts"] | hosts}
    if "variants" in manifest:
        refreshed["variants"] = manifest["variants"] | {variant: hosts | manifest["variants"].get(variant, {})}
    write_json(folder.path / "manifest.json", refreshed)
    return started_again


def is_complete(folder: RunFolder, plan: Plan, pairs: list[Pair], hosts: dict[str, HostFacts]) -> bool:
    """Whether resuming it would add nothing. Then its files, which may have been published, stay as they are."""
    if not ((folder.path / "manifest.json").exists() and is_reported(folder) and folder.manifest["counts"][MEASURED]):
        return False
    measurements = measurements_of(folder)
    if folder.plan != redacted(plan) or not has_whole_tables(folder, measurements):
        return False
    require_same_testbed(folder, pairs, hosts)
    own = {pair["name"]: pair for pair in pairs}
    if "sampling" in plan and any(name in folder.manifest["stopped"] or pending(folder, own[name]) for name in own):
        return False
    return not any(
        one.is_due or (one.status == NOT_RUN and not why_not_run_in(plan, one.point, own[one.pair], hosts))
        for one in measurements
        if one.pair in own
    )


def _seconds_spent(folder: RunFolder) -> float:
    """A start that was killed has left no time of its end, so each counts until its last result."""
    began = folder.manifest["started"][-1]
    ended = max([began, *(one.result.get("finished", "") for one in measurements_of(folder))])
    return (
        folder.manifest.get("seconds_spent", 0)
        + (datetime.fromisoformat(ended) - datetime.fromisoformat(began)).total_seconds()
    )


def open_run(path: Path, settings: Settings, plan: Plan, pairs: list[Pair], hosts: dict[str, HostFacts]) -> RunFolder:
    """Starts a run, or resumes one. A run can be resumed with only some of its pairs."""
    check_run(path.parent, path.name, plan)
    kept = cast(
        StoredSettings, {key: value for key, value in settings.items() if key in StoredSettings.__annotations__}
    )
    manifest: Manifest = {
        "format": FORMAT,
        "run": path.name,
        "started": [now()],
        "finished": None,
        "settings": {**kept, "repeats": plan["sampling"]["repeats"] if "sampling" in plan else plan["repeats"]},
        "pairs": pairs,
        "switched_by_hand": [],
        "seed": secrets.randbits(32),
        "hosts": hosts,
    }
    if plan["variants"]:
        manifest["variants"] = {"": hosts}
    if (path / "manifest.json").exists():
        earlier = RunFolder(path)
        stored, by_hand = earlier.manifest, require_same_testbed(earlier, pairs, hosts)
        require_same_turns(earlier, settings["switches"], list(hosts))
        require_same_hooks(earlier, settings["hooks"])
        require_same_mirror(earlier, settings["overrides"])
        manifest["started_again"] = start_remade_again(earlier, hosts) + measure_again(
            earlier, measurements_of(earlier), plan["repeats"]
        )
        manifest["settings"]["switches"] = stored["settings"]["switches"]
        if stored["settings"]["note"] and not settings["note"]:
            manifest["settings"]["note"] = stored["settings"]["note"]
        if overrides := stored["settings"]["overrides"]:
            # No result has the earlier options, unless they are given again.
            overrides = {name: value for name, value in overrides.items() if name != NET_OPTIONS}
            manifest["settings"]["overrides"] = overrides | settings["overrides"]
        if "seed" in stored:
            manifest["seed"], manifest["seconds_spent"] = stored["seed"], _seconds_spent(earlier)
        else:
            # Its procedures must find the other points where they were.
            del manifest["seed"]
        manifest["started"] = [*stored["started"], now()]
        manifest["pairs"], manifest["hosts"] = stored["pairs"], stored["hosts"] | hosts
        manifest["switched_by_hand"] = stored["switched_by_hand"] + by_hand
        if "variants" in stored:
            manifest["variants"] = stored["variants"]
    write_json(path / "plan.json", plan)
    write_json(path / "manifest.json", manifest)
    folder = RunFolder(path)
    _mark_what_cannot_run(folder, pairs)
    for pair, repeat, points in product(pairs, folder.repeats, folder.procedures_by_id.values()):
        Procedures(folder.points, StoredResults(folder, pair["name"])).settle(Slot(points[0]["id"], repeat))
    # This needs the order of the points, which depends on the hosts as they are now.
    if overwritten := start_overwritten_again(folder, pairs):
        folder.manifest["started_again"] += overwritten
        write_json(path / "manifest.json", folder.manifest)
    return folder


def close_run(folder: RunFolder, measurements: list[Measurement], stopped: dict[str, str]) -> dict[str, int]:
    found = Counter(one.status for one in measurements)
    counts = {status: found[status] for status in (MEASURED, FAILED, NOT_RUN, LEFT)}
    unmeasured: list[Unmeasured] = [
        {
            "pair": one.pair,
            "point": one.point["id"],
            "repeat": one.repeat,
            "status": one.status,
            "cause": one.result["cause"],
        }
        for one in measurements
        if one.status != MEASURED
    ]
    write_tables(folder, measurements)
    closing = {"finished": now(), "counts": counts, "stopped": stopped, "unmeasured": unmeasured}
    write_json(folder.path / "manifest.json", {**folder.manifest, **closing})
    return counts
