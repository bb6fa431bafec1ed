"""One pair's results, as the scheduler sees them. A dict will do for them, and so will a run's folder."""

from collections.abc import Iterable
from typing import NamedTuple, Protocol

from ..model.grouping import grouped
from ..model.records import Point, PointResult
from ..results.folder import LEFT, NOT_NEEDED, PointFolder, RunFolder, is_due


class Slot(NamedTuple):
    """Names one measurement of a pair, whether it has been made or not."""

    point: str
    repeat: int


class Round(NamedTuple):
    """The measurements of one round may share a pass and a boot."""

    # It is 0 for those that are planned, whose number is their repeat. Each group of sampled states has a further
    # one, and whatever ends the sampling has the last.
    part: int
    number: int


def units_of(points: Iterable[Point]) -> list[list[Point]]:
    """Returns each procedure's points together, and every other point by itself."""
    return list(grouped(points, lambda point: point["chain"]["id"] if "chain" in point else point["id"]).values())


class Results(Protocol):
    def get(self, slot: Slot, /) -> PointResult | None: ...

    def __getitem__(self, slot: Slot, /) -> PointResult: ...

    def __setitem__(self, slot: Slot, result: PointResult, /) -> None: ...

    def __delitem__(self, slot: Slot, /) -> None: ...


def is_wanted(result: PointResult | None) -> bool:
    return result is None or is_due(result)


class StoredResults:
    """The results in a run's folder. Each file is read once, and only when it is asked for."""

    def __init__(self, folder: RunFolder, pair: str) -> None:
        self.folder, self.pair = folder, pair
        self.read: dict[Slot, PointResult] = {}

    def _place(self, slot: Slot) -> PointFolder:
        return self.folder.point_folder(self.pair, *slot)

    def get(self, slot: Slot) -> PointResult | None:
        return None if self[slot]["status"] == LEFT else self[slot]

    def __getitem__(self, slot: Slot) -> PointResult:
        if slot not in self.read:
            self.read[slot] = self._place(slot).result()
        return self.read[slot]

    def __setitem__(self, slot: Slot, result: PointResult) -> None:
        # Any other result comes from an attempt, which has made room for its own files.
        if result["status"] == NOT_NEEDED:
            self._place(slot).set_aside()
        self._place(slot).finish({"point": slot.point, "pair": self.pair, **result})
        self.read.pop(slot, None)

    def __delitem__(self, slot: Slot) -> None:
        (self._place(slot).path / "result.json").unlink()
        self.read.pop(slot, None)
