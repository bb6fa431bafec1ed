"""The link that a point was measured on, and why its numbers cannot be true of that link."""

from collections.abc import Iterator

from ..hosts.link_rate import LinkEnd, top_gbps
from ..model.records import INITIATOR, INITIATORS, Point, hosts_at
from ..results.entries import Entry
from ..tools.base import LOCAL, RDMA
from ..tools.registry import find_tool
from . import formatting
from .findings.timelines import wire_disagreements
from .measurements import Measurements, readings


def _transport(data: Measurements, point: Point) -> str:
    return find_tool(point["tool"]).transport(point["parameters"], data.initiator, data.target)


def is_over_rdma(data: Measurements, point: Point) -> bool:
    return _transport(data, point) == RDMA


def ends_of(data: Measurements, point: Point) -> list[LinkEnd]:
    """The target's end, and those of the initiators that take part. A point that crosses no link has none."""
    hosts, stated = data.folder.manifest["hosts"], data.folder.manifest["settings"].get("link_mbps", {})
    names = [data.pair["target"], *hosts_at(data.pair, INITIATOR)[: point["parameters"].get(INITIATORS, 1)]]
    if not all(hosts[name].get("link") for name in names) or _transport(data, point) == LOCAL:
        return []
    return [LinkEnd(name, hosts[name], stated.get(name)) for name in names]


def _impossibilities(data: Measurements, entry: Entry, ends: list[LinkEnd]) -> Iterator[str]:
    if max(readings(entry, "lat_avg").values(), default=None) == 0:
        yield "the tool reports a latency of 0"
    if not ends:
        return
    yield from wire_disagreements(data, entry, only_less=True)
    # An emulated NIC may be faster than it says. Its counters are then the only judge.
    is_counted = readings(entry, "bw_wire") and all(end.is_emulated for end in ends)
    top, most = top_gbps(ends), max(readings(entry, "bw_avg").values(), default=0)
    if top and most > top and not is_counted:
        yield f"the tool reports {formatting.number(most)} Gb/s on a link that cannot carry more than {top:.4g}"


def why_impossible(data: Measurements, point: Point) -> str:
    """Each repeat is looked at by itself, because a mean can hide one. It is empty if all can be true."""
    ends = ends_of(data, point)
    return next((text for entry in data.repeats(point) for text in _impossibilities(data, entry, ends)), "")
