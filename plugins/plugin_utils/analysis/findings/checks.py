"""What in the data should make a reader doubt it."""

import math
import statistics
from collections.abc import Iterator
from dataclasses import dataclass

from ...hosts.link_rate import top_gbps
from ...model.metrics import HIGHER, TOTAL, samples_needed
from ...model.phases import OFFERED
from ...model.records import INITIATORS, Parameters
from ...tools.base import NOT_STEADY, STEADY
from .. import formatting
from ..measurements import readings
from ..plausibility import ends_of
from ..records import Cell, Marks
from . import disturbances
from . import timelines as timeline_findings
from .context import CannotCheck, Case, CheckContext, NotApplicable
from .procedures import interrupted, not_steady

# Twice the most by which the published report's duplicate points differ.
NOISY_SPREAD = 0.05
# Throughput times latency is the number of operations in flight. Some time always passes between two of them.
PLAUSIBLE_SHARE_OF_DEPTH = (0.5, 1.1)
FAR_RATIO = 1.5
NEAR_THE_CAP = 0.95


@dataclass
class Finding:
    letter: str
    title: str
    advice: str
    cases: list[Case]
    unchecked: str


def _published_above_link(context: CheckContext) -> Iterator[Case]:
    for figure, curve in context.curves():
        for x, cell in curve.beside.items():
            source = context.references[figure.suite]
            if figure.metric == "bw_avg" and cell.mean > source.link_gbps:
                text = (
                    f"Published by {source.publisher}, not measured here: {cell.mean:.2f} Gb/s on a link of "
                    f"{source.link_gbps:g} Gb/s ({figure.name}, {curve.label}, {formatting.place(figure.x_name, x)})"
                )
                yield Case(text, [(figure.id, curve.label, str(x))])


def _above_link(context: CheckContext) -> Iterator[Case]:
    """Checks each direction by itself, because reads and writes travel opposite ways."""
    for entry in context.data.measured:
        ends = ends_of(context.data, entry.point)
        top = top_gbps(ends) if ends else None
        for direction, value in readings(entry, "bw_avg").items():
            if top and value > top:
                text = f"{context.name(entry)}: {value:.2f} Gb/s of {direction}s on a link of {top:g} Gb/s"
                yield Case(text, [(entry.point["id"], "bw_avg", one) for one in (direction, TOTAL)])
    yield from _published_above_link(context)
    links = (host.get("link") for host in (context.data.initiator, context.data.target))
    if not any(link and link.get("speed_mbps") for link in links):
        raise CannotCheck("the link reports no speed")


def _capped_by_offer(context: CheckContext) -> Iterator[Case]:
    """UDP sends at a set rate, where TCP and RDMA send as fast as they can."""
    udp = [entry for entry in context.data.measured if readings(entry, "bw_offered")]
    if not udp:
        raise NotApplicable
    for entry in udp:
        cap = entry.parameters["threads"] * entry.parameters["rate_mbps"] / 1000
        for direction, value in readings(entry, "bw_avg").items():
            if value >= NEAR_THE_CAP * cap:
                text = f"{context.name(entry)}: {formatting.number(value)} Gb/s received, of {cap:g} Gb/s offered"
                yield Case(text, [(entry.point["id"], "bw_avg", one) for one in (direction, TOTAL)])


def _across_nodes(context: CheckContext) -> Iterator[Case]:
    for end, host in (("initiator", context.data.initiator), ("target", context.data.target)):
        numa, pmem = host.get("numa"), host.get("pmem")
        places = {"NIC": numa and numa.get("nic_node"), "PMem": pmem.get("node") if pmem and pmem["device"] else None}
        bound = numa.get("node") if numa else None
        local = numa.get("socket_nodes", []) if numa else []
        for what, node in places.items():
            if node == -1:
                yield Case(f"The {end}'s firmware does not say which NUMA node its {what} is next to", [])
            elif node not in (None, bound, *local):
                yield Case(f"The {end}'s benchmark ran on node {bound}, and its {what} is on node {node}", [])


def _few_samples(context: CheckContext) -> Iterator[Case]:
    for figure, curve in context.curves():
        needed = samples_needed(figure.metric)
        drawn = [point for x, point in curve.points.items() if needed and not curve.cells[x].gap]
        counts = {point["id"]: context.data.cell(point, "samples", curve.direction).values for point in drawn}
        few = {point: min(values) for point, values in counts.items() if values and min(values) < needed}
        if few:
            text = (
                f"{figure.name}, {curve.label}: as few as {min(few.values()):,.0f} operations at "
                f"{formatting.count(len(few), 'point')}, where the {figure.meaning.label} needs {needed:,}"
            )
            yield Case(text, [(point, figure.metric, curve.direction) for point in few])


def _unsteady(context: CheckContext) -> Iterator[Case]:
    if not any(entry.result.get("ending") in (STEADY, NOT_STEADY) for entry in context.data.measured):
        raise CannotCheck("only the profile adaptive tests for it")
    for entry in context.data.measured:
        if entry.result.get("ending") == NOT_STEADY:
            yield Case(context.name(entry), [(entry.point["id"],)])


def _is_limited(load: Parameters) -> bool:
    """Such a load does not keep its queue full."""
    options = load.get("options", {})
    return bool({OFFERED, "offered_iops", "rate_iops"} & load.keys()) or any(
        name.startswith(("rate", "thinktime")) for name in options
    )


def _against_depth(context: CheckContext) -> Iterator[Case]:
    """By Little's law, the rate times the latency is the number of operations in flight."""
    seen = False
    for entry in context.data.measured:
        rates, times, load = readings(entry, "iops"), readings(entry, "lat_avg"), entry.parameters
        if rates and set(rates) == set(times) and {"threads", "iodepth"} <= set(load) and not _is_limited(load):
            seen, depth = True, load["threads"] * load["iodepth"] * load.get(INITIATORS, 1)
            in_flight = sum(rates[direction] * times[direction] / 1e6 for direction in rates)
            if not PLAUSIBLE_SHARE_OF_DEPTH[0] <= in_flight / depth <= PLAUSIBLE_SHARE_OF_DEPTH[1]:
                text = f"{context.name(entry)}: {formatting.number(in_flight)} operations in flight, not {depth}"
                yield Case(text, [(entry.point["id"],)])
    if not seen:
        raise CannotCheck("no point has both")


def _noise(context: CheckContext) -> Iterator[Case]:
    seen = False
    for point in context.data.folder.plan["points"]:
        cells = {metric: context.data.cell(point, metric) for metric in context.data.main_metrics([point])}
        spreads = {
            metric: statistics.stdev(cell.values) / cell.mean
            for metric, cell in cells.items()
            if len(cell.values) > 1 and cell.mean
        }
        seen |= any(len(cell.values) > 1 for cell in cells.values())
        if spreads and max(spreads.values()) > NOISY_SPREAD:
            metric = max(spreads, key=spreads.__getitem__)
            cell, meaning = cells[metric], context.data.meanings[metric]
            middle = statistics.median(cell.values)
            repeat, value = max(cell.by_repeat.items(), key=lambda item: abs(item[1] - middle))
            text = (
                f"{formatting.point_name(point)}: {meaning.label} varies by {spreads[metric]:.0%}; repeat {repeat} has "
                f"{formatting.number(value)} {formatting.unit(meaning.unit)} "
                f"against a median of {formatting.number(middle)}"
            )
            yield Case(text, [(point["id"],)])
    if not seen:
        raise CannotCheck("no point was repeated")


def _typical_ratio(cells: dict[object, Cell], others: dict[object, Cell]) -> float | None:
    both = [(cell.mean, others[x].mean) for x, cell in cells.items() if x in others]
    logs = [math.log(own / other) for own, other in both if own > 0 and other > 0]
    return math.exp(statistics.fmean(logs)) if logs else None


def _far_from_baseline(context: CheckContext) -> Iterator[Case]:
    seen = False
    for figure, curve in context.curves():
        # Tails differ by more than this between sound testbeds.
        if figure.metric not in ("lat_avg", "bw_avg", "iops") and not any(one.is_baseline for one in figure.curves):
            continue
        others = [one for one in figure.curves if one.is_baseline and one.series != curve.series]
        alike = [one for one in others if one.direction == curve.direction]
        baselines = {one.label: one.cells for one in alike or [one for one in others if one.direction == TOTAL]}
        if curve.beside:
            baselines[f"the values that {context.references[figure.suite].publisher} published"] = curve.beside
        for label, cells in baselines.items():
            ratio = _typical_ratio(curve.cells, cells)
            seen |= ratio is not None
            if ratio and not 1 / FAR_RATIO <= ratio <= FAR_RATIO:
                better = (ratio > 1) == (figure.meaning.better == HIGHER)
                text = f"{figure.name}, {curve.label}: {formatting.number(ratio)} times {label}"
                if figure.meaning.better:
                    text += ", which is better" if better else ", which is worse"
                keys = [(cell.point, figure.metric, curve.direction) for cell in curve.cells.values()]
                yield Case(text, list(keys))
    if not seen:
        raise CannotCheck("no figure has a measured baseline")


CHECKS = (
    (
        "L",
        "Bandwidth above the link rate",
        "No link carries more than its rate. Check the link's speed, the hosts' clocks, and whether all threads ran "
        "for the whole time. Do not quote these values.",
        _above_link,
    ),
    (
        "D",
        "Bandwidth that the NIC's own counters do not confirm",
        "The two differ by more than headers, flushes and acknowledgements explain. If the wire carried less, the "
        "tool counted data that did not cross this link, and its number must not be quoted. If it carried more, look "
        "for retransmissions and other traffic.",
        timeline_findings.against_the_wire,
    ),
    (
        "H",
        "Stalls during a point",
        "The means include the stall. Check the link, its flow control and the kernels' logs, and measure again.",
        timeline_findings.stalls,
    ),
    (
        "M",
        "A rate that was still drifting at the end",
        "A longer point would give another mean. Check it with a longer ramp, and look for rising temperatures.",
        timeline_findings.drifts,
    ),
    (
        "F",
        "Load that is not ours",
        "Other processes, such as those that your hooks start, kept CPUs busy. The CPU times include them. Check "
        "that you meant them to run.",
        timeline_findings.foreign_load,
    ),
    (
        "A",
        "Points that did not reach their offered rate",
        "The load was more than the hosts could take. The operations fell ever further behind, so their latency "
        "depends on how long the point ran. Check the achieved rate before quoting these.",
        timeline_findings.short_of_the_offer,
    ),
    (
        "X",
        "CPUs, NIC and PMem that are not on one socket",
        "Across sockets, every transfer also crosses the link between them, which adds latency and limits bandwidth. "
        "Check testbed_numa_node, pmem_node and testbed_pmem_region, unless this is what you meant to measure.",
        _across_nodes,
    ),
    (
        "C",
        "UDP bandwidth that is only what was offered",
        "Nearly all that the streams were allowed to send has arrived, so the hosts may well carry more. Offer more "
        "than the link's rate: for 400 Gb/s with the suite network, add -e testbed_series=udp -e "
        "testbed_vary=rate_mbps=4000. Check that the rate received then stays below it.",
        _capped_by_offer,
    ),
    (
        "S",
        "Percentiles from too few samples",
        "Fewer than ten operations lie beyond these percentiles. Check them with a longer run, such as the profile "
        "full, before quoting them.",
        _few_samples,
    ),
    (
        "R",
        "Retransmissions during a point",
        "They lengthen the tail and cost bandwidth. Check flow control (PFC, ECN) on the NICs and the switch, the "
        "cables, and other traffic on the link. Soft-RoCE also retransmits when its CPU is busy.",
        disturbances.retransmissions,
    ),
    (
        "E",
        "Servers that failed after their client had ended",
        "The client had finished, so its numbers were kept. But the server may not have done all its work, such as "
        "making the last writes persistent. Check the point's server.stderr before quoting these.",
        disturbances.failed_servers,
    ),
    (
        "T",
        "CPU throttling during a point",
        "The CPU slowed itself down. Check the fans' profile, the inlet temperature and the power limits.",
        disturbances.throttling,
    ),
    (
        "P",
        "Pauses, congestion or damaged frames during a point",
        "Pauses and congestion marks are normal where the load fills the link, and elsewhere point to other traffic. "
        "For CRC and symbol errors, check the cables and transceivers.",
        disturbances.link_trouble,
    ),
    (
        "O",
        "Other queue pairs on the NIC during a point",
        "Something else had RDMA connections on the same device. Check whether it was busy.",
        disturbances.other_users,
    ),
    (
        "K",
        "Kernel messages during a point",
        "Check them for errors of the NIC, the memory or the CPUs. The point's result.json has them.",
        disturbances.kernel_messages,
    ),
    (
        "U",
        "Points that did not settle",
        "Their rate was still rising or falling when their time was up. Check them with the profile full.",
        _unsteady,
    ),
    (
        "W",
        "Steady state not reached",
        "The rate had not settled by SNIA's rule when the last round was over. The procedure went on, but its numbers "
        "are not those of a steady state. Check the plotted rounds, and whether the device throttles.",
        not_steady,
    ),
    (
        "I",
        "Procedures that were interrupted",
        "An SSD that is left idle recovers, and loses its preconditioning. Check these with a run that is not stopped.",
        interrupted,
    ),
    (
        "Q",
        "Throughput that disagrees with latency and queue depth",
        "Operations per second times mean latency should come to threads times depth. If it is less, check whether "
        "the initiator lacks CPUs for its threads. If it is more, check its clock source.",
        _against_depth,
    ),
    (
        "N",
        "Noisy repeats",
        f"The standard deviation is above {NOISY_SPREAD:.0%} of the mean. Check for other load, changes of frequency "
        "and interrupts on the benchmark's CPUs, and add repeats.",
        _noise,
    ),
    (
        "B",
        "Series far from their baselines",
        f"The geometric mean of the ratios is beyond a factor of {FAR_RATIO:g}. Check NUMA placement, the MTU, DDIO "
        "and the PCIe link, and for published values how the testbeds differ.",
        _far_from_baseline,
    ),
)


def findings_of(context: CheckContext) -> list[Finding]:
    """Returns a finding for each check, even if it found nothing."""
    findings = []
    for letter, title, advice, check in CHECKS:
        finding = Finding(letter, title, advice, [], "")
        try:
            for case in check(context):
                finding.cases.append(case)
        except CannotCheck as lack:
            finding.unchecked = str(lack)
        except NotApplicable:
            continue
        findings.append(finding)
    return findings


def marks_of(findings: list[Finding]) -> Marks:
    marks: Marks = {}
    for finding in findings:
        for key in (key for case in finding.cases for key in case.cells):
            marks.setdefault(key, set()).add(finding.letter)
    return marks
