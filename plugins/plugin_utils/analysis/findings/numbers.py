"""The checks of the numbers themselves: against the link, against each other, and against their baselines."""

import math
import statistics
from collections.abc import Iterator

from ...model.flows import ports_of
from ...model.metrics import HIGHER, TOTAL, WAYS, samples_needed
from ...model.phases import OFFERED, OFFERED_IOPS
from ...model.records import Parameters
from ...model.sampling import is_sampled
from ...results.measurements import Measurement
from .. import formatting, links
from ..measurements import Measurements
from ..records import Cell
from .context import CannotCheck, Case, CheckContext, of_each, of_time_lines

# Twice the most by which the published report's duplicate points differ.
NOISY_SPREAD = 0.05
# Throughput times latency is the number of operations in flight. Some time always passes between two of them.
PLAUSIBLE_SHARE_OF_DEPTH = (0.5, 1.1)
FAR_RATIO = 1.5
NEAR_THE_CAP, LEAST_SHARE_OF_OFFER = 0.95, 0.95


def _of_bandwidth(data: Measurements, one: Measurement, direction: str, text: str) -> Case:
    return Case(f"{data.name_of(one)}: {text}", [(one.point["id"], "bw_avg", way) for way in (direction, TOTAL)], one)


def above_link(context: CheckContext) -> Iterator[Case]:
    """Checks each direction by itself, because reads and writes travel opposite ways."""
    data = context.data
    for one in data.measured:
        top = links.top_of(links.links_of(data, one))
        for direction, value in data.readings(one, "bw_avg").items():
            if top and value > top:
                text = f"{value:.2f} Gb/s of {direction}s on a link of {top:g} Gb/s"
                yield _of_bandwidth(data, one, direction, text)
    for figure, curve in context.curves():
        for x, cell in curve.beside.items():
            source = context.references[figure.suite]
            if figure.metric == "bw_avg" and cell.mean > source.link_gbps:
                text = (
                    f"Published by {source.publisher}, not measured here: {cell.mean:.2f} Gb/s on a link of "
                    f"{source.link_gbps:g} Gb/s ({figure.name}, {curve.label}, {figure.place(x)})"
                )
                yield Case(text, [(figure.id, curve.label, str(x))])
    if not any(port["speed_mbps"] for host in (data.initiator, data.target) for port in ports_of(host)):
        raise CannotCheck("the link reports no speed")


def above_a_ceiling(context: CheckContext) -> Iterator[Case]:
    """Without its directions, a bandwidth may be the sum of both ways."""
    data, bounded = (
        context.data,
        [(one, bound) for one in context.data.folder.plan["points"] if (bound := context.bounds.of(one))],
    )
    for point, bound in bounded:
        for ceiling in bound.exceeded[:1] if data.directions(point, "bw_avg") else ():
            text = (
                f"{formatting.number(bound.gbps)} Gb/s, where {ceiling.what} allows {formatting.number(ceiling.gbps)}"
            )
            yield Case(
                f"{formatting.point_name(point)}: {text}", [(point["id"], "bw_avg", way) for way in (*WAYS, TOTAL)]
            )
    if not any(bound.ceilings for _, bound in bounded):
        raise CannotCheck


def _against_the_wire(data: Measurements, one: Measurement) -> str | None:
    has_both = "window" in one.result.get("timeline", {}) and links.counted(data, one) and data.readings(one, "bw_avg")
    return "; ".join(links.wire_disagreements(data, one)) if has_both else None


against_the_wire = of_time_lines(_against_the_wire, "no point has a bandwidth from both", by_chance=True)


def capped_by_offer(context: CheckContext) -> Iterator[Case]:
    """UDP sends at a set rate, where TCP and RDMA send as fast as they can."""
    udp = [one for one in context.data.measured if context.data.readings(one, "bw_offered")]
    if not udp:
        raise CannotCheck
    for one in udp:
        cap = one.parameters["threads"] * one.parameters["rate_mbps"] / 1000
        for direction, value in context.data.readings(one, "bw_avg").items():
            if value >= NEAR_THE_CAP * cap:
                text = f"{formatting.number(value)} Gb/s received, of {cap:g} Gb/s offered"
                yield _of_bandwidth(context.data, one, direction, text)


def short_of_the_offer(data: Measurements, one: Measurement) -> str | None:
    if not data.readings(one, "iops_offered"):
        return None
    achieved, offered = (sum(data.readings(one, name).values()) for name in ("iops", "iops_offered"))
    is_short = achieved < LEAST_SHARE_OF_OFFER * offered
    return f"{achieved:,.0f} operations a second, of {offered:,.0f} offered" if is_short else ""


def few_samples(context: CheckContext) -> Iterator[Case]:
    for figure, curve in context.curves():
        needed = samples_needed(figure.metric)
        few = {cell.point: cell.summed_up.operations or 0 for cell in curve.cells.values() if cell.few}
        if few:
            text = (
                f"{figure.name}, {curve.label}: as few as {min(few.values()):,.0f} operations at "
                f"{formatting.count(len(few), 'point')}, where the {figure.meaning.label} needs {needed:,}"
            )
            yield Case(text, [(point, figure.metric, curve.direction) for point in few])


def _is_limited(load: Parameters) -> bool:
    """Such a load does not keep its queue full."""
    has_option = any(name.startswith(("rate", "thinktime")) for name in load.get("options", {}))
    return has_option or bool({OFFERED, OFFERED_IOPS, "rate_iops"} & load.keys())


def _against_depth(data: Measurements, one: Measurement) -> str | None:
    """By Little's law, the rate times the latency is the number of operations in flight."""
    rates, times, load = data.readings(one, "iops"), data.readings(one, "lat_avg"), one.parameters
    if not (rates and rates.keys() == times.keys() and {"threads", "iodepth"} <= load.keys()) or _is_limited(load):
        return None
    depth = load["threads"] * load["iodepth"] * max(len(one.result.get("flows", [])), 1)
    in_flight = sum(rates[direction] * times[direction] / 1e6 for direction in rates)
    least, most = PLAUSIBLE_SHARE_OF_DEPTH
    is_plausible = least <= in_flight / depth <= most
    return "" if is_plausible else f"{formatting.number(in_flight)} operations in flight, not {depth}"


against_depth = of_each(_against_depth, "no point has both", by_chance=True)


def noise(context: CheckContext) -> Iterator[Case]:
    """Short repeats scatter more by nature. What counts for a sampled point is whether it reached the precision."""
    seen, points = False, [point for point in context.data.folder.plan["points"] if not is_sampled(point)]
    for point in points:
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
                f"{formatting.amount(value, meaning)} against a median of {formatting.number(middle)}"
            )
            yield Case(text, [(point["id"],)])
    if not seen:
        raise CannotCheck("no point was repeated" if points else "")


def _typical_ratio(cells: dict[object, Cell], others: dict[object, Cell]) -> float | None:
    both = [(cell.mean, others[x].mean) for x, cell in cells.items() if x in others]
    logs = [math.log(own / other) for own, other in both if own > 0 and other > 0]
    return math.exp(statistics.fmean(logs)) if logs else None


def far_from_baseline(context: CheckContext) -> Iterator[Case]:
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
                yield Case(text, [(cell.point, figure.metric, curve.direction) for cell in curve.cells.values()])
    if not seen:
        raise CannotCheck("no figure has a measured baseline")
