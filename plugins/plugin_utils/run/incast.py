"""Sums up the flows of several initiators: whether they ran together, what they reached in all, and their shares."""

from collections.abc import Iterator
from typing import NamedTuple

from ...module_utils.base.problem import Problem
from ...module_utils.jobs.counters import rise_of
from ..model.metrics import OF_GROUPS, TOTAL, as_rows
from ..model.records import INITIATOR, Clock, Metric, PointResult, ProcessOutcome, TimelineSummary
from ..results.combine import histograms_of_flows, metrics_of_flows
from ..timeline.window import MeasuredTime

LEAST_OVERLAP = 95
OF_EACH = ("bw_avg", "iops", "lat_avg", "cpu_initiator")


class Share(NamedTuple):
    """One initiator's flow, as it has been judged by itself."""

    initiator: str
    client: ProcessOutcome
    clock: Clock
    time: MeasuredTime
    result: PointResult

    @property
    def rate(self) -> float:
        return sum(row["value"] for row in self.result["metrics"] if row["metric"] == "bw_avg")

    @property
    def window(self) -> tuple[float, float]:
        """Its measured time, on the control node's clock. Without a time line it is counted back from the end."""
        end = self.client["seconds"] - (self.time.lead if self.time.goes_on else 0)
        start = end - (self.time.seconds or end)
        if "timeline" in self.result:
            start, end = self.result["timeline"]["window"]
        origin = self.client["began"] - self.clock["offset"]
        return origin + start, origin + end


def overlap_percent(windows: list[tuple[float, float]], uncertainties: list[float]) -> float:
    """Of the longest window, the share for which all are sure to have run, whatever their clocks' errors."""
    doubts = uncertainties if windows[1:] else [0]
    start = max(window[0] + doubt for window, doubt in zip(windows, doubts, strict=True))
    end = min(window[1] - doubt for window, doubt in zip(windows, doubts, strict=True))
    return 100 * max(end - start, 0) / max(last - first for first, last in windows)


def fairness(rates: list[float]) -> float:
    """Jain's index. It is 1 if all get the same, and 1/n if one gets all."""
    return sum(rates) ** 2 / (len(rates) * sum(rate**2 for rate in rates))


def _back_pressure(processes: list[ProcessOutcome], suffix: str = "") -> dict[str, float]:
    """The ends are never added up, because the pause that one sends may be the one that the other receives."""
    return {
        kind + suffix: sum(rise_of(kind, one["counters"]) for one in processes)
        for kind in ("pauses", "congestion")
        if all(kind in one.get("counted", []) for one in processes)
    }


def _parts(shares: list[Share]) -> Iterator[Metric]:
    whole = sum(share.rate for share in shares)
    for share in shares:
        own = [row for row in share.result["metrics"] if row["metric"] in OF_EACH]
        in_group = {"share": 100 * share.rate / whole} | _back_pressure([share.client], "_initiator")
        for row in own + as_rows(in_group, OF_GROUPS, TOTAL):
            yield {**row, "part": share.initiator}


def _summary(summaries: list[TimelineSummary]) -> TimelineSummary:
    """The leader's, with the worst that any initiator has seen."""
    found = summaries[0].copy()
    if stalls := [one["stall_seconds"] for one in summaries if "stall_seconds" in one]:
        found["stall_seconds"] = max(stalls)
    if drifts := [one["drift"] for one in summaries if "drift" in one]:
        found["drift"] = max(drifts, key=abs)
    bounds = [one.get("wire", {}) for one in summaries]
    found["wire"] = {
        direction: [sum(ends) for ends in zip(*(one[direction] for one in bounds), strict=True)]
        for direction in bounds[0]
        if all(direction in one for one in bounds)
    }
    if loads := [one["foreign"][INITIATOR] for one in summaries if INITIATOR in one["foreign"]]:
        found["foreign"] = found["foreign"] | {INITIATOR: max(loads)}
    return found


def _required_overlap(shares: list[Share]) -> float:
    windows, doubts = [share.window for share in shares], [share.clock["uncertainty"] for share in shares]
    overlap, starts = overlap_percent(windows, doubts), [start for start, _ in windows]
    if overlap < LEAST_OVERLAP:
        raise Problem(
            f"The initiators' measured times overlap by only {overlap:.1f}%, and a point needs {LEAST_OVERLAP}%. "
            f"They began {max(starts) - min(starts):.2f} s apart, and their clocks are known to {max(doubts):.2f} s.",
            "Give the suite a longer runtime.",
        )
    return round(overlap, 2)


def sum_up(shares: list[Share], server: ProcessOutcome) -> PointResult:
    """Raises Problem unless the flows ran at the same time."""
    results = [share.result for share in shares]
    overlap = _required_overlap(shares)
    whole = {"fairness": fairness([share.rate for share in shares]), "overlap": overlap}
    whole |= _back_pressure([server]) | _back_pressure([share.client for share in shares], "_initiator")
    histograms = histograms_of_flows([one["histograms"] for one in results])
    summed = metrics_of_flows([one["metrics"] for one in results], histograms)
    metrics = [*summed, *as_rows(whole, OF_GROUPS, TOTAL), *_parts(shares)]
    result = results[0] | {"metrics": metrics, "histograms": histograms}
    return result | {"timeline": _summary([one["timeline"] for one in results])} if "timeline" in result else result
