"""How one pair has fared since the run was last started: what decides whether it goes on."""

import time
from typing import Any

from .series import Point
from .storage import FORMAT, MEASURED, RunFolder, read_json, write_json

REBOOTED, LOST = "rebooted", "lost"
OUT_OF_TIME = "The next point would not have ended by testbed_stop_by."
MOST_REBOOTS = 5


class Course:
    """It is kept in a file, as every Ansible task runs in a process of its own."""

    def __init__(self, folder: RunFolder, pair: str) -> None:
        self.file = folder.part / "courses" / str(len(folder.manifest["started"])) / f"{pair}.json"
        self.state: dict[str, Any] = {
            "format": FORMAT,
            "failures": {},
            "streak": 0,
            "reboots": 0,
            "halt": "",
            "left_round": "",
        }
        if self.file.exists():
            self.state = read_json(self.file, tuple(self.state))

    def _update(self, **changes: Any) -> None:
        if any(self.state[key] != value for key, value in changes.items()):
            self.state |= changes
            write_json(self.file, self.state)

    @property
    def halt(self) -> str:
        """Why it has stopped, if it has."""
        return str(self.state["halt"])

    def failures(self, point: str, repeat: int) -> int:
        return int(self.state["failures"].get(f"{point}/{repeat}", 0))

    def may_start(self, point: Point, stop_by: float | None, round_id: str) -> bool:
        if not self.halt and stop_by and time.time() + point["estimated_seconds"] > stop_by:
            self._update(halt=OUT_OF_TIME)
        return not self.halt and self.state["left_round"] != round_id

    def leave(self, round_id: str) -> None:
        """The next round sets the hosts up again."""
        self._update(left_round=round_id)

    def note(self, point: str, repeat: int, result: dict[str, Any], round_id: str, give_up_after: int) -> None:
        """Points that have failed before are tried one after another, so only first failures make a streak."""
        if result["status"] == MEASURED:
            self._update(streak=0)
            return
        changes: dict[str, Any] = {
            "failures": {**self.state["failures"], f"{point}/{repeat}": self.failures(point, repeat) + 1},
            "streak": self.state["streak"] + result.get("first_try", False),
        }
        if result.get("upset") == REBOOTED:
            # The next round sets the host up again.
            changes |= {"reboots": self.state["reboots"] + 1, "left_round": round_id}
        if result.get("upset") == LOST:
            changes["halt"] = result["cause"]
        elif changes["streak"] >= give_up_after:
            changes["halt"] = f"{changes['streak']} points in a row failed (testbed_give_up_after)."
        elif changes.get("reboots", 0) >= MOST_REBOOTS:
            changes["halt"] = f"Its hosts rebooted {MOST_REBOOTS} times without being asked to."
        self._update(**changes)
