"""What a run had measured and has lost since. Its report and its table may then be the only record of those numbers."""

import csv
import shutil
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import product
from pathlib import Path
from typing import NamedTuple

from ...module_utils.base.problem import Problem
from ..model.grouping import grouped
from ..model.records import SIDES
from ..model.sampling import is_sampled
from .csv_writer import cell
from .files import writing
from .folder import CHARTS, LEFT, MEASURED, REPORT, RESULT, SUMMARY, TABLE, RunFolder
from .measurements import Measurement, every_measurement
from .reported import as_reported

MOST_NAMED = 10


class Losses(NamedTuple):
    deleted: list[Path]
    damaged: list[Path]


def _in_table(folder: RunFolder) -> set[tuple[str | None, ...]]:
    if not (folder.path / TABLE).is_file():
        return set()
    with (folder.path / TABLE).open(encoding="utf-8", errors="replace", newline="") as table:
        try:
            return {(row.get("pair"), row.get("point"), row.get("repeat")) for row in csv.DictReader(table)}
        except csv.Error as error:
            raise Problem(f"{table.name} cannot be read: {error}.", "Restore it, or move it away.") from error


def _deleted(folder: RunFolder, missing: list[Measurement]) -> list[Measurement]:
    """A resume takes the list of what is unmeasured out of the manifest, and leaves the table of the earlier end."""
    if "unmeasured" in folder.manifest and folder.manifest["finished"]:
        never = {(one["pair"], one["point"], one["repeat"]) for one in folder.manifest["unmeasured"]}
        return [one for one in missing if (one.pair, one.point["id"], one.repeat) not in never]
    listed = _in_table(folder) if missing else set()
    return [
        one
        for one in missing
        if (cell(one.pair), one.point["id"], str(one.repeat)) in listed
        # A procedure that starts again sets its results aside.
        and not (one.place_in(folder).path / "attempts").exists()
    ]


def _deleted_last_repeats(folder: RunFolder) -> Iterator[Path]:
    """A sampled point's last repeats leave no gap, so only the table shows that it had them."""
    listed = _in_table(folder) if "sampling" in folder.plan else set()
    of_points = grouped(listed, lambda row: row[:2])
    for pair, point in product(folder.pairs, filter(is_sampled, folder.plan["points"])):
        numbers = (row[2] or "" for row in of_points.get((cell(pair), point["id"]), []))
        repeats = (int(number) for number in numbers if number.isdecimal())
        for repeat in sorted(set(repeats).difference(folder.repeats_of(pair, point))):
            yield folder.point_folder(pair, point["id"], repeat).path / RESULT


def _shows_more(folder: RunFolder, measurements: list[Measurement]) -> bool:
    """Whether the run had more numbers than are left, where nothing says which those were."""
    if folder.manifest["finished"]:
        # Then points have been taken out of its plan.
        return folder.manifest.get("counts", {}).get(MEASURED, 0) > len(measurements)
    shown = as_reported(folder)["measured"]
    # Repeats that the report showed may have been replaced by longer ones since.
    places = (
        one.place_in(folder).path for one in (every_measurement(folder) if "sampling" in folder.plan else measurements)
    )
    return shown > sum((place / RESULT).exists() or (place / "attempts").exists() for place in places)


def losses_of(folder: RunFolder, measurements: list[Measurement]) -> Losses:
    missing = [one for one in measurements if one.status == LEFT]
    deleted = (one.place_in(folder).path / RESULT for one in _deleted(folder, missing))
    return Losses(
        deleted=[*deleted, *_deleted_last_repeats(folder)],
        damaged=[one.place_in(folder).path / RESULT for one in measurements if one.is_damaged],
    )


def _deleted_output(folder: RunFolder, measurements: list[Measurement]) -> Iterator[Path]:
    """The commands, output and time lines that are gone from beside a whole result."""
    for one in measurements:
        if one.status == MEASURED:
            names = [f"{side}.{kind}" for side in SIDES if side in one.result for kind in ("command", "stdout")]
            names += ["timeline.client.csv"] if "timeline" in one.result else []
            place = one.place_in(folder).path
            yield from (place / name for name in names if not (place / name).exists())


def would_show_less(folder: RunFolder, measurements: list[Measurement]) -> bool:
    """Whether a new report would lack something that the run once had."""
    return (
        any(losses_of(folder, measurements))
        or any(_deleted_output(folder, measurements))
        or _shows_more(folder, measurements)
    )


def in_words(losses: Losses) -> list[str]:
    """Names the results that are deleted or damaged."""
    lines = [*(f"DELETED {path}" for path in losses.deleted), *(f"DAMAGED {path}" for path in losses.damaged)]
    return [*lines[:MOST_NAMED], *([f"... and {len(lines) - MOST_NAMED} more"] if lines[MOST_NAMED:] else [])]


def is_emptied(folder: RunFolder, measurements: list[Measurement]) -> bool:
    """Whether the run had numbers, and has none left. Of an interrupted run, only its charts may show that."""
    has_gap = any(one.status == LEFT or one.is_damaged for one in measurements)
    if not has_gap or any(one.status == MEASURED for one in measurements):
        return False
    had_numbers = folder.manifest.get("counts", {}).get(MEASURED) or _in_table(folder)
    return bool(had_numbers or any(folder.path.glob(f"{CHARTS}/*/*.svg")))


def require_reportable(folder: RunFolder, measurements: list[Measurement]) -> None:
    """Refuses to replace a report by one that would lack what has been deleted since."""
    restore = f"Restore {folder.path / 'points'}"
    if is_emptied(folder, measurements):
        raise Problem(
            f"The results of the run {folder.path.name} are all deleted or damaged. Nothing was changed.",
            f"{restore}. Without it, the report and {TABLE} that you have cannot be written again.",
        )
    gone = [*losses_of(folder, measurements).deleted, *_deleted_output(folder, measurements)]
    if (gone or _shows_more(folder, measurements)) and (folder.path / REPORT).exists():
        example = f", such as {gone[0]}" if gone else ""
        raise Problem(
            f"Files of the run have been deleted{example}. A new report would show less, so nothing was changed.",
            f"{restore}. To report on what is left, copy the run's folder, and delete {REPORT} in the copy.",
        )


def place_for_replaced(folder: Path, kind: str = "replaced") -> Path:
    return folder / kind / datetime.now(UTC).strftime("%Y%m%dT%H%M%S.%fZ")


def set_summaries_aside(folder: Path, names: tuple[str, ...] = (REPORT, TABLE, SUMMARY, CHARTS)) -> Path | None:
    """Moves away what was made from results, before something poorer replaces it. Returns where, if there was any."""
    files = [folder / name for name in names if (folder / name).exists()]
    if not files:
        return None
    place = place_for_replaced(folder)
    with writing(place):
        place.mkdir(parents=True)
        for file in files:
            shutil.move(file, place)
    return place
