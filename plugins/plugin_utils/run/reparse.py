"""Reads a stored run's raw output again, so that a parser's fix reaches runs that were made before it."""

import re
import shutil
from pathlib import Path
from typing import cast

from ...module_utils.base.problem import Problem
from ...module_utils.base.redaction import MASK
from ..analysis.summary_table import tables_of
from ..hosts.record import with_facts
from ..model.flows import Endpoint, Flow
from ..model.names import point_name
from ..model.records import ENDS, SIDES, Metric, Outcomes, PointResult
from ..results import upgrade
from ..results.files import write_json, writing
from ..results.folder import FAILED, HISTOGRAMS, MEASURED, REPORT, RESULT, PointFolder, RunFolder
from ..results.losses import place_for_replaced
from ..results.measurements import Measurement, every_measurement, measurements_of
from ..tools.registry import tool_named
from .lifecycle import close_run
from .verdict import Client, judge_stored

# What a result's verdict consists of. All else in it was observed, and stays.
VERDICT = ("status", "metrics", "totals", "has_histograms", "ending", "timeline", "steps", "cause", "upset")
MOST_METRICS_NAMED = 3


def _with_output(place: PointFolder, processes: Outcomes, is_sampled: bool) -> Outcomes:
    """Raises FileNotFoundError if some of it is gone."""
    found: Outcomes = {}
    for side in (side for side in SIDES if side in processes):
        files = (place.path / f"{side}.{stream}" for stream in ("stdout", "stderr"))
        stdout, stderr = (file.read_bytes().decode(errors="replace") for file in files)
        found[side] = {**processes[side], "stdout": stdout, "stderr": stderr}
        if place.timeline(side).is_file() or (is_sampled and side != "check"):
            found[side]["timeline"] = place.timeline(side).read_text(errors="replace")
    return found


def _outcomes(folder: RunFolder, one: Measurement) -> list[Outcomes]:
    """Returns the processes of each flow. The first has the server and the check too."""
    place, is_sampled = one.place_in(folder), "timeline" in one.result
    found = [_with_output(place, one.result, is_sampled)]
    if "rails" in one.result:
        further = enumerate(one.result["rails"], start=2)
        return found + [_with_output(place.of_rail(number), processes, is_sampled) for number, processes in further]
    for name in (flow["initiator"] for flow in one.result["flows"][1:]):
        found.append(_with_output(place.of_member(name), cast(Outcomes, one.result["members"][name]), is_sampled))
    return found


def _clients(folder: RunFolder, result: PointResult, outcomes: list[Outcomes]) -> list[Client]:
    clients, hosts, changed = [], folder.manifest["hosts"], result.get("switched_facts", {})
    for flow, own in zip(result["flows"], outcomes, strict=True):
        if "client" not in own:
            raise Problem(f"The outcome of {flow['initiator']} was never collected.")
        initiator, target = (
            Endpoint(flow[end], with_facts(hosts[flow[end]], changed.get(end, {})), flow.get("rail", 1) - 1)
            for end in ENDS
        )
        clock = result["members"][initiator.name]["clock"] if "members" in result else None
        clients.append(Client(Flow(initiator, target, flow["service_port"]), own["client"], clock, own.get("server")))
    return clients


def _read_again(folder: RunFolder, one: Measurement, outcomes: list[Outcomes]) -> PointResult:
    # A tool that is not installed stops all this, and fails no point.
    tool = tool_named(one.point["tool"])
    observed = cast(PointResult, {key: value for key, value in one.result.items() if key not in VERDICT})
    try:
        verdict = judge_stored(tool, one.parameters, _clients(folder, one.result, outcomes), outcomes[0])
    except Problem as problem:
        return observed | {"status": FAILED, "cause": str(problem)}
    # The output itself may be from an earlier release, even if its result has been written since.
    return observed | verdict | {"metrics": upgrade.metrics(verdict["metrics"], one.point)}


def _by_name(metrics: list[Metric]) -> dict[str, float]:
    return {" ".join(filter(None, (row.get("part"), row["direction"], row["metric"]))): row["value"] for row in metrics}


def _has_histograms(folder: RunFolder, one: Measurement, new: PointResult) -> bool:
    try:
        return one.histograms(folder) == new["histograms"]
    except Problem:
        return False


def _what_changed(folder: RunFolder, one: Measurement, new: PointResult) -> str:
    if new["status"] != MEASURED:
        return f"was measured, and now fails: {new['cause']}" if one.status == MEASURED else ""
    if one.status != MEASURED:
        return "failed, and is now measured"
    before, after = _by_name(one.result["metrics"]), _by_name(new["metrics"])
    names = [name for name in before | after if before.get(name) != after.get(name)]
    shown = [f"{name} {before.get(name, 'none')} -> {after.get(name, 'none')}" for name in names[:MOST_METRICS_NAMED]]
    if len(names) > MOST_METRICS_NAMED:
        shown.append(f"and {len(names) - MOST_METRICS_NAMED} more")
    if shown:
        return ", ".join(shown)
    if one.result.get("ending") != new.get("ending"):
        return "its ending has changed"
    return "" if _has_histograms(folder, one, new) else "its histograms have changed"


def _why_not_as_printed(one: Measurement, outcomes: Outcomes) -> str:
    """Says why the stored output is not what the point's numbers were read from. It is empty if nothing shows that."""
    if not outcomes["client"]["stdout"]:
        return "its client's output is empty"
    printed = [outcomes[side]["stdout"] + outcomes[side]["stderr"] for side in SIDES if side in outcomes]
    # A longer row of stars is a tool's own decoration.
    if any(MASK in re.findall(r"\*+", text) for text in (str(one.parameters), *printed)):
        return "it was stored without its secrets and now reads otherwise"
    return ""


def _keep(folder: RunFolder, files: list[Path]) -> Path:
    """Copies those that exist to a new folder in the run's, and returns it."""
    into = place_for_replaced(folder.path, "reparsed")
    for file in filter(Path.exists, files):
        copy = into / file.relative_to(folder.path)
        with writing(copy):
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(file, copy)
    return into


def reparse(folder: RunFolder, dry: bool = False) -> list[str]:
    """Returns what changed, in lines for the user. What is replaced is first copied to a new folder in the run's."""
    measurements, lines, changed, read = measurements_of(folder), [], [], 0
    # Repeats that longer ones have replaced count again if those now fail.
    # Any other than these has failed for a fault that is not in its output, or was never run.
    for one in (one for one in every_measurement(folder) if "client" in one.result and not one.result.get("upset")):
        name = f"{one.pair}, {point_name(one.point)}, repeat {one.repeat}"
        try:
            outcomes = _outcomes(folder, one)
        except FileNotFoundError:
            lines.append(f"{name}: its raw output is gone, so it stays as it is.")
            continue
        read, new = read + 1, _read_again(folder, one, outcomes)
        change = _what_changed(folder, one, new)
        if change and one.status == MEASURED and (why := _why_not_as_printed(one, outcomes[0])):
            lines.append(f"{name}: {why}, so it stays as it is.")
        elif change:
            lines.append(f"{name}: {change}")
            changed.append((one.place_in(folder), new))
    lines.append(
        f"Read the raw output of {read} measurements again: {len(changed)} {'would change' if dry else 'changed'}."
    )
    tables = {folder.path / name: text.encode() for name, text in tables_of(folder, measurements).items()}
    if dry or (not changed and all(file.is_file() and file.read_bytes() == text for file, text in tables.items())):
        return lines

    results = (place.path / name for place, _ in changed for name in (RESULT, HISTOGRAMS))
    earlier = _keep(folder, [*tables, folder.path / "manifest.json", folder.path / REPORT, *results])
    for place, result in changed:
        place.finish(result)
    finished = folder.manifest["finished"]
    close_run(folder, measurements_of(folder), folder.manifest.get("stopped", {}))
    # The run ended when it did, or is still unfinished.
    write_json(folder.path / "manifest.json", {**RunFolder(folder.path).manifest, "finished": finished})
    return [*lines, f"results.csv is written anew. The earlier results are in {earlier}"]
