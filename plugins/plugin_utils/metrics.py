"""What the metrics mean."""

import re
from typing import NamedTuple

HIGHER, LOWER = "higher", "lower"
TOTAL = "total"
# Not a number but each operation's time, for histograms.
LATENCIES = "lat"
# With fewer operations beyond a percentile, one more slow one would move it by much.
LEAST_TAIL = 10


class Meaning(NamedTuple):
    label: str
    unit: str
    better: str | None


MEANINGS = {
    "lat_avg": Meaning("mean latency", "usec", LOWER),
    **{
        f"lat_pctl_{level}": Meaning(f"{level}th percentile latency", "usec", LOWER)
        for level in ("99", "99.9", "99.99", "99.999")
    },
    "lat_min": Meaning("least latency", "usec", LOWER),
    "lat_max": Meaning("greatest latency", "usec", LOWER),
    "lat_typical": Meaning("median latency", "usec", LOWER),
    "bw_avg": Meaning("bandwidth", "Gb/s", HIGHER),
    "bw_peak": Meaning("peak bandwidth", "Gb/s", HIGHER),
    "iops": Meaning("operations", "1/s", HIGHER),
    "samples": Meaning("operations timed", "count", None),
    "runtime": Meaning("run time", "s", None),
    LATENCIES: Meaning("latency", "usec", LOWER),
}


def percentile_of(metric: str) -> float | None:
    match = re.fullmatch(r"lat_pctl_([0-9]+(?:\.[0-9]+)?)", metric)
    return float(match.group(1)) if match and float(match.group(1)) < 100 else None


def samples_needed(metric: str) -> int:
    level = percentile_of(metric)
    return round(LEAST_TAIL * 100 / (100 - level)) if level else 0
