"""Works out the metrics of a whole from those of its parts: the directions of a mix, or the flows of a point."""

import statistics
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from ..model.metrics import FROM_ISSUE, TOTAL, percentile, percentile_of
from ..model.records import Histogram, Metric

SUMMED = ("bw_avg", "bw_offered", "bw_wire", "iops", "iops_offered", "samples", "cpu_initiator", "link_errors")
# Each of these is a mean, and is mapped to the metric that says how much each part counts in it.
WEIGHTED = {"lat_avg": "samples", f"{FROM_ISSUE}lat_avg": "samples", "loss": "bw_offered"}
# All flows have the same target, and run for the same time.
SHARED_BY_FLOWS = ("cpu_target", "runtime")


def merged(histograms: Iterable[Histogram]) -> Histogram:
    whole: Counter[float] = Counter()
    for histogram in histograms:
        whole.update(histogram)
    return whole


def of_direction(histograms: Mapping[str, Histogram], direction: str) -> Histogram:
    """The total has the operations of all directions."""
    return merged(histograms.values()) if direction == TOTAL else histograms.get(direction, {})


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


def _by_direction(metrics: list[Metric], part: str = "") -> dict[str, dict[str, float]]:
    found: dict[str, dict[str, float]] = {}
    for row in metrics:
        if row.get("part", "") == part:
            found.setdefault(row["direction"], {})[row["metric"]] = row["value"]
    return found


def is_mix(metrics: list[Metric]) -> bool:
    return len({row["direction"] for row in metrics} - {TOTAL}) > 1


def adds_up(histograms: Mapping[str, Histogram], metrics: list[Metric]) -> bool:
    """Whether the histograms hold just the operations that were timed. No tool keeps a histogram of trims."""
    timed = {name: one["samples"] for name, one in _by_direction(metrics).items() if "samples" in one}
    timed.pop("trim", None)
    return {name: sum(one.values()) for name, one in histograms.items()} == timed


def _totals(metrics: list[Metric], part: str, histogram: Histogram) -> Iterator[Metric]:
    directions = _by_direction(metrics, part)
    given = directions.pop(TOTAL, {})
    for metric, row in {row["metric"]: row for row in metrics if row.get("part", "") == part}.items():
        each = [] if metric in given else [one for one in directions.values() if metric in one]
        if len(each) > 1 and (value := _combined(metric, each, histogram)) is not None:
            yield {**row, "value": value, "direction": TOTAL}


def totals_of(metrics: list[Metric], histograms: Mapping[str, Histogram]) -> list[Metric]:
    """Returns a row in the direction `total` for each metric that the point, or a part of it, has in several."""
    of_whole = merged(histograms.values()) if adds_up(histograms, metrics) else {}
    parts = dict.fromkeys(row.get("part", "") for row in metrics if row["direction"] != TOTAL)
    return [row for part in parts for row in _totals(metrics, part, {} if part else of_whole)]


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
