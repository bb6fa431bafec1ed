"""Whether the fabric lost anything during incast, judged for each host's link from the counters at all ends."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ....module_utils.jobs import counter_names
from ....module_utils.jobs.counters import rise_of
from ...model.grouping import grouped
from ...model.labels import RDMA
from ...model.records import INITIATORS, ProcessOutcome
from ...results.measurements import Measurement
from .. import formatting
from ..findings.disturbances import NIC_GROUPS, resent_by_tcp
from ..measurements import Measurements
from ..records import Row, Section, Shown, Table

LOSSLESS, LOSSY, UNKNOWN = "lossless", "not lossless", "cannot tell"
LOSSES = (counter_names.DROPS, counter_names.ERRORS, counter_names.RETRANSMISSIONS)
# A receiver that has posted no buffer is no fault of the fabric.
NOT_READY = re.compile("rnr|out_?of_buf", re.IGNORECASE)
MOST_NAMED = 3
NOTE = (
    "A link is lossless if its end counted no drop, error or retransmission, although pauses or congestion marks show "
    "that the fabric was congested. A retransmission tells of a loss anywhere on its flow's way, also in a switch."
)


class Link(NamedTuple):
    verdict: str
    reason: str


def _losses(process: ProcessOutcome, transport: str) -> list[str]:
    counters = process.get("counters", {})
    found = [
        f"{name} +{rise:,}"
        for group in NIC_GROUPS
        for name, rise in counters.get(group, {}).items()
        if rise > 0 and any(names.search(name) for names in LOSSES) and not NOT_READY.search(name)
    ]
    return found + (resent_by_tcp(counters.get("tcp", {})) if transport == "TCP" else [])


def _doubt(process: ProcessOutcome, transport: str) -> str | None:
    """Says why a loss might not have shown at this end. What a switch drops shows only in retransmissions."""
    tcp = process.get("counters", {}).get("tcp")
    if transport == "TCP" and tcp is not None:
        return "TCP resent a few segments, perhaps of other connections" if tcp.get("resent") else None
    if transport == RDMA and "retransmissions" in process.get("counted", []):
        return None
    return "no counter of retransmissions is on record"


def _why_uncongested(processes: list[ProcessOutcome]) -> str | None:
    kinds = ("pauses", "congestion")
    if any(rise_of(kind, one.get("counters", {})) for one in processes for kind in kinds):
        return None
    if any(kind in one.get("counted", []) for one in processes for kind in kinds):
        return "nothing was lost, but no pause or mark shows that the fabric was congested"
    return "no counter of pauses or congestion marks is on record"


def _links_in(data: Measurements, one: Measurement) -> Iterator[tuple[str, Link, bool]]:
    """Yields each host with the verdict of one measurement, and whether a loss may have gone unseen."""
    processes, target = dict(data.processes(one)), data.pair["target"]
    losses = {host: _losses(process, one.transport) for host, process in processes.items()}
    # The target's counters are those of all flows together.
    is_unclaimed = [host for host, found in losses.items() if found] == [target]
    uncongested = _why_uncongested(list(processes.values()))
    for host, process in processes.items():
        doubt = f"{target} counted a loss in one of the flows" if is_unclaimed else _doubt(process, one.transport)
        if losses[host]:
            yield host, Link(LOSSY, f"{', '.join(losses[host])}, at {formatting.point_name(one.point)}"), False
        elif reason := doubt or uncongested:
            yield host, Link(UNKNOWN, reason), bool(doubt)
        else:
            yield host, Link(LOSSLESS, "nothing was lost under congestion"), False


def _weightiest(found: list[tuple[str, Link, bool]]) -> Link:
    """A loss decides, and then a doubt. Otherwise one congested point is enough, as few initiators congest nothing."""
    return max(reversed(found), key=lambda one: (one[1].verdict == LOSSY, one[2], one[1].verdict == LOSSLESS))[1]


class Losslessness:
    """Each transport is judged by itself, because a switch can be lossless for RoCE's priority alone."""

    def __init__(self, data: Measurements) -> None:
        incast = [one for one in data.measured if INITIATORS in one.parameters]
        self.suite = incast[0].point["uses"][0]["suite"] if incast else ""
        self.links: dict[str, dict[str, Link]] = {}
        for transport, own in grouped(incast, lambda one: one.transport).items():
            by_host = grouped((link for one in own for link in _links_in(data, one)), lambda link: link[0])
            self.links[transport] = {host: _weightiest(found) for host, found in by_host.items()}

    def sentences(self) -> Iterator[str]:
        for transport, links in self.links.items():
            lossy = [host for host, link in links.items() if link.verdict == LOSSY]
            unknown = [link.reason for link in links.values() if link.verdict == UNKNOWN]
            if lossy:
                named = formatting.listing(lossy) if len(lossy) <= MOST_NAMED else f"{len(lossy)} hosts"
                first = f"{lossy[0]}: {links[lossy[0]].reason}"
                yield f"The fabric is not lossless for {transport}: losses were counted on {named} ({first})."
            elif unknown:
                which = "the fabric is" if len(unknown) == len(links) else f"{len(unknown)} of {len(links)} links are"
                yield f"The counters cannot tell whether {which} lossless for {transport}: {unknown[0]}."
            else:
                yield f"The fabric was lossless for {transport}: all {len(links)} links lost nothing under congestion."

    def sections(self) -> Iterator[Section]:
        for transport, links in self.links.items():
            rows = [Row(host, "", "", [Shown(link.verdict), Shown(link.reason)]) for host, link in links.items()]
            table = Table("Link of", ["Verdict", "Why"], rows)
            yield Section(self.suite, f"Is the fabric lossless for {transport}?", [table], NOTE)
