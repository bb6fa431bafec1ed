"""Runs a command that prints a table once, for all the points that each read a row of it."""

from collections.abc import Iterator
from itertools import takewhile

from ...module_utils.base.problem import Problem
from ..model.records import PointResult
from ..tools.registry import needs_of
from .attempt import Attempt, Bench
from .bundles import Ask
from .couriers import Reply, Request
from .schedule import Scheduler
from .slots import Slot


def _rows_with(scheduler: Scheduler, chosen: Slot) -> Iterator[Slot]:
    """Yields those of this round that would start the same command."""
    table, decided = needs_of(scheduler.points[chosen.point]).table, scheduler.decided(chosen)
    this_round = takewhile(lambda slot: scheduler.round_of(slot) == scheduler.round_of(chosen), scheduler.upcoming())
    for slot in this_round if table else ():
        if needs_of(scheduler.points[slot.point]).table == table and scheduler.decided(slot) == decided:
            yield slot


def measure_table(bench: Bench, scheduler: Scheduler, ask: Ask, chosen: Slot) -> dict[Slot, PointResult]:
    """Each point is judged and stored as if it had run by itself. It is empty if the chosen one is no row."""
    replies: dict[str, Reply | Problem] = {}

    def ask_once(host: str, request: Request) -> Reply:
        if request["verb"] not in replies:
            try:
                replies[request["verb"]] = ask(host, request)
            except Problem as problem:
                replies[request["verb"]] = problem
        if isinstance(reply := replies[request["verb"]], Problem):
            raise reply
        return reply

    slots = list(_rows_with(scheduler, chosen))
    results = {slot: Attempt(bench, ask_once, slot, scheduler.decided(slot)).measure() for slot in slots}
    # The times of the others would be those of reading a row.
    for result in results.values():
        result["started"], result["finished"] = results[chosen]["started"], results[chosen]["finished"]
    return results
