"""The run loop. It measures one pair's points for as long as Ansible has nothing to do in between."""

import statistics
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import datetime
from itertools import islice
from pathlib import Path

from ..model.names import point_name
from ..model.records import Parameters, Point, PointResult, hosts_of
from ..plan.points import expected_seconds
from ..render import terminal
from ..results.folder import MEASURED
from ..tools.registry import meanings_of
from . import folder_lock
from .attempt import Attempt, Bench
from .couriers import Couriers
from .course import Course
from .schedule import Scheduler
from .slots import Slot
from .supervisors import Supervisors, Tell

# The time left is corrected by how much longer than planned this many of the last points took.
RECENT_POINTS = 50


def measurements(
    scheduler: Scheduler, measure: Callable[[Slot, Parameters], PointResult]
) -> Iterator[tuple[Slot, int, PointResult]]:
    """Measures what the scheduler chooses, until the pass is over. Yields each with its number and its result."""
    while slot := scheduler.next():
        number = scheduler.progress.left[slot]
        result = measure(slot, scheduler.decided(slot))
        yield slot, number, scheduler.note(slot, result)


def measure_batch(course: Course, bench: Bench, couriers: Couriers, tell: Tell) -> None:
    """Measures the pair's part of the batch that the course has chosen, and tells the user of each point."""
    folder_lock.require_ours(bench.folder.path)
    name, overruns = bench.pair["name"], []
    supervisors = Supervisors(bench, couriers, bool(course.batch["set_up"]["fixtures"]), tell)

    def measure(slot: Slot, decided: Parameters) -> PointResult:
        return Attempt(bench, supervisors.ask, slot, decided, supervisors.reach).measure()

    with course.scheduling(bench.folder, bench.pair) as scheduler, supervisors:
        for slot, number, result in islice(measurements(scheduler, measure), course.batch["points"][name]):
            if result["status"] == MEASURED:
                overruns.append(overrun_of(scheduler.points[slot.point], result))
            if not bench.is_preflight:
                line = f"[{_count(scheduler, number, overruns)}] {_news(scheduler, bench, slot, result)}"
                tell(line, "news" if result["status"] == MEASURED else "error")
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
    return took.total_seconds() - point["estimated_seconds"]


def _count(scheduler: Scheduler, number: int, overruns: list[float]) -> str:
    total = len(scheduler.progress.order)
    planned = [
        seconds for slot in scheduler.progress.left if (seconds := expected_seconds(scheduler.points[slot.point]))
    ]
    left = sum(planned) + len(planned) * statistics.median(overruns[-RECENT_POINTS:] or [0])
    return f"{number:{len(str(total))}} of {total}, {terminal.duration(left)} left"


def _news(scheduler: Scheduler, bench: Bench, slot: Slot, result: PointResult) -> str:
    point, progress = scheduler.points[slot.point], scheduler.progress
    whose = f"{bench.pair['name']} " if len(bench.folder.manifest["pairs"]) > 1 else ""
    if result["status"] == MEASURED:
        return f"{whose}{point_name(point)}: {terminal.reading(result, meanings_of([point]))}"
    fate = "will be retried" if slot in progress.left and not progress.halt else "FAILED"
    return f"{whose}{point_name(point)}: {fate}: {result['cause'].splitlines()[0]}"
