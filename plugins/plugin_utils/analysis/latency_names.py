"""Latencies that have a name of their own, where suites and the runs of release 2f1b925 say lat_*."""

from collections.abc import Iterable

from ..inputs.csv_files import CsvRow
from ..model.metrics import FROM_ISSUE, HALF_TRIP
from ..model.records import Point
from ..tools.perftest.verbs import TOOL as PERFTEST
from ..tools.registry import find_tool
from .measurements import Measurements


def meant_by(points: Iterable[Point], metric: str) -> str:
    """Returns the name of a half round trip if that is what all these points measure, and otherwise the metric."""
    names = {find_tool(one["tool"]).other_names(one["parameters"]).get(metric, metric) for one in points}
    return names.pop() if len(names) == 1 else metric


def stored_as(data: Measurements, point: Point, metric: str) -> str:
    """Returns the name under which the point's results have what a suite asks for."""
    meant = meant_by([point], metric)
    return meant if data.cell(point, meant).values else metric


def with_other_names(metric: str) -> set[str]:
    """Whoever chooses a latency to compare must not lose the points that have it under a name of their own."""
    return {f"{prefix}{metric}" for prefix in ("", HALF_TRIP, FROM_ISSUE)} if metric.startswith("lat_") else {metric}


def _measurement(row: CsvRow) -> tuple[str, ...]:
    return row["run"], row["pair"], row["point"], row["repeat"]


def named_apart(rows: list[CsvRow]) -> list[CsvRow]:
    """Returns the rows of a results.csv, with half round trips and times from issue under their own names."""
    offered, from_due = (
        {_measurement(row) for row in rows if row["metric"] == name}
        for name in ("iops_offered", f"{FROM_ISSUE}lat_avg")
    )
    from_issue = offered - from_due

    def name_of(row: CsvRow) -> str:
        metric: str = row["metric"]
        if row["tool"] == PERFTEST.name:
            return PERFTEST.other_names({"test": f"ib_{row['rw']}_lat"}).get(metric, metric)
        return f"{FROM_ISSUE}{metric}" if _measurement(row) in from_issue else metric

    return [row | {"metric": name_of(row)} if row["metric"].startswith("lat_") else row for row in rows]
