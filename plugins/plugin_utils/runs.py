"""Starts a run, or resumes it if it is the same run on the same testbed."""

import re
from collections import Counter
from datetime import UTC, datetime
from itertools import product
from pathlib import Path
from typing import Any

from ..module_utils.problem import Problem
from .chains import Chain
from .choices import unknown
from .inventory import Pair
from .planner import Plan
from .requirements import obstacle
from .results import Entry, as_csv, entries_of
from .sameness import require_same_hooks, require_same_plan, require_same_testbed, require_same_turns
from .storage import FAILED, FORMAT, LEFT, MEASURED, NOT_RUN, RunFolder, read_json, standing, write_json, write_whole
from .tool import HostFacts

KEPT_SETTINGS = ("suites", "profile", "points", "choices", "attempts", "switches", "hooks", "devices", "variants")


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


def check_name(results: Path, name: str) -> None:
    """Refuse a name that would lead outside the results."""
    if results.exists() and not results.is_dir():
        raise Problem(f"{results} is not a folder.", "Choose another testbed_results_dir.")
    if name and not re.fullmatch(r"\w[\w .+=@:,-]{0,127}", name):
        raise Problem(f"{name!r} cannot name a run.", "Give testbed_run a plain name: letters, digits and ._-")


def check_run(results: Path, name: str, plan: Plan) -> None:
    """Refuse a name that would lead into something that is not this run."""
    check_name(results, name)
    if not name:
        return
    folder = RunFolder(results / name)
    if (folder.path / "manifest.json").exists():
        require_same_plan(folder, plan)
    elif folder.path.exists():
        if not folder.path.is_dir() or any(path.name != "plan.json" for path in folder.path.glob("[!.]*")):
            raise Problem(f"{folder.path} exists and is not a run.", "Choose another testbed_run.")
        if (folder.path / "plan.json").exists() and "points" not in read_json(folder.path / "plan.json"):
            raise Problem(f"{folder.path} holds a plan.json that is not ours.", "Choose another testbed_run.")


def find_run(results: Path, name: str, kind: str = "run") -> RunFolder:
    """By its name or its folder's path; without either, the one that was written to last."""
    runs = {path.parent.name: path for path in results.glob("*/manifest.json")}
    if name in runs:
        return RunFolder(runs[name].parent)
    if name and (Path(name).expanduser() / "manifest.json").exists():
        return RunFolder(Path(name).expanduser().absolute())
    if not runs:
        raise Problem(
            f"There is no {kind} {name!r}, and {results} holds no run." if name else f"{results} holds no run.",
            "Give a path that exists, or set testbed_results_dir.",
        )
    if name:
        raise unknown(kind, name, runs, ", or give a path")
    return RunFolder(max(runs.values(), key=lambda manifest: manifest.stat().st_mtime).parent)


def new_folder(results: Path, prefix: str = "") -> Path:
    stamp = prefix + datetime.now(UTC).strftime("%Y%m%dT%H%M%SZ")
    suffix = 1
    while True:
        path = results / (stamp if suffix == 1 else f"{stamp}-{suffix}")
        try:
            path.mkdir(parents=True)
        except FileExistsError:
            suffix += 1
        except OSError as error:
            raise Problem(f"{path} cannot be made: {error.strerror}.", "Choose another testbed_results_dir.") from error
        else:
            return path


def _mark_what_cannot_run(folder: RunFolder, pairs: list[Pair]) -> None:
    """What could not run at an earlier start is looked at anew."""
    hosts = folder.manifest["hosts"]
    for pair in pairs:
        for point, repeat in product(folder.plan["points"], folder.repeats):
            slot = folder.slot(pair["name"], point["id"], repeat)
            status, cause = slot.result()["status"], obstacle(point, hosts[pair["initiator"]], hosts[pair["target"]])
            if cause and status != MEASURED:
                if status == FAILED:
                    slot.set_aside()
                slot.finish({"point": point["id"], "pair": pair["name"], "status": NOT_RUN, "cause": cause})
            elif status == NOT_RUN:
                (slot.path / "result.json").unlink()


def refresh_hosts(folder: RunFolder, hosts: dict[str, HostFacts], variant: str = "") -> None:
    manifest = folder.manifest
    require_same_testbed(folder, manifest["pairs"], hosts, variant)
    changes = {"hosts": manifest["hosts"] | hosts}
    if "variants" in manifest:
        changes["variants"] = manifest["variants"] | {variant: hosts | manifest["variants"].get(variant, {})}
    write_json(folder.path / "manifest.json", manifest | changes)


def _has_whole_files(folder: RunFolder) -> bool:
    """The table may be from a release that had fewer columns."""
    table, due = (folder.path / "results.csv").read_bytes(), as_csv(folder, entries_of(folder)).encode()
    is_whole = table.endswith(b"\n") and table.count(b"\n") == due.count(b"\n")
    return is_whole and (folder.path / "report.html").read_bytes().rstrip().endswith(b"</html>")


def is_complete(folder: RunFolder, plan: Plan, pairs: list[Pair], hosts: dict[str, HostFacts]) -> bool:
    """Whether resuming it would add nothing. Then its files, which may have been published, stay as they are."""
    if not all((folder.path / name).exists() for name in ("manifest.json", "results.csv", "report.html")):
        return False
    if not (folder.manifest["finished"] and folder.manifest["counts"][MEASURED] and folder.plan == plan):
        return False
    if not _has_whole_files(folder):
        return False
    # Then the report is that of an earlier, shorter end.
    if (folder.path / "report.html").stat().st_mtime < datetime.fromisoformat(folder.manifest["finished"]).timestamp():
        return False
    require_same_testbed(folder, pairs, hosts)
    for pair, point, repeat in product(pairs, plan["points"], folder.repeats):
        status = folder.slot(pair["name"], point["id"], repeat).result()["status"]
        if status == FAILED or (
            status == NOT_RUN and not obstacle(point, hosts[pair["initiator"]], hosts[pair["target"]])
        ):
            return False
    return True


def place_of(settings: dict[str, Any]) -> Path:
    results = Path(settings["results_dir"])
    check_name(results, settings["run"])
    return results / str(settings["run"]) if settings["run"] else new_folder(results)


def open_run(
    path: Path, settings: dict[str, Any], plan: Plan, pairs: list[Pair], hosts: dict[str, HostFacts]
) -> RunFolder:
    """A run can be resumed with some of its pairs."""
    check_run(path.parent, path.name, plan)
    kept = {key: settings[key] for key in KEPT_SETTINGS} | {"repeats": plan["repeats"]}
    manifest = {"format": FORMAT, "run": path.name, "started": [now()], "finished": None, "settings": kept}
    manifest |= {"pairs": pairs, "switched_by_hand": [], "hosts": hosts}
    if plan["variants"]:
        # By variant, the hosts as they were first read in it. The empty name stands for none.
        manifest["variants"] = {"": hosts}
    if (path / "manifest.json").exists():
        earlier = RunFolder(path)
        stored, by_hand = earlier.manifest, require_same_testbed(earlier, pairs, hosts)
        require_same_turns(earlier, settings["switches"], list(hosts))
        require_same_hooks(earlier, settings["hooks"])
        kept["switches"] = stored["settings"]["switches"]
        manifest |= {"started": [*stored["started"], now()], "pairs": stored["pairs"], "hosts": stored["hosts"] | hosts}
        manifest |= {key: stored[key] for key in stored.keys() & {"variants"}}
        manifest["switched_by_hand"] = stored["switched_by_hand"] + by_hand
    write_json(path / "plan.json", plan)
    write_json(path / "manifest.json", manifest)
    folder = RunFolder(path)
    _mark_what_cannot_run(folder, pairs)
    for pair, repeat, points in product(pairs, folder.repeats, folder.chains.values()):
        Chain(folder, pair["name"], repeat, points).settle()
    return folder


def close_run(folder: RunFolder, entries: list[Entry], stopped: dict[str, str]) -> dict[str, int]:
    found = Counter(standing(entry.result) for entry in entries)
    counts = {status: found[status] for status in (MEASURED, FAILED, NOT_RUN, LEFT)}
    unmeasured = [
        {"pair": pair, "point": point["id"], "repeat": repeat, "status": standing(result), "cause": result["cause"]}
        for pair, point, repeat, result in entries
        if result["status"] != MEASURED
    ]
    write_whole(folder.path / "results.csv", as_csv(folder, entries))
    closing = {"finished": now(), "counts": counts, "stopped": stopped, "unmeasured": unmeasured}
    write_json(folder.path / "manifest.json", {**folder.manifest, **closing})
    return counts
