"""A run's points, as one tidy table."""

import functools
from collections.abc import Iterator
from typing import Any, NamedTuple

from .chains import Chain
from .metrics import samples_needed
from .spreadsheet import as_text
from .storage import CONDITIONS, MEASURED, NOT_NEEDED, RunFolder

PARAMETERS = ("rw", "bs", "threads", "iodepth", "rwmixread", "device", "path", "workload", "variant")
COLUMNS = (
    *("run", "pair", "suite", "metric", "value", "unit", "repeat"),
    *("series", "sweep", "x_name", "x", "part", "direction", "tool", *PARAMETERS, *CONDITIONS, "profile", "point"),
)
# They follow those, and qualify a number without telling it from another.
REMARKS = ("ending", "few_samples", "replica", "steady_state", "boot", "start", "duplicate")


class Entry(NamedTuple):
    pair: str
    point: dict[str, Any]
    repeat: int
    result: dict[str, Any]

    @property
    def parameters(self) -> dict[str, Any]:
        """With those that earlier points decided."""
        return {**self.point["parameters"], **self.result.get("decided", {})}


def entries_of(folder: RunFolder) -> list[Entry]:
    """Without the rounds that were not needed."""
    return [
        Entry(pair["name"], point, repeat, result)
        for pair in folder.manifest["pairs"]
        for point in folder.plan["points"]
        for repeat in folder.repeats
        if (result := folder.slot(pair["name"], point["id"], repeat).result())["status"] != NOT_NEEDED
    ]


def _timed(row: dict[str, Any]) -> tuple[str, str]:
    return row.get("part", ""), row["direction"]


def rows_of(folder: RunFolder, entries: list[Entry]) -> Iterator[dict[str, Any]]:
    """A point that several suites or sweeps share is listed under each, with the same `point`.

    All listings but the first are marked as `duplicate`.
    """
    run = {"run": folder.manifest["run"], "profile": folder.manifest["settings"]["profile"]}

    @functools.cache
    def steady_state(pair: str, repeat: int, chain: str | None) -> str:
        return Chain(folder, pair, repeat, folder.chains[chain]).verdict() if chain else ""

    for entry in entries:
        pair, point, repeat, result = entry
        if result["status"] == MEASURED:
            keys = {"pair": pair, "repeat": repeat, "point": point["id"], "tool": point["tool"], **entry.parameters}
            keys["steady_state"] = steady_state(pair, repeat, point.get("chain", {}).get("id"))
            samples = {_timed(row): row["value"] for row in result["metrics"] if row["metric"] == "samples"}
            for listing, use in enumerate(point["uses"]):
                for metric in result["metrics"]:
                    needed = samples_needed(metric["metric"])
                    few = samples.get(_timed(metric), 0) < needed if needed else None
                    remarks = {"ending": result.get("ending"), "few_samples": few, "duplicate": listing > 0}
                    yield {**run, **keys, **result["conditions"], **use, **metric, **remarks}


def as_csv(folder: RunFolder, entries: list[Entry]) -> str:
    columns = (*COLUMNS, *REMARKS)
    return as_text(columns, ([row.get(column) for column in columns] for row in rows_of(folder, entries)))
