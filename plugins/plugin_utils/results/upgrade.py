"""Turns the records of format 1 into today's as they are read. The stored files stay as they are.

Nothing else knows format 1, and nothing else asks today's tools about a stored run.
"""

import re
from collections.abc import Collection, Mapping
from pathlib import Path
from urllib.parse import quote

from ...module_utils.base.problem import Problem
from ..inputs.csv_files import CsvRow
from ..model.metrics import FROM_ISSUE
from ..model.records import FlowRecord, Histogram, Pair, Plan, Point, PointResult
from ..tools.registry import find_tool
from .combine import histograms_of_flows, is_mix, totals_of
from .traits import describe


def split_series(series: str) -> tuple[str, dict[str, str]]:
    """Returns the base name and the varied keys of a series of which only the name is known."""
    base, *varied = series.split("@")
    return base, {key: value for key, _, value in (one.partition("=") for one in varied)}


def plan(stored: Plan) -> Plan:
    if "meanings" in stored:
        return stored
    for use in (use for point in stored["points"] for use in point["uses"]):
        use["base"], use["varied"] = split_series(use["series"])
    return describe(stored)


def _todays_name(metric: str, beside: Collection[str], other_names: Mapping[str, str]) -> str:
    """Half a round trip, and under an offered load the time from issue, were stored as lat_*."""
    if metric.startswith("lat_") and "iops_offered" in beside and f"{FROM_ISSUE}lat_avg" not in beside:
        return f"{FROM_ISSUE}{metric}"
    return other_names.get(metric, metric)


def rows(stored: list[CsvRow]) -> list[CsvRow]:
    """Returns the rows of a results.csv of any release, with each metric under today's name."""

    def measurement(row: CsvRow) -> tuple[str, ...]:
        return row["run"], row["pair"], row["point"], row["repeat"]

    beside: dict[tuple[str, ...], set[str]] = {}
    for row in stored:
        beside.setdefault(measurement(row), set()).add(row["metric"])

    def name_of(row: CsvRow) -> str:
        is_verbs = row["tool"] == "perftest"
        other_names = find_tool("perftest").other_names({"test": f"ib_{row['rw']}_lat"}) if is_verbs else {}
        return _todays_name(row["metric"], beside[measurement(row)], other_names)

    return [row | {"metric": name_of(row)} if row["metric"].startswith("lat_") else row for row in stored]


def histograms(result: PointResult, point: Point, place: Path) -> dict[str, Histogram]:
    """They were kept only in each client's output."""
    tool, parameters = find_tool(point["tool"]), point["parameters"] | result.get("decided", {})
    places = [place, *(place / "initiators" / quote(host, safe="") for host in list(result.get("members", {}))[1:])]
    try:
        outputs = [(one / "client.stdout").read_text(encoding="utf-8", errors="replace") for one in places]
    except OSError as error:
        raise Problem(f"{error.strerror}.") from error
    return histograms_of_flows([tool.point_histograms(parameters, output) for output in outputs])


def _flows(stored: PointResult, point: Point, pair: Pair, place: Path) -> list[FlowRecord]:
    command = place / "client.command"
    named = re.search(r"--port[ =](\d+)", command.read_text(errors="replace")) if command.is_file() else None
    first, step = int(named[1]) if named else 0, find_tool(point["tool"]).ports_each(point["parameters"])
    return [
        {"initiator": host, "target": pair["target"], "service_port": first + number * step}
        for number, host in enumerate(stored.get("members", [pair["initiator"]]))
    ]


def result(stored: PointResult, point: Point, pair: Pair, place: Path) -> PointResult:
    if "client" in stored and "flows" not in stored:
        stored["flows"] = _flows(stored, point, pair, place)
    metrics = stored.get("metrics", [])
    names = {row["metric"] for row in metrics}
    for row in metrics:
        row["metric"] = _todays_name(row["metric"], names, point["traits"]["other_names"])
    if is_mix(metrics):
        try:
            found = histograms(stored, point, place)
        except Problem:
            # The mix then has no percentiles. The report says why, as it asks for the histograms itself.
            found = {}
        stored["totals"] = totals_of(metrics, found)
    return stored
