"""The checks that rest on the points' time lines."""

from collections.abc import Iterator

from ...model.metrics import BACKWARD, FORWARD, TOTAL, WAYS
from ...model.records import ENDS, hosts_at
from ...results.entries import Entry
from ...timeline.counters import LEAST_STALL_SECONDS
from ...timeline.wire import TOLERANCE, plausible_gbps
from ...tools.base import RDMA
from ...tools.registry import find_tool
from .. import formatting
from ..measurements import Measurements, readings
from .context import CannotCheck, Case, CheckContext, NotApplicable

MOST_DRIFT = 0.1
MOST_FOREIGN_CORES = 0.5
LEAST_SHARE_OF_OFFER = 0.95
SMALLEST_FRAME = 256


def _sampled(context: CheckContext, key: str = "window") -> list[Entry]:
    switch = context.data.folder.manifest["settings"].get("timeline")
    if switch is None:
        raise NotApplicable
    found = [entry for entry in context.data.measured if key in entry.result.get("timeline", {})]
    if not found:
        raise CannotCheck("no point was long enough, or had traffic" if switch else "testbed_timeline was off")
    return found


def _case(context: CheckContext, entry: Entry, text: str) -> Case:
    return Case(f"{context.name(entry)}: {text}", [(entry.point["id"],)], entry)


def _frame_bytes(data: Measurements, entry: Entry) -> int:
    link = {
        **(data.initiator.get("link") or {}),
        **entry.result.get("switched_facts", {}).get("initiator", {}).get("link", {}),
    }
    is_rdma = find_tool(entry.point["tool"]).transport(entry.parameters, data.initiator, data.target) == RDMA
    frame = (link.get("active_mtu") if is_rdma else link.get("mtu")) or SMALLEST_FRAME
    # Each block of a stream may travel in frames of its own.
    return int(min(frame, entry.parameters.get("bs", frame)) if not readings(entry, "iops") else frame)


def _counted(entry: Entry) -> dict[str, list[float]]:
    """The least and the most that the NIC can have carried in each direction, in Gb/s."""
    runtimes = readings(entry, "runtime").values()
    # The wire is counted for the longest of them, and the tool's other rates are of other seconds.
    if runtimes and min(runtimes) < (1 - TOLERANCE / 2) * max(runtimes):
        return {}
    bounds = dict(entry.result.get("timeline", {}).get("wire", {}))
    for direction, rate in readings(entry, "bw_wire").items():
        # A stored run may have a rate and no bounds around it.
        if direction not in bounds or not bounds[direction][0] <= rate <= bounds[direction][1]:
            bounds[direction] = [rate, rate]
    return bounds


def wire_disagreements(data: Measurements, entry: Entry, only_less: bool = False) -> list[str]:
    """Empty if the NIC confirms the tool, or the two cannot be compared. Other traffic explains more, never less."""
    found = []
    # What UDP loses has left the initiator all the same.
    payloads, wire = readings(entry, "bw_offered") or readings(entry, "bw_avg"), _counted(entry)
    operations = sum(readings(entry, "iops").values())
    intervals = entry.result.get("timeline", {}).get("intervals", 0)
    for direction in sorted(payloads.keys() & wire.keys()):
        own = sum(
            value for other, value in payloads.items() if direction == TOTAL or WAYS.get(other) == WAYS[direction]
        )
        # Acknowledgements count too where the two ways are not told apart.
        opposite = own if direction == TOTAL else sum(payloads.values()) - own
        least, most = plausible_gbps(own, opposite, operations, _frame_bytes(data, entry), intervals)
        low, high = wire[direction]
        if high < least or (low > most and not only_less):
            counted = " to ".join(dict.fromkeys(map(formatting.number, (low, high))))
            way = {FORWARD: " to the target", BACKWARD: " from the target"}.get(WAYS.get(direction, ""), "")
            found.append(
                f"the tool reports {formatting.number(own)} Gb/s{way} "
                f"and the NIC counted {counted}, "
                f"where {formatting.number(least)} to {formatting.number(most)} would fit"
            )
    return found


def against_the_wire(context: CheckContext) -> Iterator[Case]:
    entries = [entry for entry in _sampled(context) if _counted(entry) and readings(entry, "bw_avg")]
    if not entries:
        raise CannotCheck("no point has a bandwidth from both")
    for entry in entries:
        if found := wire_disagreements(context.data, entry):
            yield _case(context, entry, "; ".join(found))


def stalls(context: CheckContext) -> Iterator[Case]:
    for entry in _sampled(context, "stall_seconds"):
        summary = entry.result["timeline"]
        if summary["stall_seconds"] >= LEAST_STALL_SECONDS:
            start, end = summary["window"]
            yield _case(
                context, entry, f"next to nothing moved for {summary['stall_seconds']:.0f} s of {end - start:.0f} s"
            )


def drifts(context: CheckContext) -> Iterator[Case]:
    for entry in _sampled(context, "drift"):
        drift = entry.result["timeline"]["drift"]
        if abs(drift) > MOST_DRIFT:
            way = "rose" if drift > 0 else "fell"
            yield _case(context, entry, f"the rate {way} at the end, by {abs(drift):.0%} of its mean")


def foreign_load(context: CheckContext) -> Iterator[Case]:
    for entry in _sampled(context, "foreign"):
        cores = entry.result["timeline"]["foreign"]
        busy = [
            f"{cores[end]:.1f} cores on {' or '.join(hosts_at(context.data.pair, end))}"
            for end in ENDS
            if cores.get(end, 0) > MOST_FOREIGN_CORES
        ]
        if busy:
            yield _case(context, entry, f"other processes used {' and '.join(busy)}")


def short_of_the_offer(context: CheckContext) -> Iterator[Case]:
    entries = [entry for entry in context.data.measured if readings(entry, "iops_offered")]
    if not entries:
        raise NotApplicable
    for entry in entries:
        achieved, offered = (sum(readings(entry, metric).values()) for metric in ("iops", "iops_offered"))
        if achieved < LEAST_SHARE_OF_OFFER * offered:
            text = f"{context.name(entry)}: {achieved:,.0f} operations a second, of {offered:,.0f} offered"
            yield Case(text, [(entry.point["id"],)])
