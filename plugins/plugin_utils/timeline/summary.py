"""Turns the time lines of a point's two ends into its sampled metrics, and a summary for the findings."""

import functools
from typing import NamedTuple

from ..model.metrics import BACKWARD, FORWARD, SAMPLED, TOTAL, WAYS, as_rows
from ..model.records import INITIATOR, TARGET, End, Metric, Outcomes, TimelineSummary
from . import pace
from .counters import Timeline
from .window import MeasuredTime, Span, active_span, same_window, window_of
from .wire_rate import counted_in

# With fewer whole intervals in the measured time, a rate would rest on guesses about its start and its end.
LEAST_FOR_A_RATE = 2
# Where only the traffic tells the measured time, its first and its last interval may hold any part of the load.
LEAST_TO_FIND_A_LOAD = 3
# As the initiator counts them.
WIRE_COLUMNS = {FORWARD: ("tx_bytes",), BACKWARD: ("rx_bytes",), TOTAL: ("tx_bytes", "rx_bytes")}
MOST_SAMPLES = 7200
# A rate on the wire that may be off by a larger share is no metric. The findings still have its bounds.
MOST_DOUBT = 0.03
# The flows of a point share their server, and are read one after another.
_servers_timeline = functools.lru_cache(maxsize=1)(Timeline)


class Load(NamedTuple):
    """What must be known of a point to read its time lines."""

    client: End
    measured: MeasuredTime
    is_local: bool
    # Whether threads of the kernel do a part of its work, as for Soft-RoCE or an export.
    uses_kernel_threads: bool


def interval_for(seconds: float) -> float:
    """A second as a rule. A short point gets enough samples, and one of many hours not too many.

    Just under a second, a counter that is refreshed once a second would pass for current, and seem to rise too fast.
    """
    return round(max(seconds / MOST_SAMPLES, 1) if seconds >= 10 else max(min(seconds / 10, 0.5), 0.2), 2)


def _cores(timeline: Timeline, window: Span, *columns: str) -> float | None:
    """Over the whole intervals within the window. Any other also holds the start of the process, or its end."""
    counter = timeline.counter(*columns)
    whole = counter.within(*window) if counter else []
    return counter.rate(whole[0].start, whole[-1].end) if counter and whole else None


def _foreign(timeline: Timeline, window: Span, load: Load) -> float | None:
    kinds = ("user",) if load.uses_kernel_threads else ("user", "system")
    everyone, own = timeline.counter(*kinds), timeline.counter(*(f"own_{kind}" for kind in kinds))
    whole = own.within(*window) if own else []
    if not (everyone and own and whole):
        return None
    span = whole[0].start, whole[-1].end
    return max(everyone.rate(*span) - own.rate(*span), 0)


def _on_the_wire(
    timeline: Timeline, window: Span, measured: MeasuredTime, directions: list[str]
) -> tuple[list[Metric], dict[str, list[float]]]:
    """The rates that are sure enough, and the bounds of all."""
    traffic, rows, bounds = timeline.traffic(), list[Metric](), {}
    if not traffic or len(traffic.within(*window)) < LEAST_FOR_A_RATE:
        return [], {}
    for direction in directions:
        columns = WIRE_COLUMNS.get(WAYS.get(direction, direction))
        counter = timeline.counter(*columns) if columns else None
        if counter and (counted := counted_in(window, counter, traffic, measured)):
            rate, least, most = counted
            if max(most - rate, rate - least) <= MOST_DOUBT * rate:
                rows += as_rows({"bw_wire": 8 * rate / 1e9}, SAMPLED, direction)
            if measured.seconds is None:
                # The tool does not say when it measured, so it may have been while the traffic was at its fastest.
                most = max([most, *(one.rate for one in counter.within(*window))])
            bounds[direction] = [8 * least / 1e9, 8 * most / 1e9]
    return rows, bounds


def _ends(outcomes: Outcomes, load: Load) -> dict[End, tuple[Timeline, Span]]:
    """Each end's time line with the measured time on it. The client's comes first."""
    client = Timeline(outcomes["client"]["timeline"])
    window = window_of(client, load.measured, load.is_local)
    whole_intervals = sum(window[0] <= row["seconds"] <= window[1] for row in client.rows) - 1
    if load.measured.seconds is None and whole_intervals < LEAST_TO_FIND_A_LOAD:
        window = window[0], window[0]
    found = {load.client: (client, window)}
    if "timeline" in outcomes.get("server", {}):
        server = _servers_timeline(outcomes["server"]["timeline"])
        sides = outcomes["client"], outcomes["server"]
        starts = [one.get("surroundings", {}).get("time", {}).get("before") for one in sides]
        by_wall_clocks = starts[0] - starts[1] if starts[0] and starts[1] else None
        if theirs := same_window(window, client, server, by_wall_clocks):
            found[TARGET if load.client == INITIATOR else INITIATOR] = (server, theirs)
    return found


def read_timelines(outcomes: Outcomes, load: Load, directions: list[str]) -> tuple[list[Metric], TimelineSummary]:
    ends = _ends(outcomes, load)
    timeline, window = ends[load.client]
    progress = timeline.progress(load.is_local)
    intervals = progress.within(*window) if progress else []
    values = {f"cpu_{end}": _cores(*one, "user", "system", "interrupts") for end, one in ends.items()}
    foreign = {str(end): round(cores, 3) for end, one in ends.items() if (cores := _foreign(*one, load)) is not None}
    summary = TimelineSummary(window=[round(time, 3) for time in window], intervals=len(intervals), foreign=foreign)
    if busiest := {str(end): round(share, 3) for end, one in ends.items() if (share := _cores(*one, "busiest"))}:
        summary["busiest"] = busiest
    if load.measured.even and any(one.rate for one in intervals):
        summary["stall_seconds"] = round(pace.longest_stall(intervals), 2)
        # Traffic that has ended is a stall or the tool's farewell, and no drift.
        last = (not load.is_local and active_span(timeline)) or window
        if (drift := pace.drift([one for one in intervals if one.end <= last[1]])) is not None:
            summary["drift"] = round(drift, 3)
    rows = as_rows({name: round(value, 3) for name, value in values.items() if value is not None}, SAMPLED, TOTAL)
    if INITIATOR in ends and load.measured.on_wire and not load.is_local:
        on_the_wire, summary["wire"] = _on_the_wire(*ends[INITIATOR], load.measured, directions)
        rows += on_the_wire
    return rows, summary
