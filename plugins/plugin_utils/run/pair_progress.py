"""How one pair has fared since the run was last started: what decides whether it goes on."""

import time
from typing import TypedDict, cast

from ..model.records import (
    Point,
    PointResult,
)
from ..results.folder import FORMAT, MEASURED, RunFolder, read_json, write_json

REBOOTED, LOST = "rebooted", "lost"
OUT_OF_TIME = "The next point would not have ended by testbed_stop_by."
MOST_REBOOTS = 5


class Progress(TypedDict):
    format: int
    # The number of failures, by point and repeat.
    failures: dict[str, int]
    # How many points in a row have failed at their first try.
    streak: int
    reboots: int
    halt: str
    # The round that the pair has left early.
    left_round: str


class PairProgress:
    """It is kept in a file, because every Ansible task runs in a process of its own."""

    def __init__(self, folder: RunFolder, pair: str) -> None:
        self.file = folder.part / "courses" / str(len(folder.manifest["started"])) / f"{pair}.json"
        self.stored = Progress(format=FORMAT, failures={}, streak=0, reboots=0, halt="", left_round="")
        if self.file.exists():
            self.stored = cast(Progress, read_json(self.file, tuple(self.stored)))

    def _store(self, progress: Progress) -> None:
        if progress != self.stored:
            self.stored = progress
            write_json(self.file, progress)

    @property
    def halt(self) -> str:
        """Why the pair has stopped. It is empty while the pair goes on."""
        return self.stored["halt"]

    def failures(self, point: str, repeat: int) -> int:
        return self.stored["failures"].get(f"{point}/{repeat}", 0)

    def may_start(self, point: Point, stop_by: float | None, round_id: str) -> bool:
        if not self.halt and stop_by and time.time() + point["estimated_seconds"] > stop_by:
            self._store({**self.stored, "halt": OUT_OF_TIME})
        return not self.halt and self.stored["left_round"] != round_id

    def leave(self, round_id: str) -> None:
        """Skips the rest of this round, so that the next one sets the hosts up again."""
        self._store({**self.stored, "left_round": round_id})

    def note(self, point: str, repeat: int, result: PointResult, round_id: str, give_up_after: int) -> None:
        """Points that have failed before are tried one after another, so only first failures make a streak."""
        if result["status"] == MEASURED:
            self._store({**self.stored, "streak": 0})
            return
        progress = self.stored.copy()
        progress["failures"] = {**progress["failures"], f"{point}/{repeat}": self.failures(point, repeat) + 1}
        if result.get("first_try"):
            progress["streak"] += 1
        host_event = result.get("upset")
        if host_event == REBOOTED:
            # The next round sets the host up again.
            progress["reboots"] += 1
            progress["left_round"] = round_id
        if host_event == LOST:
            progress["halt"] = result["cause"]
        elif progress["streak"] >= give_up_after:
            progress["halt"] = f"{progress['streak']} points in a row failed (testbed_give_up_after)."
        elif progress["reboots"] >= MOST_REBOOTS:
            progress["halt"] = f"Its hosts rebooted {MOST_REBOOTS} times without being asked to."
        self._store(progress)
