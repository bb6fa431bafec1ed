"""Sums up the flows of several initiators or rails: whether they ran together, their sum, and their shares."""

import statistics
from collections.abc import Iterable, Iterator
from itertools import permutations
from typing import NamedTuple

from ...module_utils.base.problem import Problem
from ...module_utils.jobs.counters import rise_of
from ..model.metrics import CPU_METRICS, OF_GROUPS, TOTAL, as_rows
from ..model.records import INITIATOR, Clock, Metric, PointResult, ProcessOutcome, TimelineSummary
from ..results.combine import histograms_of_flows, metrics_of_flows
from ..timeline.window import MeasuredTime

LEAST_OVERLAP = 95
OF_EACH = ("bw_avg", "iops", "lat_avg", "cpu_initiator")


class Share(NamedTuple):
    """One flow, as it has been judged by itself."""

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
    if busiest := [one["busiest"] for one in summaries if "busiest" in one]:
        found["busiest"] = {end: max(one.get(end, 0) for one in busiest) for end in busiest[0]}
    if loads := [one["foreign"][INITIATOR] for one in summaries if INITIATOR in one["foreign"]]:
        found["foreign"] = found["foreign"] | {INITIATOR: max(loads)}
    return found


def _overlap_of_rails(shares: list[Share]) -> float:
    """How much of the other rails' load was there while each was measured, in percent.

    A slow rail takes longer to empty its queues. That says little about the sum, so each counts by its rate.
    """
    whole, covered, weights = sum(share.rate for share in shares), [], []
    for own, other in permutations(shares, 2):
        (start, end), (their_start, their_end) = own.window, other.window
        covered.append(max(min(end, their_end) - max(start, their_start), 0) / (end - start))
        weights.append(own.rate * other.rate / (whole - own.rate))
    return 100 * statistics.fmean(covered, weights)


def _required(overlap: float, shares: list[Share], whose: str) -> float:
    starts, doubts = [share.window[0] for share in shares], [share.clock["uncertainty"] for share in shares]
    if overlap < LEAST_OVERLAP:
        clocks = f", and their clocks are known to {max(doubts):.2f} s" if any(doubts) else ""
        raise Problem(
            f"The {whose}' measured times overlap by only {overlap:.1f}%, and a point needs {LEAST_OVERLAP}%. "
            f"They began {max(starts) - min(starts):.2f} s apart{clocks}.",
            "Give the suite a longer runtime.",
        )
    return round(overlap, 2)


def _summed(shares: list[Share], whole: dict[str, float], parts: Iterable[Metric]) -> PointResult:
    results = [share.result for share in shares]
    histograms = histograms_of_flows([one["histograms"] for one in results])
    summed = metrics_of_flows([one["metrics"] for one in results], histograms)
    result = results[0] | {"metrics": [*summed, *as_rows(whole, OF_GROUPS, TOTAL), *parts], "histograms": histograms}
    return result | {"timeline": _summary([one["timeline"] for one in results])} if "timeline" in result else result


def sum_up(shares: list[Share], server: ProcessOutcome) -> PointResult:
    """Takes the flow of each initiator. Raises Problem unless they ran at the same time."""
    windows, doubts = [share.window for share in shares], [share.clock["uncertainty"] for share in shares]
    overlap = _required(overlap_percent(windows, doubts), shares, "initiators")
    whole = {"fairness": fairness([share.rate for share in shares]), "overlap": overlap}
    whole |= _back_pressure([server]) | _back_pressure([share.client for share in shares], "_initiator")
    return _summed(shares, whole, _parts(shares))


def sum_up_rails(shares: list[Share]) -> PointResult:
    """Takes the flow of each rail. Raises Problem unless they ran at the same time."""
    parts: list[Metric] = [
        {**row, "part": f"rail {number} of all", "rail": number}
        for number, share in enumerate(shares, start=1)
        for row in share.result["metrics"]
        if row["metric"] in OF_EACH and row["metric"] not in CPU_METRICS
    ]
    result = _summed(shares, {"overlap": _required(_overlap_of_rails(shares), shares, "rails")}, parts)
    # Each flow has counted the CPU time of the whole host, and has taken the other flows for foreign load.
    for row in (row for row in result["metrics"] if row["metric"] == "cpu_initiator"):
        row["value"] /= len(shares)
    result.get("timeline", {}).pop("foreign", None)
    return result
