"""The checks of how a point or a procedure went over time."""

from collections.abc import Iterator
from datetime import datetime
from itertools import pairwise

from ...model.labels import NOT_STEADY, STEADY
from ...results.measurements import Measurement
from ...results.procedures import NOT_REACHED, Procedure
from ...timeline.pace import least_stall
from .. import formatting
from ..measurements import Measurements
from .context import CannotCheck, Case, CheckContext

MOST_DRIFT = 0.1
# Far more than passes between two points of a run that goes on.
MOST_PAUSE_SECONDS = 300


def stall(_data: Measurements, one: Measurement) -> str | None:
    if (seconds := one.result.get("timeline", {}).get("stall_seconds")) is None:
        return None
    start, end = one.result["timeline"]["window"]
    if (least := least_stall(end - start)) > end - start:
        return None
    return f"next to nothing moved for {seconds:.0f} s of {end - start:.0f} s" if seconds >= least else ""


def drift(_data: Measurements, one: Measurement) -> str | None:
    if (share := one.result.get("timeline", {}).get("drift")) is None:
        return None
    way = "rose" if share > 0 else "fell"
    return f"the rate {way} at the end, by {abs(share):.0%} of its mean" if abs(share) > MOST_DRIFT else ""


def unsettled(context: CheckContext) -> Iterator[Case]:
    if not any(one.result.get("ending") in (STEADY, NOT_STEADY) for one in context.data.measured):
        raise CannotCheck
    for one in context.data.measured:
        if one.result.get("ending") == NOT_STEADY:
            yield Case(context.data.name_of(one), [(one.point["id"],)])


def _procedures(data: Measurements) -> Iterator[tuple[str, int, Procedure]]:
    if not data.folder.procedures:
        raise CannotCheck
    for points in data.folder.procedures:
        use = points[0]["uses"][0]
        name = ", ".join(map(str, (use["series"], *use.get("origin", (use["sweep"], use["x"])))))
        for repeat in data.folder.repeats:
            yield data.with_repeat(name, repeat), repeat, data.procedure(points, repeat)


def not_steady(context: CheckContext) -> Iterator[Case]:
    for name, _, procedure in _procedures(context.data):
        if procedure.verdict() == NOT_REACHED:
            phases = [
                f"{phase} after {formatting.count(len(rounds.results), 'round')}"
                for phase, rounds in procedure.rounds().items()
                if rounds.over and not rounds.steady
            ]
            yield Case(f"{name}: {' and '.join(phases)}", [(point["id"],) for point in procedure.points])


def interrupted(context: CheckContext) -> Iterator[Case]:
    for name, repeat, procedure in _procedures(context.data):
        measured = (one for point in procedure.points for one in context.data.repeats(point))
        pauses = [
            (datetime.fromisoformat(later["started"]) - datetime.fromisoformat(earlier["finished"])).total_seconds()
            for earlier, later in pairwise(one.result for one in measured if one.repeat == repeat)
        ]
        if worst := [abs(pause) for pause in pauses if not 0 <= pause <= MOST_PAUSE_SECONDS]:
            text = f"{name}: two of its points lie {max(worst) / 60:,.0f} minutes apart, or out of order"
            yield Case(text, [(point["id"],) for point in procedure.points])
