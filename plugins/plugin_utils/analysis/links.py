"""The link that a measurement crossed, and whether its numbers can be true of that link."""

from collections.abc import Iterator

from ..hosts.link_rate import LinkEnd, LinkRate, link_rate, top_gbps
from ..hosts.record import with_facts
from ..model.flows import sound_ports
from ..model.labels import LOCAL, RDMA
from ..model.metrics import BACKWARD, FORWARD, TOTAL, WAYS
from ..model.rails import indexes_of
from ..model.records import INITIATOR, TARGET
from ..results.measurements import Measurement
from ..timeline.wire import TOLERANCE, plausible_gbps
from . import formatting
from .measurements import Measurements, meant_by

SMALLEST_FRAME = 256


def links_of(data: Measurements, one: Measurement) -> list[list[LinkEnd]]:
    """For each sound rail that the point crosses, returns the target's end and those of its initiators."""
    hosts, stated = data.folder.manifest["hosts"], data.folder.manifest["settings"]["link_mbps"]
    names = [data.pair["target"], *data.initiators_of(one)]
    changed = one.result.get("switched_facts", {})
    records = [with_facts(hosts[name], changed.get(INITIATOR if at else TARGET, {})) for at, name in enumerate(names)]
    indexes = [] if one.transport == LOCAL else indexes_of(one.point, records)
    sound = (index for index in indexes if all(index in sound_ports(host) for host in records))
    return [
        [LinkEnd(name, host, stated.get(name), index) for name, host in zip(names, records, strict=True)]
        for index in sound
    ]


def top_of(links: list[list[LinkEnd]]) -> float | None:
    tops = [top for ends in links if (top := top_gbps(ends))]
    return sum(tops) if tops and len(tops) == len(links) else None


def rate_of(links: list[list[LinkEnd]], over_rdma: bool, mtu: int | None) -> LinkRate | None:
    rates = [rate for ends in links if (rate := link_rate(ends, over_rdma, mtu))]
    if not rates or len(rates) < len(links):
        return None
    return LinkRate(sum(one.gbps for one in rates), f"the {len(rates)} rails") if rates[1:] else rates[0]


def _frame_bytes(data: Measurements, one: Measurement) -> int:
    host = with_facts(data.initiator, one.result.get("switched_facts", {}).get(INITIATOR, {}))
    ports = (port for index, port in sound_ports(host).items() if index in indexes_of(one.point, [host]))
    frame = min((port.get("active_mtu", 0) if one.transport == RDMA else port["mtu"] for port in ports), default=0)
    frame = frame or SMALLEST_FRAME
    # Each block of a stream may travel in frames of its own.
    return frame if data.readings(one, "iops") else int(min(frame, one.parameters.get("bs", frame)))


def counted(data: Measurements, one: Measurement) -> dict[str, list[float]]:
    """Returns the least and the most that the NIC can have carried in each direction, in Gb/s."""
    runtimes = data.readings(one, "runtime").values()
    # The wire is counted for the longest of them, and the tool's other rates are of other seconds.
    if runtimes and min(runtimes) < (1 - TOLERANCE / 2) * max(runtimes):
        return {}
    bounds = dict(one.result.get("timeline", {}).get("wire", {}))
    for direction, rate in data.readings(one, "bw_wire").items():
        # A rate that has no bounds around it is taken as it is.
        if direction not in bounds or not bounds[direction][0] <= rate <= bounds[direction][1]:
            bounds[direction] = [rate, rate]
    return bounds


def wire_disagreements(data: Measurements, one: Measurement, only_less: bool = False) -> Iterator[str]:
    """Empty if the NIC confirms the tool, or the two cannot be compared. Other traffic explains more, never less."""
    # What UDP loses has left the initiator all the same.
    payloads, wire = data.readings(one, "bw_offered") or data.readings(one, "bw_avg"), counted(data, one)
    operations = sum(data.readings(one, "iops").values())
    intervals = one.result.get("timeline", {}).get("intervals", 0)
    for direction in sorted(payloads.keys() & wire.keys()):
        own = sum(
            value for other, value in payloads.items() if direction == TOTAL or WAYS.get(other) == WAYS[direction]
        )
        # Acknowledgements count too where the two ways are not told apart.
        opposite = own if direction == TOTAL else sum(payloads.values()) - own
        least, most = plausible_gbps(own, opposite, operations, _frame_bytes(data, one), intervals)
        low, high = wire[direction]
        if high < least or (low > most and not only_less):
            way = {FORWARD: " to the target", BACKWARD: " from the target"}.get(WAYS.get(direction, ""), "")
            yield (
                f"the tool reports {formatting.number(own)} Gb/s{way} and the NIC counted "
                f"{formatting.distinct(map(formatting.number, (low, high)), ' to ')}, "
                f"where {formatting.number(least)} to {formatting.number(most)} would fit"
            )


def impossibilities(data: Measurements, one: Measurement) -> Iterator[str]:
    if max(data.readings(one, meant_by([one.point], "lat_avg")).values(), default=None) == 0:
        yield "the tool reports a latency of 0"
    if not (links := links_of(data, one)):
        return
    yield from wire_disagreements(data, one, only_less=True)
    # An emulated NIC may be faster than it says. Its counters are then the only judge.
    is_counted = data.readings(one, "bw_wire") and all(end.is_emulated for ends in links for end in ends)
    top, most = top_of(links), max(data.readings(one, "bw_avg").values(), default=0)
    if top and most > top and not is_counted:
        yield f"the tool reports {formatting.number(most)} Gb/s on a link that cannot carry more than {top:.4g}"
