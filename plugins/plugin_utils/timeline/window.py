"""Finds the measured time within a time line, which also covers the start of the process, its ramp and its end."""

from typing import NamedTuple

from ...module_utils.base.problem import Problem
from ..model.records import Metric
from .counters import Timeline

Span = tuple[float, float]
# A tool may stop its clock a moment early.
SHORTEST_SHARE_OF_RUNTIME = 0.95


class MeasuredTime(NamedTuple):
    """What a tool knows of the time for which its numbers hold."""

    # None if they hold for as long as there was traffic.
    seconds: float | None = None
    # The load before that time, such as a ramp.
    lead: float = 0
    # Whether the load goes on after that time.
    goes_on: bool = False
    # Whether the load is meant to be even, so that a stall or a drift is worth a finding.
    even: bool = True
    # Whether the tool's bandwidth is what crosses the link in that time, so that the NIC can confirm it.
    on_wire: bool = True


def reported_time(metrics: list[Metric], lead: float = 0) -> MeasuredTime:
    """Returns the measured time of a tool that has the metric `runtime`, and loads for `lead` seconds before that."""
    runtimes = [row["value"] for row in metrics if row["metric"] == "runtime" and "part" not in row]
    return MeasuredTime(max(runtimes, default=None), lead)


def require_whole_time(program: str, ran: float, planned: float) -> None:
    if not ran or ran < SHORTEST_SHARE_OF_RUNTIME * planned:
        raise Problem(f"{program} ran for {ran:g} s of {planned:g} s.")


def active_span(timeline: Timeline) -> Span | None:
    traffic = timeline.traffic()
    return traffic.active() if traffic else None


def window_of(timeline: Timeline, measured: MeasuredTime, is_local: bool) -> Span:
    """It is counted back from the end where it can be, because a tool may take any time to start."""
    active = None if is_local else active_span(timeline)
    if measured.seconds is None:
        return active or (0, timeline.end)
    # If the traffic stopped early, the tool's clock ran on.
    earliest_end = (active[0] if active else 0) + measured.lead + measured.seconds
    end = earliest_end if measured.goes_on else max(earliest_end, active[1] if active else timeline.end)
    # Counters that lag put the traffic late, but the load cannot have outlasted its process.
    tail = measured.lead if measured.goes_on and timeline.end > measured.seconds + 2 * measured.lead else 0
    end = min(end, timeline.end - tail)
    return max(end - measured.seconds, 0), end


def same_window(window: Span, client: Timeline, server: Timeline, by_wall_clocks: float | None) -> Span | None:
    """The client's window on the server's time line. Both see the same traffic, which aligns their clocks."""
    own, other = active_span(client), active_span(server)
    is_late = any(traffic and traffic.is_stepwise() for traffic in (client.traffic(), server.traffic()))
    shift = other[1] - own[1] if own and other and not is_late else by_wall_clocks
    if shift is None:
        return None
    start, end = max(window[0] + shift, 0), min(window[1] + shift, server.end)
    return (start, end) if end - start > (window[1] - window[0]) / 2 else None
