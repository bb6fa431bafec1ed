"""Reads fio's JSON report."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NotRequired

from ....module_utils.base.problem import Problem, tail
from ...model.metrics import TAILS, percentile
from ...model.records import Histogram, Metric

# fio prints these and may still exit 0 with a report.
ERRORS = re.compile(r"^fio: (?:io_u error|pid=\d+, err=|.* failed\b|.* is too small).*", re.MULTILINE)
LEVELS = (50, *map(float, TAILS))
Figure = tuple[str, float, str]


class JobMetric(Metric):
    job: str
    job_index: int
    # With --client, the host that ran the job.
    host: NotRequired[str]


@contextmanager
def reading(fault: str = "fio's report is garbled") -> Iterator[None]:
    """JSON that lacks a key, or has another type in its place, becomes a Problem."""
    try:
        yield
    except (KeyError, TypeError, ValueError, AttributeError) as damage:
        raise Problem(f"{fault}: {damage!r}.") from damage


def report_of(text: str) -> dict[str, Any]:
    """Notices and errors can stand before the JSON."""
    starts = [match.start() for match in re.finditer(r'\{\s*"fio version"', text)]
    if not starts:
        raise Problem(f"fio printed no JSON report: {tail(text, 4) or 'it printed nothing.'}")
    if len(starts) > 1:
        raise Problem(f"fio printed {len(starts)} reports.", "Give the output of one run, without --status-interval.")
    error = ERRORS.search(text)
    if error:
        raise Problem(f"fio reported an error: {error.group()}")
    try:
        return dict(json.JSONDecoder().raw_decode(text, starts[0])[0])
    except json.JSONDecodeError as damage:
        raise Problem(f"fio's report is cut or garbled: {damage}.") from damage


def merged_bins(latencies: Iterable[dict[str, Any]]) -> Histogram:
    merged: Counter[float] = Counter()
    for latency in latencies:
        merged.update({int(ns) / 1000: int(count) for ns, count in latency.get("bins", {}).items()})
    return dict(merged)


def pooled(name: str, latencies: list[dict[str, Any]], levels: Iterable[float] = LEVELS) -> Iterator[Figure]:
    """The mean and the percentiles of all the operations that these records of fio's describe."""
    timed = [one for one in latencies if one.get("N")]
    if not timed:
        return
    yield f"{name}_avg", sum(one["mean"] * one["N"] for one in timed) / sum(one["N"] for one in timed) / 1000, "usec"
    bins, stated = merged_bins(timed), timed[0].get("percentile", {}) if len(timed) == 1 else {}
    for level in levels:
        if usec := stated.get(f"{level:f}", 0) / 1000 or percentile(bins, level):
            yield f"{name}_pctl_{level:.9g}", usec, "usec"


def sync_figures(jobs: list[dict[str, Any]], levels: Iterable[float] = LEVELS) -> Iterator[Figure]:
    """Of the calls of fsync and the like, whose time is not in the latency of the writes."""
    latencies = [job.get("sync", {}).get("lat_ns", {}) for job in jobs]
    yield from pooled("sync_lat", latencies, levels)
    if count := sum(one.get("N", 0) for one in latencies):
        yield "syncs", count, "count"


def _figures(job: dict[str, Any], direction: str) -> Iterator[Figure]:
    stats, latency = job[direction], job[direction]["lat_ns"]
    # A mean of 0 says that latency was not recorded.
    if latency["mean"]:
        yield "lat_avg", latency["mean"] / 1000, "usec"
    # Completion latency leaves out submission, so it must not pass for total latency.
    kind = "lat" if "percentile" in latency else "clat"
    for level, nanoseconds in stats.get(f"{kind}_ns", {}).get("percentile", {}).items():
        if nanoseconds:
            yield f"{kind}_pctl_{float(level):.9g}", nanoseconds / 1000, "usec"
    yield "bw_avg", (stats["bw_bytes"] if "bw_bytes" in stats else stats["bw"] * 1024) * 8 / 1e9, "Gb/s"
    yield "iops", stats["iops"], "1/s"
    yield "samples", latency.get("N") or stats["total_ios"], "count"
    yield "runtime", stats["runtime"] / 1000, "s"
    if direction == "write":
        yield from sync_figures([job])


def _job_metrics(job: dict[str, Any], index: int) -> Iterator[JobMetric]:
    if job["error"]:
        raise Problem(f"fio's job {job['jobname']} ended with error {job['error']}.")
    # With continue_on_error, the figures would count operations that failed.
    if job.get("total_err"):
        raise Problem(f"fio's job {job['jobname']} went on after {job['total_err']} errors.")
    # unified_rw_reporting puts the directions together as `mixed`, in their place or beside them.
    for direction in ("read", "write", "trim", "mixed"):
        if direction in job and job[direction]["io_bytes"]:
            for metric, value, unit in _figures(job, direction):
                if not 0 <= value < math.inf:
                    raise Problem(f"fio's report is garbled: {metric} is {value}.")
                row = JobMetric(
                    metric=metric, value=value, unit=unit, direction=direction, job=job["jobname"], job_index=index
                )
                yield {**row, "host": job["hostname"]} if "hostname" in job else row


def _jobs(report: dict[str, Any]) -> list[dict[str, Any]]:
    """With --client they have another key, and are followed by a sum that would count them twice."""
    if "client_stats" in report:
        return [job for job in report["client_stats"] if job["jobname"] != "All clients"]
    return list(report["jobs"])


def parse(text: str) -> list[JobMetric]:
    report = report_of(text)
    if re.match(r"fio-[0-2]\.", str(report["fio version"])):
        raise Problem(f"{report['fio version']} reports its latencies in another form.", "Use fio 3.0 or later.")
    with reading():
        metrics = [row for index, job in enumerate(_jobs(report)) for row in _job_metrics(job, index)]
    if not metrics:
        raise Problem("fio did no I/O.")
    return metrics


def jobs_of(text: str) -> dict[str, dict[str, Any]]:
    """Returns the jobs by name. The report must have passed `parse`."""
    return {job["jobname"]: job for job in report_of(text)["jobs"]}


def histograms_of(*jobs: dict[str, Any]) -> dict[str, Histogram]:
    with reading():
        found = {direction: merged_bins(job[direction]["lat_ns"] for job in jobs) for direction in ("read", "write")}
    return {direction: histogram for direction, histogram in found.items() if histogram}
