"""Turns fio's report on a user's job file into a point's numbers. Rates are added only while they ran together."""

import re
from collections.abc import Iterator
from itertools import accumulate, groupby
from typing import Any, NamedTuple

from ....module_utils.base.problem import Problem
from ...model.labels import ITERATIONS, NOT_STEADY, STEADY, TIME
from ...model.metrics import COMMON, HIGHER, LOWER, TOTAL, Meaning, as_rows
from ...model.records import Histogram, Metric, Parameters
from ..fio.fio_output import LEVELS, histograms_of, pooled, sync_figures
from .job_file import JobSection
from .job_times import Span, delay_spread, groups_of, schedule, time_of

DIRECTIONS = ("read", "write", "trim")
LATENCIES = {"lat": "latency", "clat": "completion latency", "sync_lat": "sync latency"}
# A job that begins within this share of another's end has not run with it.
LEAST_OVERLAP = 0.05


def _percentile_meanings(kind: str, levels: tuple[float, ...]) -> dict[str, Meaning]:
    ranks = {level: "median" if level == 50 else f"{level:.9g}th percentile" for level in levels}
    return {
        f"{kind}_pctl_{level:.9g}": Meaning(f"{rank} {LATENCIES[kind]}", "usec", LOWER) for level, rank in ranks.items()
    }


MEANINGS = {
    **COMMON,
    "clat_avg": Meaning("mean completion latency", "usec", LOWER, main=True),
    **_percentile_meanings("clat", LEVELS),
    "sync_lat_avg": Meaning("mean sync latency", "usec", LOWER, main=True, progress_unit="usec a sync"),
    **_percentile_meanings("sync_lat", LEVELS),
    "syncs": Meaning("syncs timed", "count", None),
    "latency_depth": Meaning("depth within the latency target", "count", HIGHER, main=True, progress_unit="deep"),
    "steady": Meaning("steady state reached", "flag", None),
    "steady_iops": Meaning("operations in the steady state", "1/s", HIGHER),
    "steady_bw": Meaning("bandwidth in the steady state", "Gb/s", HIGHER),
}


def _asked_levels(jobs: list[JobSection]) -> tuple[float, ...]:
    """The percentiles that the file asks for, besides those that every point has."""
    lists = " ".join(job.options.get("percentile_list", "") for job in jobs)
    words = re.findall(r"[0-9]+(?:\.[0-9]+)?", lists)
    return tuple(sorted(set(map(float, words)) - set(LEVELS)))


def asked_meanings(jobs: list[JobSection]) -> dict[str, Meaning]:
    """The line of progress names each, as it would otherwise be one of many times."""
    meanings = (_percentile_meanings(kind, _asked_levels(jobs)) for kind in LATENCIES)
    return {name: one._replace(progress_unit=f"usec {name}") for found in meanings for name, one in found.items()}


def reporting_options(jobs: list[JobSection]) -> list[Parameters]:
    """For each job, the options that get it an entry of its own in the report, and change nothing that it does."""
    if any(job.has("steadystate") for job in jobs):
        # fio judges the steady state of whatever it reports together.
        grouping: Parameters = {}
    elif any("exitall" in job.options or job.has("latency_target") or delay_spread(job) for job in jobs):
        # exitall acts on a group, and with the others each clone has a depth or a start of its own.
        grouping = {"group_reporting": 0}
    else:
        grouping = {"group_reporting": 1, "new_group": 1}
    common = {"unified_rw_reporting": 0, "lat_percentiles": 1}
    # Otherwise fio adds an empty entry for a job that keeps no statistics.
    return [common | grouping | ({"group_reporting": 1} if job.options.get("stats") == "0" else {}) for job in jobs]


def _require_same_start(jobs: list[JobSection]) -> None:
    if len({(job.options.get("wait_for"), time_of(job, "startdelay")) for job in jobs}) > 1:
        raise Problem(
            f"fio adds up the rates of {', '.join(job.name for job in jobs)}, which start at different times.",
            "Give new_group to each job that starts later.",
        )


def require_separable(jobs: list[JobSection]) -> None:
    """Where the file's own grouping has to stay, it must not join jobs that run apart."""
    if any(job.has("steadystate") for job in jobs):
        for _, group in groupby(zip(groups_of(jobs), jobs, strict=True), key=lambda pair: pair[0]):
            _require_same_start([job for _, job in group if job.has("group_reporting")])


class Reported(NamedTuple):
    """One entry of the report: a clone, a job with its clones, or a group."""

    part: str
    job: JobSection
    report: dict[str, Any]
    # With its ramp.
    span: Span

    @property
    def directions(self) -> list[str]:
        done = [name for name in DIRECTIONS if name in self.report and self.report[name]["io_bytes"]]
        # With verify_only, fio counts the writes that it leaves out.
        return [name for name in done if name == "read" or not self.job.has("verify_only")]

    @property
    def verifies(self) -> bool:
        """Whether its reads only check what it wrote before."""
        only_writes = self.job.pattern in ("write", "randwrite", "trimwrite", "randtrimwrite")
        return only_writes and {"read", "write"} <= set(self.directions)

    def span_of(self, direction: str) -> Span:
        start = self.span.start + time_of(self.job, "ramp_time")
        return Span(start, start + self.report[direction]["runtime"] / 1000)


def _covered(jobs: list[JobSection], reports: list[dict[str, Any]]) -> Iterator[list[int]]:
    """Yields the numbers of the jobs that each entry of the report stands for. Both are in the order of the file."""
    groups, left = groups_of(jobs), [number for number, job in enumerate(jobs) if job.options.get("stats") != "0"]
    numbers, clones, before = list[int](), 0, None
    for report in reports:
        identity = [report.get(key) for key in ("jobname", "groupid", "job options")]
        if identity == before and clones != jobs[numbers[0]].clones:
            clones += 1
        elif left:
            own = report.get("job options", {})
            is_group = JobSection("", jobs[left[0]].options | own, []).has("group_reporting") and "new_group" not in own
            numbers = [one for one in left if groups[one] == groups[left[0]]] if is_group else left[:1]
            left, clones, before = left[len(numbers) :], 1, identity
        else:
            raise Problem("fio's report has more jobs than the job file.")
        yield numbers


def _length(job: JobSection, report: dict[str, Any]) -> float:
    """fio adds up the job_runtime of clones that it reports together."""
    longest = max(report[name]["runtime"] for name in DIRECTIONS if name in report)
    mean = report.get("job_runtime", 0) / job.clones if job.clones else 0
    return float(time_of(job, "ramp_time") + max(longest, mean) / 1000)


def entries_of(jobs: list[JobSection], reports: list[dict[str, Any]]) -> list[Reported]:
    """Returns those that did I/O."""
    covered = list(zip(_covered(jobs, reports), reports, strict=True))
    measured: dict[int, float] = {}
    for numbers, report in covered:
        _require_same_start([jobs[number] for number in numbers])
        length = _length(jobs[numbers[0]], report if len(numbers) == 1 else report | {"job_runtime": 0})
        measured |= {number: max(length, measured.get(number, 0)) for number in numbers}
    planned = [time_of(job, "ramp_time") + time_of(job, "runtime") for job in jobs]
    spans = schedule(jobs, [measured.get(number, seconds) for number, seconds in enumerate(planned)])
    entries = [
        Reported(f"{place} {report['jobname']}", jobs[numbers[0]], report, spans[numbers[0]])
        for place, (numbers, report) in enumerate(covered, start=1)
    ]
    # The jobs between two stonewalls are a stage.
    walls = list(accumulate(int(job.has("stonewall")) for job in jobs))
    stages = [walls[numbers[0]] for numbers, _ in covered]
    if not any(entry.directions for entry, stage in zip(entries, stages, strict=True) if stage == stages[-1]):
        raise Problem("fio's last job did no I/O.")
    return [entry for entry in entries if entry.directions]


def _spread(entry: Reported) -> float:
    """How much earlier it may have started, if it was its random delay that it last waited for."""
    return delay_spread(entry.job) if entry.span.start == time_of(entry.job, "startdelay") else 0


def _last_phase(entries: list[Reported]) -> list[Reported]:
    """Returns the jobs that ran last, and all that overlap with them."""

    def earliest(entry: Reported) -> float:
        waits = entry.job.has("stonewall") or "wait_for" in entry.job.options
        return entry.span.start - (0 if waits else _spread(entry))

    phase, start, end = list[Reported](), 0.0, 0.0
    for entry in sorted(entries, key=earliest):
        if end - earliest(entry) <= LEAST_OVERLAP * min(end - start, entry.span.end - entry.span.start):
            phase, start, end = [], entry.span.start, entry.span.end
        phase.append(entry)
        end = max(end, entry.span.end)
    return phase


def _rates(entries: list[Reported], direction: str, window: Span) -> dict[str, float]:
    """The mean rates over the window. A job is taken to have kept its rate during its ramp."""
    seconds = window.end - window.start
    iops = bytes_per_second = 0.0
    for one in entries:
        share = (one.span_of(direction).end - max(one.span.start, window.start)) / seconds if seconds else 0
        iops += share * one.report[direction]["iops"]
        bytes_per_second += share * one.report[direction]["bw_bytes"]
    return {"bw_avg": bytes_per_second * 8 / 1e9, "iops": round(iops, 6), "runtime": round(seconds, 3)}


def _around(spans: list[Span]) -> Span:
    return Span(min(one.start for one in spans), max(one.end for one in spans))


def _found(reports: list[dict[str, Any]]) -> dict[str, float]:
    """What latency_target and steadystate have found."""
    found = {}
    if depths := [report["latency_depth"] for report in reports if report.get("latency_target")]:
        found["latency_depth"] = min(depths)
    if verdicts := [report["steadystate"] for report in reports if "steadystate" in report]:
        found["steady"] = int(all(one["attained"] for one in verdicts))
        if found["steady"] and len(verdicts) == len(reports):
            found["steady_iops"] = sum(one["data"]["iops_mean"] for one in verdicts)
            found["steady_bw"] = sum(one["data"]["bw_mean"] for one in verdicts) * 8 / 1e9
    return found


def _by_direction(entries: list[Reported]) -> dict[str, list[Reported]]:
    """The reads that verify a job's writes come after them, and are left out."""
    found = {
        name: [one for one in entries if name in one.directions and not (name == "read" and one.verifies)]
        for name in DIRECTIONS
    }
    return {name: doers for name, doers in found.items() if doers}


def _rows(doers: dict[str, list[Reported]], levels: tuple[float, ...], with_rates: bool = True) -> Iterator[Metric]:
    windows = {name: _around([one.span_of(name) for one in entries]) for name, entries in doers.items()}
    if len({min(one.span.start for one in entries) for entries in doers.values()}) > 1:
        # The report adds the directions up, so those that did not start together get one time for all.
        windows = dict.fromkeys(windows, _around(list(windows.values())))
    for direction, entries in doers.items():
        sides = [one.report[direction] for one in entries]
        # Some engines, and jobs with disable_lat, time only the completion.
        kind = "lat" if any(side["lat_ns"].get("N") for side in sides) else "clat"
        figures = [*pooled(kind, [side[f"{kind}_ns"] for side in sides], levels)]
        figures += sync_figures([one.report for one in entries], levels) if direction == "write" else []
        yield from (Metric(metric=name, value=value, unit=unit, direction=direction) for name, value, unit in figures)
        samples = sum(side["lat_ns"].get("N", 0) for side in sides) or sum(side["total_ios"] for side in sides)
        rates = _rates(entries, direction, windows[direction]) if with_rates else {}
        yield from as_rows(rates | {"samples": samples}, MEANINGS, direction)


def metrics_of(jobs: list[JobSection], entries: list[Reported]) -> Iterator[Metric]:
    """The last phase is the point. Unless one entry is all there is to that, each entry is also a part."""
    phase, levels = _last_phase(entries), (*LEVELS, *_asked_levels(jobs))
    for entry in (one for one in entries if phase != [one]):
        rows = [*_rows(_by_direction([entry]), levels), *as_rows(_found([entry.report]), MEANINGS, TOTAL)]
        yield from (row | {"part": entry.part} for row in rows)
    for entry in (one for one in entries if one.verifies):
        yield from (row | {"part": f"{entry.part} verify"} for row in _rows({"read": [entry]}, levels))
    # fio does not say which random delays it drew. If they are long, nobody knows whether the jobs ran together.
    shortest = min(one.span.end - one.span.start for one in phase)
    ran_together = len(phase) == 1 or max(map(_spread, phase)) <= shortest / 2
    yield from _rows(_by_direction(phase), levels, with_rates=ran_together)
    yield from as_rows(_found([one.report for one in phase]), MEANINGS, TOTAL)


def ending_of(entries: list[Reported]) -> str:
    phase = _last_phase(entries)
    if (steady := _found([one.report for one in phase]).get("steady")) is not None:
        return STEADY if steady else NOT_STEADY
    return TIME if phase[-1].job.has("time_based") else ITERATIONS


def last_histograms(entries: list[Reported]) -> dict[str, Histogram]:
    doers = _by_direction(_last_phase(entries))
    found = {name: histograms_of(*(one.report for one in some)).get(name) for name, some in doers.items()}
    return {name: histogram for name, histogram in found.items() if histogram}
