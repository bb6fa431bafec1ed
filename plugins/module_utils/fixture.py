"""Fixtures: what is set up on a host for some points and then taken away, such as an export or a mount."""

from abc import abstractmethod
from typing import Any, Callable, List, Sequence

from . import rows, undo
from .erase import Permit
from .journal import Entry
from .problem import Problem
from .setting import Context, Setting
from .work import Work

PRESENT, ABSENT, PARTIAL = "present", "absent", "incomplete"


class Fixture(Setting):
    """Its argument `address` is the host's own on the test link, since two hosts of an inventory can be one machine."""

    temporary = True

    def __init__(self, context: Context, **args: Any) -> None:
        super().__init__(context, **args)
        # One that overwrites a device is given the erase gate's permit before it is made.
        self.erasing = Permit(self.host)

    @abstractmethod
    def signs(self) -> List[bool]:
        """One is true as soon as anything of it exists, and all are once it is whole."""

    @abstractmethod
    def make(self) -> None: ...

    @abstractmethod
    def remove(self) -> None:
        """As much of it as there is."""

    def read(self) -> str:
        signs = self.signs()
        return PRESENT if all(signs) else PARTIAL if any(signs) else ABSENT

    def write(self, value: str) -> None:
        if any(self.signs()):
            self.remove()
        if value == PRESENT:
            self.make()

    def conceals(self, value: str) -> bool:
        return value == PARTIAL


def take_away(work: Work, chosen: Callable[[Entry], bool]) -> None:
    seen = len(work.rows)
    undo.restore(work, lambda entry: entry.get("temporary", False) and chosen(entry))
    for row in work.rows[seen:]:
        if row["status"] != rows.RESTORED:
            raise Problem(f"{row['setting']} cannot be taken away: {row['found']}", row["remedy"])


def is_in_place(work: Work, fixture: Fixture) -> bool:
    entry = work.journal.entries.get(fixture.name, {})
    return entry.get("args") == fixture.args and entry["boot"] == work.journal.boot and fixture.read() == PRESENT


def clear(work: Work, address: str) -> None:
    """Only the calling role's: a module knows no other kinds than those that it imports."""
    take_away(work, lambda entry: entry["kind"] in Setting.KINDS and entry["args"].get("address") == address)


def set_up(work: Work, fixtures: Sequence[Fixture]) -> bool:
    """True if they are in place. After a failure the host is left with none."""
    try:
        for fixture in fixtures:
            if fixture.name not in work.journal.entries and fixture.read() != ABSENT:
                raise Problem(f"There is already {fixture.name}, and it is not ours.", fixture.remedy)
            if not work.want(fixture, PRESENT):
                return False
    except (Problem, OSError):
        clear(work, fixtures[0].args["address"])
        raise
    return True
