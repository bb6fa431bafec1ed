"""A run's points, as one tidy table."""

import csv
import io
from collections.abc import Iterator
from typing import Any, NamedTuple

from .storage import MEASURED, RunFolder

PARAMETERS = ("rw", "bs", "threads", "iodepth", "rwmixread")
CONDITIONS = ("medium", "ddio", "ddio_source", "flush", "persistent", "transport", "emulated")
COLUMNS = (
    *("run", "pair", "suite", "metric", "value", "unit", "repeat"),
    *("series", "sweep", "direction", "tool", *PARAMETERS, *CONDITIONS, "profile", "point"),
)


class Entry(NamedTuple):
    pair: str
    point: dict[str, Any]
    result: dict[str, Any]


def entries_of(folder: RunFolder) -> list[Entry]:
    return [
        Entry(pair["name"], point, folder.slot(pair["name"], point["id"]).result())
        for pair in folder.manifest["pairs"]
        for point in folder.plan["points"]
    ]


def _rows(entry: Entry) -> Iterator[dict[str, Any]]:
    point, conditions = entry.point, entry.result["conditions"]
    keys = {"pair": entry.pair, "repeat": 1, "point": point["id"], "tool": point["tool"], **point["parameters"]}
    for use in point["uses"]:
        for metric in entry.result["metrics"]:
            yield {**keys, **conditions, "emulated": str(conditions["emulated"]).lower(), **use, **metric}


def as_csv(folder: RunFolder, entries: list[Entry]) -> str:
    """A point that several suites or sweeps share is listed under each, with the same `point`."""
    text = io.StringIO()
    writer = csv.DictWriter(text, COLUMNS, extrasaction="ignore", lineterminator="\n")
    writer.writeheader()
    run = {"run": folder.manifest["run"], "profile": folder.manifest["settings"]["profile"]}
    for entry in entries:
        if entry.result["status"] == MEASURED:
            writer.writerows({**run, **row} for row in _rows(entry))
    return text.getvalue()
