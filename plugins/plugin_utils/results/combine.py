"""Works out the metrics of a whole from those of its parts: the directions of a mix, or the flows of a point."""

import statistics
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from ..model.metrics import FROM_ISSUE, TOTAL, percentile, percentile_of
from ..model.records import Histogram, Metric

SUMMED = ("bw_avg", "bw_offered", "bw_wire", "iops", "iops_offered", "samples", "cpu_initiator")
# Each of these is a mean, and is mapped to the metric that says how much each part counts in it.
WEIGHTED = {"lat_avg": "samples", f"{FROM_ISSUE}lat_avg": "samples", "loss": "bw_offered"}
# All flows have the same target, and run for the same time.
SHARED_BY_FLOWS = ("cpu_target", "runtime")


def merged(histograms: Iterable[Histogram]) -> Histogram:
    whole: Counter[float] = Counter()
    for histogram in histograms:
        whole.update(histogram)
    return whole


def _combined(metric: str, parts: Sequence[Mapping[str, float]], histogram: Histogram) -> float | None:
    """Returns None for a metric of the whole that does not follow from those of its parts."""
    values = [part[metric] for part in parts]
    if metric in SUMMED:
        return sum(values)
    if metric in WEIGHTED:
        weights = [part.get(WEIGHTED[metric], 0) for part in parts]
        return statistics.fmean(values, weights) if all(weights) else None
    # The percentile of the whole does not follow from those of its parts, but from all their operations.
    level = percentile_of(metric)
    return percentile(histogram, level) if level else None


def _by_direction(metrics: list[Metric]) -> dict[str, dict[str, float]]:
    found: dict[str, dict[str, float]] = {}
    for row in metrics:
        if "part" not in row:
            found.setdefault(row["direction"], {})[row["metric"]] = row["value"]
    return found


def is_mix(metrics: list[Metric]) -> bool:
    return len({row["direction"] for row in metrics if "part" not in row} - {TOTAL}) > 1


def adds_up(histograms: Mapping[str, Histogram], metrics: list[Metric]) -> bool:
    """Whether the histograms hold just the operations that were timed. No tool keeps a histogram of trims."""
    timed = {name: one["samples"] for name, one in _by_direction(metrics).items() if "samples" in one}
    timed.pop("trim", None)
    return {name: sum(one.values()) for name, one in histograms.items()} == timed


def totals_of(metrics: list[Metric], histograms: Mapping[str, Histogram]) -> list[Metric]:
    """Returns a row in the direction `total` for each metric that the point has in several directions."""
    directions = _by_direction(metrics)
    given = directions.pop(TOTAL, {})
    histogram = merged(histograms.values()) if adds_up(histograms, metrics) else {}
    totals = []
    for metric, unit in {row["metric"]: row["unit"] for row in metrics if row["metric"] not in given}.items():
        parts = [part for part in directions.values() if metric in part]
        if len(parts) > 1 and (value := _combined(metric, parts, histogram)) is not None:
            totals.append(Metric(metric=metric, value=value, unit=unit, direction=TOTAL))
    return totals


def histograms_of_flows(flows: Sequence[Mapping[str, Histogram]]) -> dict[str, Histogram]:
    directions = dict.fromkeys(direction for flow in flows for direction in flow)
    return {direction: merged(flow.get(direction, {}) for flow in flows) for direction in directions}


def metrics_of_flows(flows: Sequence[list[Metric]], histograms: Mapping[str, Histogram]) -> list[Metric]:
    """Returns the metrics of several flows together. `histograms` are those of all their operations."""
    each, rows = list(map(_by_direction, flows)), list[Metric]()
    for row in (row for row in flows[0] if "part" not in row):
        metric, parts = row["metric"], [flow.get(row["direction"], {}) for flow in each]
        if not all(metric in part for part in parts):
            continue
        if metric in SHARED_BY_FLOWS:
            rows.append({**row, "value": statistics.fmean(part[metric] for part in parts)})
        elif (value := _combined(metric, parts, histograms.get(row["direction"], {}))) is not None:
            rows.append({**row, "value": value})
    return rows
