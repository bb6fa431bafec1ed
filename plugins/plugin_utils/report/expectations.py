"""Holds a pair's measurements against the floors and ceilings that its suites expect."""

import statistics
from collections.abc import Iterator
from typing import NamedTuple

from ...module_utils.base.problem import Problem
from ..hosts.link_rate import LinkRate, link_rate
from ..model.limits import limit_of
from ..model.metrics import BACKWARD, FORWARD, TOTAL, WAYS
from ..model.records import INITIATOR, INITIATORS, Point, Use, hosts_at
from ..model.suite import Expectation, X
from ..plan.suites import normal_x
from ..results.folder import NOT_RUN
from ..tools.base import LOCAL, RDMA
from ..tools.registry import find_tool
from . import formatting
from .causes import likely_cause
from .measurements import Measurements, readings

MET, MISSED, NOT_JUDGED = "met", "missed", "not judged"
UNMEASURED = "It has not been measured."
NO_SPEED = "The link states no speed, so its bandwidth is not judged. testbed_link_mbps can state one."


class Verdict(NamedTuple):
    pair: str
    point: str
    # The point, the metric and the direction, in words.
    subject: str
    status: str
    text: str
    cause: str = ""
    metric: str = ""
    direction: str = TOTAL

    def __str__(self) -> str:
        return f"{self.subject}: {self.text} {self.cause}".strip()


def _spelt(x_name: str, x: X) -> X:
    """A value of another sweep may mean nothing in this one."""
    try:
        return normal_x(x_name, x)
    except Problem:
        return x


def _names(expectation: Expectation, use: Use) -> bool:
    series = use["series"].partition("@")[0]
    at = [_spelt(use["x_name"], x) for x in expectation.get("at", [use["x"]])]
    is_placed = (expectation.get("series", series), expectation.get("sweep", use["sweep"])) == (series, use["sweep"])
    return is_placed and "origin" not in use and use["x"] in at


def rate_of(data: Measurements, point: Point) -> LinkRate | None:
    """Several initiators together can be no faster than the target's link, or than the sum of their own."""
    transport = find_tool(point["tool"]).transport(point["parameters"], data.initiator, data.target)
    if transport == LOCAL:
        return None
    hosts, stated = data.folder.manifest["hosts"], data.folder.manifest["settings"].get("link_mbps", {})
    names = [data.pair["target"], *hosts_at(data.pair, INITIATOR)[: point["parameters"].get(INITIATORS, 1)]]
    found = [link_rate({name: hosts[name]}, stated, transport == RDMA, point["state"].get("mtu")) for name in names]
    rates = [rate for rate in found if rate]
    if len(rates) < len(found):
        return None
    target, *initiators = rates
    return min(
        target, LinkRate(sum(one.gbps for one in initiators), formatting.listing(one.limit for one in initiators))
    )


def _values(data: Measurements, point: Point, expectation: Expectation) -> dict[str, float]:
    """The mean over the repeats. Unless it names one, an expectation holds for each direction by itself."""
    metric = expectation["metric"]
    own = list(dict.fromkeys(name for entry in data.repeats(point) for name in readings(entry, metric)))
    cells = {
        name: data.cell(point, metric, name)
        for name in ([expectation["direction"]] if "direction" in expectation else own)
    }
    return {name: statistics.fmean(cell.values) for name, cell in cells.items() if cell.values}


def _judged(data: Measurements, point: Point, expectation: Expectation, subject: str) -> Iterator[Verdict]:
    metric, meaning = expectation["metric"], data.meanings[expectation["metric"]]
    values = _values(data, point, expectation)
    if not values:
        yield Verdict(
            data.pair["name"], point["id"], subject, MISSED, f"No {meaning.label} was recorded.", metric=metric
        )
    for direction, value in values.items():
        way = {FORWARD: f" to {data.pair['target']}", BACKWARD: f" from {data.pair['target']}"}.get(direction, "")
        what = f"The {meaning.label}{way or ('' if direction == TOTAL or len(values) == 1 else f' of {direction}s')}"
        unit = {"count": "", "%": "%"}.get(meaning.unit, f" {formatting.unit(meaning.unit)}").rstrip()
        shown = f"{value:,.0f}" if meaning.unit == "count" else formatting.number(value)
        for key in (key for key in ("at_least", "at_most") if key in expectation):
            limit, base = (
                limit_of(expectation[key]),
                Verdict(data.pair["name"], point["id"], subject, MET, "", "", metric, direction),
            )
            rate = rate_of(data, point) if limit.is_share else None
            if limit.is_share and not rate:
                yield base._replace(status=NOT_JUDGED, text=f"{what} is {shown}{unit}. {NO_SPEED}")
                continue
            bound = limit.number / 100 * rate.gbps if rate else limit.number
            due = (
                f"{formatting.number(bound)}{unit} ({limit.number:g}% of what {rate.limit} can carry)"
                if rate
                else f"{bound:g}{unit}"
            )
            text = f"{what} is {shown}{unit}, and is to be {key.replace('_', ' ')} {due}."
            if value >= bound if key == "at_least" else value <= bound:
                yield base._replace(text=text)
            else:
                cause = (
                    likely_cause(data, point, metric, WAYS.get(direction, direction))
                    if find_tool(point["tool"]).checks_links
                    else ""
                )
                yield base._replace(status=MISSED, text=text, cause=cause)


def _of_point(data: Measurements, point: Point, use: Use, expectations: list[Expectation]) -> Iterator[Verdict]:
    subject = f"{use['series']}, {formatting.place(use['x_name'], use['x'])}"
    repeats, base = data.repeats(point), Verdict(data.pair["name"], point["id"], "", NOT_JUDGED, "")
    if not repeats:
        result = next((entry.result for entry in data.entries if entry.point is point), None)
        if result:
            is_left = result.get("gap") == "missing"
            status = NOT_JUDGED if is_left or result["status"] == NOT_RUN else MISSED
            yield base._replace(subject=subject, status=status, text=UNMEASURED if is_left else result["cause"])
        return
    conditions = dict(repeats[0].result["conditions"])
    applying = [
        one for one in expectations if all(conditions.get(key) in some for key, some in one.get("where", {}).items())
    ]
    for expectation in applying:
        yield from _judged(data, point, expectation, subject)
    for metric in sorted({one["metric"] for one in expectations} - {one["metric"] for one in applying}):
        cell, meaning = data.cell(point, metric), data.meanings[metric]
        found = f" is {formatting.number(cell.mean)} {formatting.unit(meaning.unit)}, and" if cell.values else ""
        text = f"The {meaning.label}{found} has no limit under these conditions."
        yield base._replace(subject=subject, text=text, metric=metric)


def verdicts_of(data: Measurements) -> list[Verdict]:
    expected = {suite["name"]: suite.get("expect", []) for suite in data.folder.plan["suites"]}
    return [
        verdict
        for point in data.folder.plan["points"]
        for use in point["uses"]
        if (own := [one for one in expected.get(use["suite"], []) if _names(one, use)])
        for verdict in _of_point(data, point, use, own)
    ]


def shortfalls(verdicts: list[Verdict]) -> list[Verdict]:
    """What keeps a run from passing: the misses, and then what it has not measured."""
    return [one for one in verdicts if one.status == MISSED] + [one for one in verdicts if one.text == UNMEASURED]


def tally(verdicts: list[Verdict]) -> str:
    met, missed, open_ = (sum(one.status == status for one in verdicts) for status in (MET, MISSED, NOT_JUDGED))
    word = "FAIL" if missed else "INCOMPLETE" if shortfalls(verdicts) else "PASS" if met else "NOT JUDGED"
    return f"{word}: {formatting.count(met, 'expectation')} met, {missed} missed and {open_} not judged."
