"""When the jobs of a user's job file run. The rules are those of fio's run_threads()."""

from collections.abc import Container, Sequence
from itertools import accumulate, product
from typing import NamedTuple

from ....module_utils.base.problem import Problem
from ....module_utils.base.units import MIB
from ..fio import units
from ..fio.units import size_of
from .job_file import JobSection
from .job_places import bytes_of

# Every job takes some time, so that one which waits for it starts later.
MOMENT = 1e-8
DEFAULT_BLOCK = 4096
# A job that ends at a size may take as long as it would at this many bytes, or operations, a second.
SLOWEST_RATE, SLOWEST_IOPS = 10 * MIB, 20
# The seconds that such jobs get at most, and that one gets whose size only fio knows, such as a whole device.
LONGEST_UNTIMED = 7 * 86400


class Span(NamedTuple):
    start: float
    end: float


def time_of(job: JobSection, option: str) -> float:
    return units.seconds_of(job.options, option)


def delay_spread(job: JobSection) -> float:
    first, *others = units.bounds(job.options, "startdelay")
    return max(time_of(job, "startdelay") - (int(first) if first.isdecimal() else 0), 0) if others else 0


def require_readable(jobs: list[JobSection], has_seconds: bool) -> None:
    """`has_seconds` says that the suite has stated the point's time."""
    for job, option in product(jobs, units.TIMES):
        value = job.options.get(option, "0")
        if not (value.startswith("(") or "$" in value):
            units.require_plain(job.options, option)
        elif not has_seconds:
            raise Problem(f"Only fio can work out {option}={value}.", "Give the point's time as seconds.")


def groups_of(jobs: list[JobSection]) -> list[int]:
    """Each job's reporting group."""
    return list(accumulate(int(job.has("stonewall") or job.has("new_group")) for job in jobs))


def _end_others(jobs: list[JobSection], first: int, spans: dict[int, Span]) -> None:
    """As exitall does when the job `first` ends. A job that has not started yet never will."""
    now, scope, groups = spans[first].end, jobs[first].options.get("exit_what", "group"), groups_of(jobs)
    for number in range(len(jobs)):
        if {"all": True, "stonewall": number in spans}.get(scope, groups[number] == groups[first]):
            start, end = spans.get(number, (now, now))
            spans[number] = Span(start, min(end, now))


def schedule(jobs: list[JobSection], lengths: Sequence[float], ending_others: Container[int] = ()) -> list[Span]:
    """Returns when each job runs, if it takes that many seconds. A startdelay counts from fio's own start."""
    spans: dict[int, Span] = {}
    delays, names = [time_of(job, "startdelay") for job in jobs], [job.options.get("name", job.name) for job in jobs]
    now = 0.0
    while True:
        for number in [number for number, span in spans.items() if span.end == now and number in ending_others]:
            _end_others(jobs, number, spans)
        running = {number for number, span in spans.items() if span.end > now}
        waiting = [number for number in range(len(jobs)) if number not in spans]
        unfinished = {names[number] for number in (*running, *waiting)}
        for number in (number for number in waiting if delays[number] <= now):
            if running and jobs[number].has("stonewall"):
                break
            waitee = jobs[number].options.get("wait_for")
            if waitee == names[number] or waitee not in unfinished:
                spans[number] = Span(now, now + max(lengths[number], MOMENT))
                running.add(number)
        events = [*(spans[number].end for number in running), *(delays[one] for one in waiting if delays[one] > now)]
        if not events:
            # Jobs that wait for each other are left over, and fio refuses those.
            return [spans.get(number, Span(now, now)) for number in range(len(jobs))]
        now = min(events)


def _block(job: JobSection) -> int:
    return size_of(job.options.get("bs", "")) or DEFAULT_BLOCK


def _bytes_moved(job: JobSection) -> int:
    """It is 0 if only fio can work it out."""
    size = (size_of(job.options["io_size"]) if "io_size" in job.options else bytes_of(job)) or 0
    if count := size_of(job.options.get("number_ios", "")):
        size = min(size, count * _block(job))
    return size * (size_of(job.options.get("loops", "1")) or 1)


def _at_its_rate(job: JobSection) -> float:
    """The least time that its own limits on the rate give a job that ends at a size. It is 0 if it has none."""
    block = _block(job)
    rates = [
        unit * (size_of(text) or 0)
        for option, unit in (("rate", 1), ("rate_iops", block))
        for text in job.options.get(option, "").split(",")
    ]
    if seconds := units.thinktime(job.options):
        rates.append(round(block * (size_of(job.options.get("thinktime_blocks", "1")) or 1) / seconds))
    return _bytes_moved(job) / min(filter(None, rates)) if any(rates) else 0


def planned_spans(jobs: list[JobSection], with_rates: bool = False) -> list[Span]:
    """A job without a runtime takes no time here, unless `with_rates` is set and it has a limit on its rate."""
    runtimes = [time_of(job, "runtime") or (_at_its_rate(job) if with_rates else 0) for job in jobs]
    # A CPU load with this option ends with the last job that does I/O.
    runtimes = [0 if job.has("exit_on_io_done") else runtime for job, runtime in zip(jobs, runtimes, strict=True)]
    lengths = [time_of(job, "ramp_time") + runtime for job, runtime in zip(jobs, runtimes, strict=True)]
    # In whichever section exitall stands, it holds for all.
    exits = any("exitall" in job.options for job in jobs)
    return schedule(jobs, lengths, {number for number, runtime in enumerate(runtimes) if exits and runtime})


def planned_seconds(jobs: list[JobSection], with_rates: bool = False) -> float:
    """Whole seconds come back as such, as they do from every other time in a point's id."""
    seconds = round(float(max(span.end for span in planned_spans(jobs, with_rates))), 3)
    return int(seconds) if seconds.is_integer() else seconds


def _on_a_slow_drive(job: JobSection) -> float:
    size = _bytes_moved(job) * (job.clones or 1)
    if not size:
        return LONGEST_UNTIMED
    return max(size / SLOWEST_RATE, size / _block(job) / SLOWEST_IOPS)


def slow_drive_seconds(jobs: list[JobSection]) -> int:
    """The time that a slow drive or link would need for the jobs that have no runtime."""
    unlimited = (job for job in jobs if not time_of(job, "runtime") and job.engine != "cpuio")
    return round(min(sum(map(_on_a_slow_drive, unlimited)), LONGEST_UNTIMED))
