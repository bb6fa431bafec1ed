"""When a pair goes on, tries again, or stops. The results are held in memory, and nothing is measured."""

import pytest

from plugins.plugin_utils.run.loop import measurements
from plugins.plugin_utils.run.schedule import MOST_REBOOTS, OUT_OF_TIME, Scheduler
from plugins.plugin_utils.run.slots import Slot

WELL, BROKEN = {"status": "measured", "metrics": []}, {"status": "failed", "cause": "It broke."}


def points_of(count=5, state=None, in_procedure=()):
    points = {str(at): {"id": str(at), "state": state or {}, "estimated_seconds": 60} for at in range(1, count + 1)}
    for at in in_procedure:
        points[str(at)]["chain"] = {"id": "one", "phase": "in order"}
    return points


def scheduler_of(points=None, results=None, repeats=1, clock=lambda: 0, **limits):
    points, limits = points or points_of(), {"attempts": 2, "give_up_after": 3, "stop_by": None} | limits
    scheduler = Scheduler(points, {} if results is None else results, limits, clock=clock)
    scheduler.add(Slot(point, repeat) for repeat in range(1, repeats + 1) for point in points)
    return scheduler


def passes(scheduler, result_of=lambda _: WELL, may_span_repeats=False):
    """`result_of` takes a point's number. Returns the numbers of the measurements that each pass tried."""
    tried = []
    while scheduler.begin_pass(may_span_repeats):
        tried.append([number for _, number, _ in measurements(scheduler, lambda slot, _: result_of(int(slot.point)))])
    return tried


def failing(*numbers):
    return lambda number: BROKEN if number in numbers else WELL


def test_failed_points_are_tried_again_after_the_others_a_bounded_number_of_times():
    scheduler = scheduler_of(attempts=3)
    assert passes(scheduler, failing(1, 3, 5)) == [[1, 2, 3, 4, 5], [1, 3, 5], [1, 3, 5]]
    assert not scheduler.progress.halt


def test_a_series_of_failures_stops_the_pair_and_a_resume_gets_past_points_that_always_fail():
    first = scheduler_of()
    assert passes(first, lambda _: BROKEN) == [[1, 2, 3]]
    assert "3 points in a row failed" in first.progress.halt
    assert passes(scheduler_of(results=first.results), failing(1, 2, 3)) == [[1, 2, 3, 4, 5], [1, 2, 3]]


def test_a_reboot_ends_the_pass_and_reboots_without_end_stop_the_pair():
    scheduler = scheduler_of(attempts=99)
    assert passes(scheduler, lambda _: BROKEN | {"upset": "rebooted"}) == [[1]] * MOST_REBOOTS
    assert "rebooted" in scheduler.progress.halt


def test_no_point_starts_that_would_end_too_late():
    results = {}
    scheduler = scheduler_of(results=results, clock=lambda: 60 * len(results), stop_by=150)
    assert (passes(scheduler), scheduler.progress.halt) == ([[1, 2]], OUT_OF_TIME)


def test_a_pass_that_was_found_due_begins_although_the_time_has_just_run_out():
    scheduler = scheduler_of(clock=iter([89, 91]).__next__, stop_by=150)
    assert scheduler.first()
    assert (passes(scheduler), scheduler.progress.halt) == ([[]], OUT_OF_TIME)


def test_a_procedure_waits_for_its_failed_point_and_ends_with_its_last_attempt():
    assert passes(scheduler_of(points_of(in_procedure=(1, 2, 3))), failing(2)) == [[1, 2, 4, 5], [2]]


@pytest.mark.parametrize("state", [{"nvmeof": {}}, {"mtu": 1500}])
def test_a_failure_has_fixtures_and_temporary_states_set_up_again(state):
    assert passes(scheduler_of(points_of(3, state)), failing(2)) == [[1, 2], [2], [3]]


@pytest.mark.parametrize(
    ("state", "broken", "expected"),
    [
        ({}, (), [[1, 2, 3, 4, 5, 6]]),
        ({}, (1,), [[1, 2], [1, 3, 4], [3, 5, 6], [5]]),
        ({"nvmeof": {}}, (), [[1, 2], [3, 4], [5, 6]]),
        ({"boot": "point"}, (), [[1], [2], [3], [4], [5], [6]]),
    ],
)
def test_a_pass_spans_repeats_unless_the_hosts_must_be_set_up_again(state, broken, expected):
    assert passes(scheduler_of(points_of(2, state), repeats=3), failing(*broken), may_span_repeats=True) == expected


def test_repeats_can_be_added_as_the_run_goes():
    scheduler = scheduler_of()
    passes(scheduler)
    scheduler.add([Slot("4", 2), Slot("2", 2)])
    assert passes(scheduler) == [[6, 7]]
    assert list(scheduler.results)[5:] == [Slot("4", 2), Slot("2", 2)]


def test_a_result_that_was_set_aside_is_measured_again():
    scheduler = scheduler_of()
    passes(scheduler, failing(5))
    del scheduler.results[Slot("2", 1)]
    scheduler.take_stock()
    assert passes(scheduler) == [[2]]


def test_a_choice_reads_no_result():
    class Counted(dict):
        reads = 0

        def get(self, slot):
            self.reads += 1
            return super().get(slot)

    scheduler = scheduler_of(points_of(500), Counted(), repeats=6)
    assert sum(map(len, passes(scheduler))) == scheduler.results.reads == 3000
