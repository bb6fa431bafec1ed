"""Reads a stored run's raw output again, so that a parser's fix reaches runs that were made before it."""

import re
import shutil
from datetime import UTC, datetime
from pathlib import Path
from typing import cast

from ...module_utils.base.problem import Problem
from ...module_utils.base.redaction import MASK
from ..hosts.record import with_facts
from ..model.names import point_name
from ..model.records import (
    ENDS,
    INITIATOR,
    SIDES,
    Metric,
    Outcomes,
    PointResult,
)
from ..results import upgrade
from ..results.folder import FAILED, MEASURED, REPORT, PointFolder, RunFolder, write_json, writing
from ..results.measurements import Measurement, measurements_of
from ..results.table import as_csv
from ..tools.base import Hosts
from ..tools.registry import find_tool
from .judge import judge_stored
from .judge_together import Client, judge_together
from .lifecycle import close_run

# What a result's verdict consists of. All else in it was observed, and stays.
VERDICT = (
    "flows",
    "status",
    "metrics",
    "totals",
    "has_histograms",
    "ending",
    "timeline",
    "cause",
    "upset",
    "first_try",
)
MOST_METRICS_NAMED = 3


def _outcomes(point_folder: PointFolder, result: PointResult) -> Outcomes | None:
    """Returns each process with its output, or None if some of the output is gone."""
    found: Outcomes = {}
    for side in (side for side in SIDES if side in result):
        files = [point_folder.path / f"{side}.{stream}" for stream in ("stdout", "stderr")]
        if not all(file.is_file() for file in files):
            return None
        stdout, stderr = (file.read_bytes().decode(errors="replace") for file in files)
        found[side] = {**result[side], "stdout": stdout, "stderr": stderr}
        if point_folder.timeline(side).is_file():
            found[side]["timeline"] = point_folder.timeline(side).read_text(errors="replace")
        elif "timeline" in result and side != "check":
            return None
    return found


def _port(point_folder: PointFolder) -> int:
    """Returns the server's port, by which a tool may find its own rows in the output."""
    file = point_folder.path / "client.command"
    named = re.search(r"--port[ =](\d+)", file.read_text(errors="replace")) if file.is_file() else None
    return int(named[1]) if named else 0


def _by_name(metrics: list[Metric]) -> dict[str, float]:
    return {" ".join(filter(None, (row.get("part"), row["direction"], row["metric"]))): row["value"] for row in metrics}


def _what_changed(old: PointResult, new: PointResult) -> str:
    if old["status"] != new["status"]:
        return (
            "failed, and is now measured"
            if new["status"] == MEASURED
            else f"was measured, and now fails: {new['cause']}"
        )
    if new["status"] == FAILED:
        return ""
    before, after = _by_name(old["metrics"]), _by_name(new["metrics"])
    names = [name for name in before | after if before.get(name) != after.get(name)]
    shown = [f"{name} {before.get(name, 'none')} -> {after.get(name, 'none')}" for name in names[:MOST_METRICS_NAMED]]
    if len(names) > MOST_METRICS_NAMED:
        shown.append(f"and {len(names) - MOST_METRICS_NAMED} more")
    return ", ".join(shown) or ("its ending has changed" if old.get("ending") != new.get("ending") else "")


def _member_outcomes(point_folder: PointFolder, result: PointResult) -> dict[str, Outcomes | None]:
    """Of each further initiator whose client has ended."""
    sampled: PointResult = {"timeline": result["timeline"]} if "timeline" in result else {}
    return {
        name: _outcomes(point_folder.of_member(name), sampled | {"client": member["client"]})
        for name, member in result.get("members", {}).items()
        if "client" in member
    }


def _together(
    folder: RunFolder, one: Measurement, outcomes: Outcomes, point_folder: PointFolder, ends: Hosts
) -> PointResult:
    tool, others, clients = find_tool(one.point["tool"]), _member_outcomes(point_folder, one.result), []
    for place, (name, member) in enumerate(one.result["members"].items()):
        own = others.get(name) if place else outcomes
        if not own or "server" not in outcomes:
            raise Problem(f"The outcome of {name} or of its server was never collected.")
        initiator = with_facts(folder.manifest["hosts"][name], one.result.get("switched_facts", {}).get(INITIATOR, {}))
        hosts = ends._replace(initiator=initiator, port=ends.port + place * tool.ports_each(one.parameters))
        clients.append(Client(name, hosts, own["client"], member["clock"]))
    return judge_together(tool, one.parameters, clients, outcomes["server"], "the target")


def _read_again(folder: RunFolder, one: Measurement, outcomes: Outcomes, point_folder: PointFolder) -> PointResult:
    pair = next(pair for pair in folder.manifest["pairs"] if pair["name"] == one.pair)
    changed = one.result.get("switched_facts", {})
    initiator, target = (with_facts(folder.manifest["hosts"][pair[end]], changed.get(end, {})) for end in ENDS)
    ends = Hosts(initiator, target, _port(point_folder))
    observed = cast(PointResult, {key: value for key, value in one.result.items() if key not in VERDICT})
    try:
        if "members" in one.result:
            return observed | _together(folder, one, outcomes, point_folder, ends)
        return observed | judge_stored(one.point["tool"], one.parameters, ends, outcomes)
    except Problem as problem:
        return observed | {"status": FAILED, "cause": str(problem)}


def _why_not_as_printed(one: Measurement, outcomes: Outcomes) -> str:
    """Says why the stored output is not what the point's numbers were read from. It is empty if nothing shows that."""
    if not outcomes["client"]["stdout"]:
        return "its client's output is empty"
    printed = [outcomes[side]["stdout"] + outcomes[side]["stderr"] for side in SIDES if side in outcomes]
    # A longer row of stars is a tool's own decoration.
    if any(MASK in re.findall(r"\*+", text) for text in (str(one.parameters), *printed)):
        return "it was stored without its secrets and now reads otherwise"
    return ""


def _keep(folder: RunFolder, file: Path, into: Path) -> None:
    copy = into / file.relative_to(folder.path)
    with writing(copy):
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(file, copy)


def reparse(folder: RunFolder, dry: bool = False) -> list[str]:
    """Returns what changed, in lines for the user. What is replaced is first copied to a new folder in the run's."""
    lines, changed, read = [], [], 0
    for one in measurements_of(folder):
        # Otherwise a fault other than its output is why the point failed, or it was never run.
        if "client" not in one.result or one.result.get("upset"):
            continue
        point_folder = folder.point_folder(one.pair, one.point["id"], one.repeat)
        name, outcomes = (
            f"{one.pair}, {point_name(one.point)}, repeat {one.repeat}",
            _outcomes(point_folder, one.result),
        )
        if outcomes is None or None in _member_outcomes(point_folder, one.result).values():
            lines.append(f"{name}: its raw output is gone, so it stays as it is.")
            continue
        read, new = read + 1, _read_again(folder, one, outcomes, point_folder)
        if upgrade.is_old(one.result) and "metrics" in new:
            new["metrics"] = upgrade.metrics(new["metrics"], one.point)
        change = _what_changed(one.result, new)
        if change and one.status == MEASURED and (why := _why_not_as_printed(one, outcomes)):
            lines.append(f"{name}: {why}, so it stays as it is.")
        elif change:
            lines.append(f"{name}: {change}")
            changed.append((point_folder, new))
    lines.append(
        f"Read the raw output of {read} measurements again: {len(changed)} {'would change' if dry else 'changed'}."
    )
    table = folder.path / "results.csv"
    is_current = table.is_file() and table.read_bytes() == as_csv(folder, measurements_of(folder)).encode()
    if dry or (is_current and not changed):
        return lines

    earlier = folder.path / "reparsed" / datetime.now(UTC).strftime("%Y%m%dT%H%M%S.%fZ")
    for file in (
        table,
        folder.path / "manifest.json",
        folder.path / REPORT,
        *(point_folder.path / "result.json" for point_folder, _ in changed),
    ):
        if file.exists():
            _keep(folder, file, earlier)
    for point_folder, result in changed:
        point_folder.finish(result)
    manifest = folder.manifest
    close_run(folder, measurements_of(folder), manifest.get("stopped", {}))
    # The run ended when it did, or is still unfinished.
    write_json(folder.path / "manifest.json", {**RunFolder(folder.path).manifest, "finished": manifest["finished"]})
    return [*lines, f"results.csv is written anew. The earlier results are in {earlier}"]
