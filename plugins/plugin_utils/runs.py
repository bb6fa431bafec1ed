"""Starts a run, or resumes it if it is the same run on the same testbed."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from ..module_utils.problem import Problem
from .inventory import Pair
from .planner import Plan, Point
from .storage import FAILED, FORMAT, MEASURED, NOT_RUN, RunFolder, write_json
from .tool import HostFacts, find_tool

# What a reboot or the run itself may change, with no effect on results.
INCIDENTAL = {
    "audit",
    "bios.ddio",
    "ddio.how",
    "ddio.source",
    "ddio.state",
    "ddio.states",
    "link.gid_index",
    "pmem.device",
    "pmem.namespaces",
    "pmem.region",
    "system.memory",
    "fio.binary",
    "fio.sources",
}
# Some BIOSes list their clock among their attributes.
CLOCK = re.compile(r"bios\.attributes\..*(System|Rtc) ?(Date|Time)$", re.IGNORECASE)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


def check_run(results: Path, name: str, plan: Plan) -> None:
    """Refuse a name that would lead outside the results, or into something that is not this run."""
    if results.exists() and not results.is_dir():
        raise Problem(f"{results} is not a folder.", "Choose another testbed_results_dir.")
    if not name:
        return
    if not re.fullmatch(r"\w[\w .+=@:,-]{0,127}", name):
        raise Problem(f"{name!r} cannot name a run.", "Give testbed_run a plain name: letters, digits and ._-")
    folder = RunFolder(results / name)
    if (folder.path / "manifest.json").exists():
        stored, asked = set(folder.points), {point["id"] for point in plan["points"]}
        if stored != asked:
            settings = folder.manifest["settings"]
            raise Problem(
                f"The run {name} has another plan: {len(stored - asked)} of its points are not asked for now, and "
                f"{len(asked - stored)} are new. It has the suites {','.join(settings['suites'])} and the profile "
                f"{settings['profile']}.",
                "Resume it with those, or choose another testbed_run.",
            )
    elif folder.path.exists():
        if not folder.path.is_dir() or any(path.name != "plan.json" for path in folder.path.glob("[!.]*")):
            raise Problem(f"{folder.path} exists and is not a run.", "Choose another testbed_run.")
        if (folder.path / "plan.json").exists() and "points" not in folder.plan:
            raise Problem(f"{folder.path} holds a plan.json that is not ours.", "Choose another testbed_run.")


def _new_folder(results: Path) -> Path:
    stamp = datetime.now(UTC).strftime("%Y%m%dT%H%M%SZ")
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


def _differences(before: Any, after: Any, keys: tuple[str, ...]) -> Iterator[str]:
    path = ".".join(keys[1:])
    if keys[-1] == "guards" or path in INCIDENTAL or CLOCK.match(path) or before == after:
        return
    if isinstance(before, dict) and isinstance(after, dict):
        for key in {**before, **after}:
            yield from _differences(before.get(key), after.get(key), (*keys, key))
    else:
        yield f"{'.'.join(keys)} was {before!r} and is {after!r}"


def _require_same_testbed(folder: RunFolder, pairs: list[Pair], hosts: dict[str, HostFacts]) -> None:
    stored = folder.manifest
    if stored["pairs"] != pairs:
        differences = [f"it has the pairs {', '.join(pair['name'] for pair in stored['pairs'])}"]
    else:
        differences = [line for name in hosts for line in _differences(stored["hosts"].get(name), hosts[name], (name,))]
    if differences:
        raise Problem(
            "\n  ".join([f"The run {folder.path.name} was started on another testbed:", *differences]),
            "Put that back, or choose another testbed_run.",
        )


def _require_reboot_since(earlier: dict[str, HostFacts], hosts: dict[str, HostFacts]) -> None:
    """A declaration cannot be checked, but one that no reboot preceded cannot be true."""
    for name, host in hosts.items():
        before, ddio = earlier[name].get("ddio"), host.get("ddio")
        declared_anew = before and ddio and ddio["source"] == "declared" and ddio["state"] not in before["states"]
        if declared_anew and earlier[name]["system"]["guards"] == host["system"]["guards"]:
            raise Problem(
                f"ddio_declared has changed, but {name} has not rebooted since this run was last started.",
                "Switch DDIO in its BIOS and reboot it, or leave ddio_declared as it was.",
            )


def _obstacle(point: Point, initiator: HostFacts, target: HostFacts) -> str | None:
    tool, ddio = find_tool(point["tool"]), target["ddio"]
    if tool.needs(point["parameters"]).pmem_bytes and not target["pmem"]["device"]:
        return "The target has no PMem. Set pmem_device or pmem_memmap, or run the suite mix_dram for mixed loads."
    if point["state"]["ddio"] not in ddio["states"]:
        return f"These need DDIO {point['state']['ddio']}. To measure them, {ddio['how']}."
    return tool.obstacle(point["parameters"], initiator, target)


def _mark_what_cannot_run(folder: RunFolder) -> None:
    """What could not run at an earlier start is looked at anew."""
    hosts = folder.manifest["hosts"]
    for pair in folder.manifest["pairs"]:
        for point in folder.plan["points"]:
            slot = folder.slot(pair["name"], point["id"])
            status, cause = slot.result()["status"], _obstacle(point, hosts[pair["initiator"]], hosts[pair["target"]])
            if cause and status != MEASURED:
                if status == FAILED:
                    slot.set_aside()
                slot.finish({"point": point["id"], "pair": pair["name"], "status": NOT_RUN, "cause": cause})
            elif status == NOT_RUN:
                (slot.path / "result.json").unlink()


def refresh_hosts(folder: RunFolder, hosts: dict[str, HostFacts]) -> None:
    stored = folder.manifest["hosts"]
    _require_same_testbed(folder, folder.manifest["pairs"], hosts)
    write_json(folder.path / "manifest.json", {**folder.manifest, "hosts": {**stored, **hosts}})


def open_run(settings: dict[str, Any], plan: Plan, pairs: list[Pair], hosts: dict[str, HostFacts]) -> RunFolder:
    results = Path(settings["results_dir"])
    check_run(results, settings["run"], plan)
    path = results / settings["run"] if settings["run"] else _new_folder(results)
    starts = []
    if (path / "manifest.json").exists():
        earlier = RunFolder(path)
        _require_same_testbed(earlier, pairs, hosts)
        _require_reboot_since(earlier.manifest["hosts"], hosts)
        starts = earlier.manifest["started"]
    kept = {key: settings[key] for key in ("suites", "profile", "attempts")}
    manifest = {"format": FORMAT, "run": path.name, "started": [*starts, now()], "finished": None, "settings": kept}
    write_json(path / "plan.json", plan)
    write_json(path / "manifest.json", {**manifest, "pairs": pairs, "hosts": hosts})
    folder = RunFolder(path)
    _mark_what_cannot_run(folder)
    return folder
