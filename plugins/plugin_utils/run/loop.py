"""The run loop. It measures one pair's points for as long as Ansible has nothing to do in between."""

import math
import statistics
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import datetime
from itertools import islice
from pathlib import Path

from ..model.names import point_name
from ..model.records import Parameters, Point, PointResult, hosts_of
from ..model.sampling import planned_seconds
from ..plan.settings import MOST_PRECISION
from ..render import terminal
from ..results.folder import MEASURED
from ..tools.registry import meanings_of
from . import folder_lock
from .attempt import Attempt, Bench
from .couriers import Couriers
from .course import Course
from .schedule import Scheduler
from .side_by_side import SideBySide
from .slots import Slot
from .supervisors import Supervisors, Tell
from .tables import measure_table

# The time left is corrected by how much longer than planned this many of the last points took.
RECENT_POINTS = 50


def measurements(
    scheduler: Scheduler,
    measure: Callable[[Slot, Parameters], PointResult],
    try_with_others: Callable[[Slot], dict[Slot, PointResult]] = lambda _: {},
) -> Iterator[tuple[Slot, int, PointResult]]:
    """Measures what the scheduler chooses, until the pass is over. Yields each with its number and its result."""
    while chosen := scheduler.next():
        results = try_with_others(chosen) or {chosen: measure(chosen, scheduler.decided(chosen))}
        numbers = {slot: scheduler.progress.left[slot] for slot in results}
        # All are stored before the caller can end the batch.
        yield from ((slot, numbers[slot], one) for slot, one in scheduler.note_together(results).items())


def measure_batch(course: Course, bench: Bench, couriers: Couriers, tell: Tell) -> None:
    """Measures the pair's part of the batch that the course has chosen, and tells the user of each point."""
    folder_lock.require_ours(bench.folder.path)
    name, overruns = bench.pair["name"], []
    supervisors = Supervisors(bench, couriers, bool(course.batch["set_up"]["fixtures"]), tell)

    def measure(slot: Slot, decided: Parameters) -> PointResult:
        return Attempt(bench, supervisors.ask, slot, decided, supervisors.reach).measure()

    with course.scheduling(bench.folder, bench.pair) as scheduler, supervisors:
        # Hooks are to run around each point.
        rails = SideBySide(bench, scheduler, supervisors.ask).measure if not course.has_hooks else lambda _: {}

        def with_others(slot: Slot) -> dict[Slot, PointResult]:
            return rails(slot) or measure_table(bench, scheduler, supervisors.ask, slot)

        for slot, number, result in islice(measurements(scheduler, measure, with_others), course.batch["points"][name]):
            if result["status"] == MEASURED:
                overruns.append(overrun_of(scheduler.points[slot.point], result))
            if not bench.is_preflight:
                line = f"[{_count(scheduler, number, overruns)}] {_news(scheduler, bench, slot, result)}"
                tell(line, "news" if result["status"] == MEASURED else "error")
            if warning := warning_of_noise(scheduler):
                tell(f"WARNING: {name} is {warning}", "warning")
            if scheduler.progress.halt:
                tell(f"{name} stops. {scheduler.progress.halt}", "error")
            if supervisors.has_stopped_clients:
                # That has used up the watch on the servers. The next batch has a new one.
                break


def start_batch(course: Course, bench: Bench, meeting: Path, tell: Tell) -> Future[None]:
    """Measures in a thread, which leaves the caller free to be a courier. It is done before any courier is let go."""
    routes = {host: route for host, route in course.batch["routes"].items() if host in hosts_of(bench.pair)}
    couriers = Couriers(meeting, routes)
    loop = ThreadPoolExecutor().submit(measure_batch, course, bench, couriers, tell)
    loop.add_done_callback(lambda _: couriers.dismiss())
    return loop


def overrun_of(point: Point, result: PointResult) -> float:
    """Returns by how many seconds a measurement took longer than planned."""
    took = datetime.fromisoformat(result["finished"]) - datetime.fromisoformat(result["started"])
    return took.total_seconds() - planned_seconds(point, result)


def seconds_to_go(scheduler: Scheduler, overruns: list[float]) -> float:
    """The outlook's own times are measured ones, and need no correction."""
    planned = scheduler.planned_seconds()
    return sum(planned) + len(planned) * statistics.median(overruns[-RECENT_POINTS:] or [0]) + scheduler.outlook.seconds


def _count(scheduler: Scheduler, number: int, overruns: list[float]) -> str:
    outlook = scheduler.outlook
    total = len(scheduler.progress.order) + outlook.repeats
    text = f"{number:{len(str(total))}} of {total}, {terminal.duration(seconds_to_go(scheduler, overruns))} left"
    return text if outlook.margin is None else f"{text}, ±{outlook.margin:.1%}"


def warning_of_noise(scheduler: Scheduler) -> str:
    """It is empty unless most points cannot reach the precision, and once it has been given."""
    tally, reachable = scheduler.progress.tally, scheduler.outlook.reachable
    if not tally or tally.is_warned or tally.aim["repeats"] or not reachable or reachable <= tally.aim["precision"]:
        return ""
    tally.is_warned = True
    text = f"too noisy for ±{100 * tally.aim['precision']:g}%. Most points can reach about ±{reachable:.1%} at best."
    if tally.deadline:
        return text
    return (
        f"{text} That takes another {terminal.duration(scheduler.seconds_left())}. To be done sooner, end the run, and "
        f"resume it with testbed_precision={min(math.ceil(200 * reachable), MOST_PRECISION)} or with a testbed_budget."
    )


def _news(scheduler: Scheduler, bench: Bench, slot: Slot, result: PointResult) -> str:
    point, progress = scheduler.points[slot.point], scheduler.progress
    whose = f"{bench.pair['name']} " if len(bench.folder.manifest["pairs"]) > 1 else ""
    if result["status"] == MEASURED:
        probe = ", in a long probe" if result.get("probe") else ""
        return f"{whose}{point_name(point)}: {terminal.reading(result, meanings_of([point]))}{probe}"
    fate = "will be retried" if slot in progress.left and not progress.halt else "FAILED"
    return f"{whose}{point_name(point)}: {fate}: {result['cause'].splitlines()[0]}"
