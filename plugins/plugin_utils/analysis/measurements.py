"""What one pair measured, looked up by series and x."""

import statistics
from collections import Counter
from typing import Any

from ...module_utils.base.problem import Problem
from ..hosts.record import facts_from
from ..model.emulation import is_emulated
from ..model.host_facts import HostFacts
from ..model.metrics import (
    CPU_METRICS,
    FROM_ISSUE,
    LATENCIES,
    OF_GROUPS,
    TOTAL,
    percentile,
    percentile_of,
    samples_needed,
)
from ..model.records import Histogram, Metric, Pair, Point
from ..results.entries import Entry, entries_of, grouped
from ..results.folder import MEASURED, NOT_NEEDED, RunFolder
from ..tools.registry import find_tool, meanings_of
from . import formatting
from .records import Cell

SUMMED = ("bw_avg", "iops", "samples", "iops_offered", "bw_wire")
WHOLE_POINT = (*CPU_METRICS, *OF_GROUPS, "rate_margin", "link_errors")


def _own_rows(entry: Entry) -> list[Metric]:
    """Returns a point's metrics without those of a grid's cells."""
    return [row for row in entry.result["metrics"] if "part" not in row]


def readings(entry: Entry, metric: str) -> dict[str, float]:
    """Returns a metric's value in each direction."""
    return {row["direction"]: row["value"] for row in _own_rows(entry) if row["metric"] == metric}


class Measurements:
    def __init__(self, folder: RunFolder, pair: Pair, entries: list[Entry]) -> None:
        self.folder, self.pair = folder, pair
        self.planned = [entry for entry in entries if entry.pair == pair["name"]]
        self.entries = self.planned
        self.repeat_count = len(folder.repeats)
        self.meanings = meanings_of(folder.plan["points"])
        self.measured = [entry for entry in self.planned if entry.result["status"] == MEASURED]
        # As they were before any variant.
        hosts = folder.manifest.get("variants", {}).get("", folder.manifest["hosts"])
        self.initiator: HostFacts = hosts.get(pair["initiator"], facts_from([]))
        self.target: HostFacts = hosts.get(pair["target"], facts_from([]))
        # Raw output that was needed and could not be read, by point.
        self.unreadable: dict[str, str] = {}
        self._histograms: dict[tuple[str, int], dict[str, Histogram]] = {}
        self._repeats: dict[str, list[Entry]] = {}
        for entry in self.planned:
            self._repeats.setdefault(entry.point["id"], []).append(entry)
        self.sweeps: dict[tuple[str, str, str], dict[Any, Point]] = {}
        self.x_names: dict[tuple[str, str], str] = {}
        # The sweeps that a procedure has made, by suite.
        self.phases: set[tuple[str, str]] = set()
        for point in folder.plan["points"]:
            for use in point["uses"]:
                self.sweeps.setdefault((use["suite"], use["series"], use["sweep"]), {})[use["x"]] = point
                self.x_names[use["suite"], use["sweep"]] = use["x_name"]
                if "origin" in use:
                    self.phases.add((use["suite"], use["sweep"]))

    @property
    def emulated(self) -> bool:
        return any(is_emulated(entry.result["conditions"]) for entry in self.measured)

    @property
    def only_checks_links(self) -> bool:
        return all(find_tool(point["tool"]).checks_links for point in self.folder.plan["points"])

    @property
    def retried(self) -> int:
        places = (self.folder.point_folder(one.pair, one.point["id"], one.repeat) for one in self.measured)
        return sum((place.path / "attempts").exists() for place in places)

    def quantity(self, metric: str) -> str:
        return formatting.quantity_of(self.meanings[metric])

    def with_repeat(self, name: str, repeat: int) -> str:
        return f"{name}, repeat {repeat}" if self.repeat_count > 1 else name

    def repeats(self, point: Point) -> list[Entry]:
        """Returns the repeats of a point that were measured."""
        return [entry for entry in self._repeats.get(point["id"], []) if entry.result["status"] == MEASURED]

    def main_metrics(self, points: list[Point]) -> list[str]:
        """Returns the metrics to show for these points where their suite chooses none."""
        declared = {name for point in points for name in find_tool(point["tool"]).meanings}
        declared |= {name for point in points for name in find_tool(point["tool"]).own_meanings(point["parameters"])}
        given = {row["metric"] for point in points for one in self.repeats(point) for row in one.result["metrics"]}
        return [name for name, meaning in self.meanings.items() if meaning.main and name in (given or declared)]

    def directions(self, point: Point, metric: str = "") -> list[str]:
        """The directions of its load. CPU time and the like are not split by them."""
        rows = (row for entry in self.repeats(point) for row in _own_rows(entry))
        return [] if metric in WHOLE_POINT else sorted({row["direction"] for row in rows} - {TOTAL})

    def cell(self, point: Point, metric: str, direction: str = TOTAL) -> Cell:
        cell, repeats = Cell(point["id"]), self.repeats(point)
        if metric == LATENCIES:
            cell.histogram = sum((Counter(self._histogram(entry, direction)) for entry in repeats), Counter())
        else:
            values = {entry.repeat: self._value(entry, metric, direction) for entry in repeats}
            cell.by_repeat = {repeat: value for repeat, value in values.items() if value is not None}
        if needed := samples_needed(metric):
            cell.few = any((self._value(entry, "samples", direction) or 0) < needed for entry in repeats)
        if not repeats:
            result = next((one.result for one in self._repeats.get(point["id"], [])), {"status": NOT_NEEDED})
            cell.gap = result.get("gap", result["status"])
        elif not (cell.by_repeat or cell.histogram):
            cell.gap = "not recorded"
        return cell

    def _value(self, entry: Entry, metric: str, direction: str) -> float | None:
        found = readings(entry, metric)
        if direction != TOTAL and metric not in WHOLE_POINT:
            return found.get(direction)
        if len(found) < 2:
            return next(iter(found.values()), None)
        if metric in SUMMED:
            return sum(found.values())
        weights, level = readings(entry, "samples"), percentile_of(metric)
        if metric.removeprefix(FROM_ISSUE) == "lat_avg" and all(map(weights.get, found)):
            return statistics.fmean(found.values(), [weights[one] for one in found])
        # The percentile of a mix does not follow from those of its parts.
        return percentile(self._histogram(entry, TOTAL), level) if level else None

    def _histogram(self, entry: Entry, direction: str) -> Histogram:
        key = (entry.point["id"], entry.repeat)
        if key not in self._histograms:
            self._histograms[key] = self._read_histograms(entry)
        merged: Counter[float] = Counter()
        for name, histogram in self._histograms[key].items():
            if direction in (name, TOTAL):
                merged.update(histogram)
        return merged

    def _read_histograms(self, entry: Entry) -> dict[str, Histogram]:
        own, found = self.folder.point_folder(entry.pair, entry.point["id"], entry.repeat), dict[str, Histogram]()
        try:
            for place in (own, *map(own.of_member, list(entry.result.get("members", {}))[1:])):
                output = (place.path / "client.stdout").read_text(encoding="utf-8", errors="replace")
                for name, one in find_tool(entry.point["tool"]).point_histograms(entry.parameters, output).items():
                    found[name] = Counter(found[name]) + Counter(one) if name in found else one
            # No tool keeps a histogram of trims.
            timed = {name: count for name, count in readings(entry, "samples").items() if name != "trim"}
            if found and {name: sum(one.values()) for name, one in found.items()} != timed:
                raise Problem("Its histogram does not add up to the operations that were timed.")
        except (OSError, Problem) as error:
            self.unreadable[entry.point["id"]] = error.cause if isinstance(error, Problem) else f"{error.strerror}."
            return {}
        return found


def by_pair(folder: RunFolder) -> list[Measurements]:
    entries = grouped(entries_of(folder))
    return [Measurements(folder, pair, entries.get(pair["name"], [])) for pair in folder.manifest["pairs"]]
