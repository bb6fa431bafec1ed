"""Fixtures: what is set up on a host for some points and then taken away, such as an export or a mount."""

from abc import abstractmethod
from typing import Any, Callable, ClassVar, List, Sequence

from ..base.permit import Permit
from ..base.problem import Problem
from . import keeper, setting_rows, undo
from .journal import JournalEntry
from .reconciler import Reconciler
from .setting import Context, Setting

PRESENT, ABSENT, PARTIAL = "present", "absent", "incomplete"


class Fixture(Setting):
    """Its argument `address` is the host's own on the test link, since two hosts of an inventory can be one machine."""

    temporary = True
    # One that opens the host or its data to the network gets a keeper, and so does not outlast a dead run.
    opens_host: ClassVar[bool] = False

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
        """Removes as much of the fixture as exists."""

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


def take_away(reconciler: Reconciler, chosen: Callable[[JournalEntry], bool]) -> None:
    seen = len(reconciler.rows)
    undo.restore(reconciler, lambda entry: entry.get("temporary", False) and chosen(entry))
    for row in reconciler.rows[seen:]:
        if row["status"] != setting_rows.RESTORED:
            raise Problem(f"{row['setting']} cannot be taken away: {row['found']}", row["remedy"])


def is_in_place(reconciler: Reconciler, fixture: Fixture) -> bool:
    entry = reconciler.journal.entries.get(fixture.name, {})
    return entry.get("args") == fixture.args and entry["boot"] == reconciler.journal.boot and fixture.read() == PRESENT


def clear(reconciler: Reconciler, like: Setting) -> None:
    """Takes away one role's fixtures on an address. They are those of the kinds that one file defines."""
    kinds = {kind for kind, one in Setting.KINDS.items() if one.__module__ == like.__module__}
    take_away(reconciler, lambda entry: entry["kind"] in kinds and entry["args"]["address"] == like.args["address"])


def set_up(reconciler: Reconciler, fixtures: Sequence[Fixture]) -> bool:
    """Returns whether the fixtures are in place. After a failure the host is left with none."""
    try:
        for fixture in fixtures:
            if fixture.name not in reconciler.journal.entries and fixture.read() != ABSENT:
                raise Problem(f"There is already {fixture.name}, and it is not ours.", fixture.remedy)
            is_kept = "keeper" in reconciler.journal.entries.get(fixture.name, {})
            if not reconciler.want(fixture, PRESENT):
                return False
            if fixture.opens_host and reconciler.live and not is_kept:
                keeper.start(reconciler.journal, fixture)
    except (Problem, OSError):
        clear(reconciler, fixtures[0])
        raise
    return True
