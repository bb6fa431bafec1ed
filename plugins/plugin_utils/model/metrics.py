"""What a metric means, and the metrics that several tools report."""

import functools
import re
from typing import NamedTuple

from .records import Metric

HIGHER, LOWER = "higher", "lower"
TOTAL = "total"
# The ways in which data cross the link: from the initiator to the target, and back.
FORWARD, BACKWARD = "forward", "backward"
# The way in which the data of each direction cross it.
WAYS = {**dict.fromkeys(("write", "send", "atomic", FORWARD), FORWARD), **dict.fromkeys(("read", BACKWARD), BACKWARD)}
# Not a number but each operation's time, for histograms.
LATENCIES = "lat"
# The prefixes of latencies that must not pass for lat_avg and its percentiles: under an offered load the time from
# issue alone, and half of a round trip.
FROM_ISSUE, HALF_TRIP = "issue_", "half_"
# With fewer operations beyond a percentile, one more slow one would move it by much.
LEAST_TAIL = 10
# Latencies at offered rates that are further apart than this share are not of the same load.
SAME_RATE = 0.02


class Meaning(NamedTuple):
    label: str
    unit: str
    # HIGHER, LOWER, or None if neither is better.
    better: str | None
    # Whether figures, comparisons and the terminal show it without being asked to.
    main: bool = False
    # If this is set, a point's line of progress shows the metric too, with these words after the number.
    progress_unit: str = ""


TAILS = ("99", "99.9", "99.99", "99.999")
COMMON = {
    "lat_avg": Meaning("mean latency", "usec", LOWER, main=True),
    "lat_pctl_50": Meaning("median latency", "usec", LOWER),
    **{f"lat_pctl_{level}": Meaning(f"{level}th percentile latency", "usec", LOWER) for level in TAILS},
    "bw_avg": Meaning("bandwidth", "Gb/s", HIGHER, main=True),
    "iops": Meaning("operations", "1/s", HIGHER),
    "iops_offered": Meaning("operations offered", "1/s", None),
    "samples": Meaning("operations timed", "count", None),
    "runtime": Meaning("run time", "s", None),
    LATENCIES: Meaning("latency", "usec", LOWER),
}


CPU_METRICS = ("cpu_initiator", "cpu_target")
# These come from a point's time line, whatever its tool.
SAMPLED = {
    "cpu_initiator": Meaning("initiator's CPU time", "cores", LOWER),
    "cpu_target": Meaning("target's CPU time", "cores", LOWER),
    "bw_wire": Meaning("bandwidth on the wire", "Gb/s", HIGHER),
    "rate_margin": Meaning("scatter of the rate within the point", "%", None),
}
# Only stored runs have these. They keep their rows, and a suite may not ask for them.
RETIRED = ("rate_margin",)
# These are of a point with several initiators.
OF_GROUPS = {
    "share": Meaning("share of the sum", "%", None),
    "fairness": Meaning("fairness index", "index", HIGHER),
    "overlap": Meaning("overlap of the measured times", "%", None),
    "pauses": Meaning("target's pause counts", "count", LOWER),
    "congestion": Meaning("target's congestion counts", "count", LOWER),
    "pauses_initiator": Meaning("initiators' pause counts", "count", LOWER),
    "congestion_initiator": Meaning("initiators' congestion counts", "count", LOWER),
}


def common(*names: str) -> dict[str, Meaning]:
    return {name: COMMON[name] for name in names}


def percentile_of(metric: str) -> float | None:
    match = re.fullmatch(r"lat_pctl_([0-9]+(?:\.[0-9]+)?)", metric)
    return float(match.group(1)) if match and float(match.group(1)) < 100 else None


def with_other_names(metric: str) -> list[str]:
    """Whoever asks for a latency must not lose the points that have it under a name of their own."""
    return [f"{prefix}{metric}" for prefix in ("", HALF_TRIP, FROM_ISSUE)] if metric.startswith("lat_") else [metric]


@functools.cache
def samples_needed(metric: str) -> int:
    level = percentile_of(metric.removeprefix(FROM_ISSUE).removeprefix(HALF_TRIP))
    return round(LEAST_TAIL * 100 / (100 - level)) if level else 0


def percentile(histogram: dict[float, int], level: float) -> float | None:
    """Returns the first bin by which that share of the operations is reached, as fio does."""
    reached, wanted = 0, level / 100 * sum(histogram.values())
    for time in sorted(histogram):
        reached += histogram[time]
        if reached >= wanted:
            return time
    return None


def summarise(histogram: dict[float, int], total_usec: float, iops: float, bytes_per_second: float) -> dict[str, float]:
    """The metrics that describe all the operations in a histogram, which took `total_usec` between them."""
    count = sum(histogram.values())
    tail = {f"lat_pctl_{level}": percentile(histogram, float(level)) or 0 for level in TAILS}
    return {"lat_avg": total_usec / count, **tail, "bw_avg": bytes_per_second * 8 / 1e9, "iops": iops, "samples": count}


def as_rows(values: dict[str, float], meanings: dict[str, Meaning], direction: str) -> list[Metric]:
    return [
        Metric(metric=name, value=value, unit=meanings[name].unit, direction=direction)
        for name, value in values.items()
    ]
