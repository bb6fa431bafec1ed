"""Lists a run's measurements: one entry for each pair, point and repeat."""

from typing import NamedTuple

from ..model.records import (
    Parameters,
    Point,
    PointResult,
)
from .folder import NOT_NEEDED, RunFolder


class Entry(NamedTuple):
    pair: str
    point: Point
    repeat: int
    result: PointResult

    @property
    def parameters(self) -> Parameters:
        """The point's parameters, with those that earlier points decided."""
        return {**self.point["parameters"], **self.result.get("decided", {})}


def entries_of(folder: RunFolder) -> list[Entry]:
    """Without the rounds that were not needed."""
    return [
        Entry(pair["name"], point, repeat, result)
        for pair in folder.manifest["pairs"]
        for point in folder.plan["points"]
        for repeat in folder.repeats
        if (result := folder.point_folder(pair["name"], point["id"], repeat).result())["status"] != NOT_NEEDED
    ]


def grouped(entries: list[Entry]) -> dict[str, list[Entry]]:
    """By the name of their pair."""
    found: dict[str, list[Entry]] = {}
    for entry in entries:
        found.setdefault(entry.pair, []).append(entry)
    return found
