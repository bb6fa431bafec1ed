"""Turns what was found after a power cut into results. A loss counts, whatever else has gone wrong."""

import json
from typing import Any

from ...model.labels import TIME
from ...model.records import CutRecord, PointResult, ProcessOutcome
from ...results.folder import FAILED, MEASURED
from ..conditions import conditions_of
from ..schedule import LOST
from ..slots import Slot
from .parts import Part

# A write that was acknowledged longer than this before the cut may have reached the medium by itself.
MOST_IDLE_SECONDS = 2
NOT_CUT = "{} has not lost its power.\nRemedy: Find out at once which machine has, and correct the inventory."
SHUT_DOWN = "{} was shut down in order, and not cut.\nRemedy: Use a command that takes its power away at once."


def lost_in(result: PointResult) -> int:
    return int(sum(row["value"] for row in result.get("metrics", []) if row["metric"] == "writes_lost"))


def failure(cause: str, upset: str | None = None) -> PointResult:
    return {"status": FAILED, "cause": cause, "upset": upset}


def _read(part: Part, found: dict[str, Any]) -> PointResult:
    check = ProcessOutcome(stdout=json.dumps(found), stderr="")
    part.keep("check", check)
    if "fault" in found:
        return failure(found["fault"])
    readout = part.tool.read(part.point["parameters"], part.flow, part.client, check)
    return {"status": MEASURED, "metrics": readout.metrics, "ending": TIME}


def _idleness(part: Part, moment: float) -> str:
    report = part.report
    if not report["acknowledged"]:
        return f"No write was acknowledged. {report['ending']}"
    if (idle := moment - report["last"]) > MOST_IDLE_SECONDS:
        return f"Its last write was acknowledged {idle:.1f} s before the cut. {report['ending']}"
    return ""


def judge(parts: list[Part], checked: dict[str, Any], ordered: float) -> dict[Slot, PointResult]:
    """`checked` is from the module cut_target. The cut came after `ordered`, by the initiator's clock."""
    target = parts[0].flow.target
    results = {part.slot: _read(part, found) for part, found in zip(parts, checked["found"], strict=True)}
    moment = max(ordered, *(part.report["last"] for part in parts))
    for part in (one for one in parts if results[one.slot]["status"] == MEASURED and not lost_in(results[one.slot])):
        if checked["was_shut_down"]:
            results[part.slot] = failure(SHUT_DOWN.format(target.name), LOST)
        elif cause := _idleness(part, moment):
            results[part.slot] = failure(cause)
    return results


def result_of(part: Part, own: PointResult, control: PointResult, by: str, seconds_down: float) -> PointResult:
    if own["status"] == MEASURED and control["status"] != MEASURED and not lost_in(own):
        own = failure(f"The control failed. {control['cause']}")
    if own["status"] == MEASURED:
        own = own | {"cut": CutRecord(by=by, control_lost=lost_in(control), seconds_down=seconds_down)}
    flow = part.flow
    return own | {
        "flows": [{"initiator": flow.initiator.name, "target": flow.target.name, "service_port": flow.service_port}],
        "conditions": conditions_of(part.point, part.point["parameters"], flow),
    }
