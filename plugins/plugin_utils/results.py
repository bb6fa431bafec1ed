"""A run's points, as one tidy table."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from .metrics import samples_needed
from .spreadsheet import as_text
from .storage import CONDITIONS, MEASURED, RunFolder

PARAMETERS = ("rw", "bs", "threads", "iodepth", "rwmixread")
COLUMNS = (
    *("run", "pair", "suite", "metric", "value", "unit", "repeat"),
    *("series", "sweep", "x_name", "x", "direction", "tool", *PARAMETERS, *CONDITIONS, "profile", "point"),
)
# They follow those, and qualify a number without telling it from another.
REMARKS = ("ending", "few_samples")


class Entry(NamedTuple):
    pair: str
    point: dict[str, Any]
    repeat: int
    result: dict[str, Any]


def entries_of(folder: RunFolder) -> list[Entry]:
    return [
        Entry(pair["name"], point, repeat, folder.slot(pair["name"], point["id"], repeat).result())
        for pair in folder.manifest["pairs"]
        for point in folder.plan["points"]
        for repeat in folder.repeats
    ]


def rows_of(folder: RunFolder, entries: list[Entry]) -> Iterator[dict[str, Any]]:
    """A point that several suites or sweeps share is listed under each, with the same `point`."""
    run = {"run": folder.manifest["run"], "profile": folder.manifest["settings"]["profile"]}
    for pair, point, repeat, result in entries:
        if result["status"] == MEASURED:
            keys = {"pair": pair, "repeat": repeat, "point": point["id"], "tool": point["tool"], **point["parameters"]}
            samples = {row["direction"]: row["value"] for row in result["metrics"] if row["metric"] == "samples"}
            for use in point["uses"]:
                for metric in result["metrics"]:
                    needed = samples_needed(metric["metric"])
                    few = samples.get(metric["direction"], 0) < needed if needed else None
                    remarks = {"ending": result.get("ending"), "few_samples": few}
                    yield {**run, **keys, **result["conditions"], **use, **metric, **remarks}


def as_csv(folder: RunFolder, entries: list[Entry]) -> str:
    columns = (*COLUMNS, *REMARKS)
    return as_text(columns, ([row.get(column) for column in columns] for row in rows_of(folder, entries)))
