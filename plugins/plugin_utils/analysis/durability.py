"""What power cuts have shown of each way to write: that it loses data, that it has lost none, or nothing."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from ..model.labels import CPU_CACHE
from ..model.records import Point
from ..results.folder import MEASURED, NOT_RUN
from . import formatting
from .expectations import MET, MISSED, NOT_JUDGED, Verdict
from .measurements import Measurements

LOST, NO_LOSS, NOT_SHOWN, CONTROL, NOT_TRIED = "lost", "no loss", "not shown", "control", "not run"
COUNTS = ("acknowledged", "checked", "lost", "missing", "stale", "torn")
MEANS = {
    "QEMU": "by killing the target's QEMU",
    "Redfish": "with Redfish's ForceOff, after which a platform may save more than after a loss of mains power",
    "commands": "by the inventory's own commands",
}
NO_CACHE_CONTROL = (
    "No control has shown that these cuts lose what is in the CPU's cache, so a write that stops there may pass."
)


class Outcome(NamedTuple):
    """Of one point, over all its cuts."""

    point: Point
    name: str
    verdict: str
    text: str
    # The cuts that were made, and those of them in which the control lost data.
    cuts: int
    proving: int
    counts: dict[str, int]


def bound(cuts: int) -> float:
    """A greater chance of a loss in one cut would leave so many without a loss less than once in 20 times."""
    return float(1 - 0.05 ** (1 / cuts))


def _counts(data: Measurements, point: Point) -> dict[str, int]:
    return {name: round(sum(data.cell(point, f"writes_{name}").values)) for name in COUNTS}


def _losses(data: Measurements, point: Point) -> str:
    counts, each = _counts(data, point), data.cell(point, "writes_lost").values
    return (
        f"{counts['lost']:,} of the {counts['checked']:,} acknowledged records that were looked for, in "
        f"{sum(map(bool, each))} of {formatting.count(len(each), 'cut')} "
        f"({counts['missing']:,} missing, {counts['stale']:,} stale, {counts['torn']:,} torn)"
    )


def _cache_controls(data: Measurements) -> list[Point]:
    points = data.folder.plan["points"]
    return [one for one in points if one["traits"]["cut"]["loses"] == CPU_CACHE and data.repeats(one)]


def _judged(data: Measurements, point: Point, proving: int) -> tuple[str, str]:
    traits, planned, has_lost = point["traits"]["cut"], data.planned_of(point), _counts(data, point)["lost"]
    if not data.repeats(point):
        verdict = NOT_TRIED if planned[0].status == NOT_RUN else NOT_SHOWN
        return verdict, f"{verdict}. {planned[0].result['cause']}"
    if traits["loses"]:
        lost = _losses(data, point) if has_lost else "nothing"
        return CONTROL, f"it ought to lose what is in the {traits['loses']}, and lost {lost}."
    if has_lost:
        return LOST, f"lost {_losses(data, point)}."
    if not proving:
        return NOT_SHOWN, "not shown. It lost nothing, but neither did the control, so the cuts prove nothing."
    cached = _cache_controls(data) if traits["in_pmem"] else []
    if cached and not any(_counts(data, one)["lost"] for one in cached):
        return NOT_SHOWN, "not shown. It lost nothing, but neither did writes that stop in the CPU's cache."
    return NO_LOSS, (
        f"no loss in {formatting.count(proving, 'cut')}. "
        f"With 95% confidence, fewer than {math.ceil(100 * bound(proving))}% of such cuts lose data."
    )


def outcomes_of(data: Measurements) -> Iterator[Outcome]:
    points = data.folder.plan["points"]
    for point in sorted(points, key=lambda one: bool(one["traits"]["cut"]["loses"])):
        use, repeats = point["uses"][0], data.repeats(point)
        is_alone = sum(one["uses"][0]["series"] == use["series"] for one in points) == 1
        name = use["series"] if is_alone else f"{use['series']}, {formatting.place(use['x_name'], use['x'])}"
        proving = sum(one.result["cut"]["control_lost"] > 0 for one in repeats)
        yield Outcome(point, name, *_judged(data, point, proving), len(repeats), proving, _counts(data, point))


def verdicts_on_cuts(data: Measurements) -> list[Verdict]:
    """A method that these hosts lack does not fail the run, unless they lack all."""
    verdicts = []
    for one in outcomes_of(data):
        status = {LOST: MISSED, NO_LOSS: MET}.get(one.verdict, NOT_JUDGED)
        is_whole = all(own.status == MEASURED for own in data.planned_of(one.point))
        if status == MET and not is_whole:
            verdicts.append(
                Verdict(
                    data.pair["name"],
                    one.point["id"],
                    f"{one.name}, further cuts",
                    NOT_JUDGED,
                    "Not every planned cut was made.",
                )
            )
        if not one.point["traits"]["cut"]["loses"]:
            excuse = "What these hosts cannot run is not judged." if one.verdict == NOT_TRIED else ""
            verdicts.append(Verdict(data.pair["name"], one.point["id"], one.name, status, one.text, excuse=excuse))
    return [one._replace(excuse="") for one in verdicts] if all(one.excuse for one in verdicts) else verdicts


def remarks(data: Measurements, outcomes: list[Outcome]) -> Iterator[str]:
    for means in dict.fromkeys(one.result["cut"]["by"] for one in data.measured):
        yield f"The power was cut {MEANS[means]}."
    if any(
        one.verdict == NO_LOSS and one.point["traits"]["cut"]["in_pmem"] for one in outcomes
    ) and not _cache_controls(data):
        yield NO_CACHE_CONTROL
