"""Holds a pair's measurements against the floors and ceilings that its suites expect.

A run passes only if it has shown that all is well. So what is not judged makes it incomplete, unless it is excused.
"""

from collections.abc import Iterator
from typing import NamedTuple

from ...module_utils.base.problem import Problem
from ..hosts.link_rate import LinkEnd, LinkRate, faults
from ..model.flows import ports_of
from ..model.grouping import grouped
from ..model.labels import RDMA
from ..model.limits import limit_of
from ..model.metrics import BACKWARD, FORWARD, FROM_ISSUE, TOTAL, WAYS, samples_needed
from ..model.rails import ALL, name_of, rail_of
from ..model.records import RAIL, Conditions, Point, Rail, Use, hosts_of
from ..model.suite import Expectation, X
from ..results.folder import LEFT, MEASURED, NOT_RUN
from ..results.measurements import Measurement
from ..states.registry import plain_x
from . import formatting
from .causes import likely_cause
from .links import impossibilities, links_of, rate_of
from .measurements import WHOLE_POINT, Measurements, meant_by
from .records import Cell

MET, MISSED, NOT_JUDGED = "met", "missed", "not judged"
PASS, FAIL, INCOMPLETE = "PASS", "FAIL", "INCOMPLETE"
UNMEASURED = "It has not been measured."
NO_SPEED = "The link states no speed, so its bandwidth is not judged. testbed_link_mbps can state one."
NOT_CHOSEN = "The points that were not chosen are not judged."
MOST_SHOWN = 3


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
    # Why the run may pass although this is not judged.
    excuse: str = ""
    # What else the answer must say of how it was judged.
    note: str = ""
    rail: Rail | None = None

    def __str__(self) -> str:
        return f"{self.subject}: {self.text} {self.cause}".strip()


def _spelt(x_name: str, x: X) -> X:
    """A value of another sweep may mean nothing in this one."""
    try:
        return plain_x(x_name, x)
    except Problem:
        return x


def _names(expectation: Expectation, use: Use) -> bool:
    series = use["base"]
    at = [_spelt(use["x_name"], x) for x in expectation.get("at", [use["x"]])]
    is_placed = (expectation.get("series", series), expectation.get("sweep", use["sweep"])) == (series, use["sweep"])
    return is_placed and "origin" not in use and use["x"] in at


def _applies(expectation: Expectation, conditions: Conditions) -> bool:
    return all(dict(conditions).get(key) in some for key, some in expectation.get("where", {}).items())


def _faults(data: Measurements, one: Measurement, only_downgraded: bool = False) -> list[str]:
    return [text for ends in links_of(data, one) for text in faults(ends, one.transport == RDMA, only_downgraded)]


def _cells(data: Measurements, point: Point, metric: str, expectation: Expectation) -> dict[str, Cell]:
    """Unless it names one, an expectation holds for each direction by itself."""
    own = [
        name
        for one in data.repeats(point)
        for name in data.readings(one, metric) or data.readings(one, FROM_ISSUE + metric)
    ]
    names = [expectation["direction"]] if "direction" in expectation else own
    cells = {name: data.cell(point, metric, name) for name in names}
    return {name: cell for name, cell in cells.items() if cell.values or cell.few}


def _cause(data: Measurements, point: Point, verdict: Verdict) -> str:
    if data.meanings[verdict.metric].unit == "Gb/s" and (found := _faults(data, data.repeats(point)[0])):
        return found[0]
    way = WAYS.get(verdict.direction, verdict.direction)
    return likely_cause(data, point, verdict.metric, way) if point["traits"]["checks_links"] else ""


def _of_too_few(verdict: Verdict) -> Verdict:
    cause = f"This percentile needs {samples_needed(verdict.metric):,} operations, and has fewer."
    return verdict._replace(status=NOT_JUDGED, cause=cause)


def _on_evidence(data: Measurements, point: Point, cell: Cell, verdict: Verdict) -> Verdict:
    """A mean within its limit meets it only if it can be believed. Each repeat must be, as a mean can hide one."""
    why = next((text for one in data.repeats(point) for text in impossibilities(data, one)), "")
    if why and verdict.metric not in WHOLE_POINT:
        return verdict._replace(status=MISSED, cause=f"That cannot be true: {why}.")
    if len(cell.values) < len(data.repeats(point)):
        return verdict._replace(status=NOT_JUDGED, cause="Not every repeat has recorded it.")
    needed = samples_needed(verdict.metric)
    if cell.few or (needed and len(data.cell(point, "samples", verdict.direction).values) < len(cell.values)):
        return _of_too_few(verdict)
    return verdict


def _without_a_rate(ends: list[LinkEnd], verdict: Verdict) -> Verdict:
    silent = [end for end in ends if not end.due_mbps]
    why = NO_SPEED if silent else "The point crosses no link, so the limit cannot be a share of one."
    excuse = NO_SPEED if silent and all(end.is_emulated for end in silent) else ""
    return verdict._replace(status=NOT_JUDGED, cause=why, excuse=excuse)


def _note_on(ends: list[LinkEnd], rate: LinkRate) -> str:
    if rate.is_of_a_card:
        return f"The link is held to what {rate.limit} can carry, which is less than its speed."
    for end in ends:
        if end.hides_its_best and not end.is_emulated:
            program = "smpquery" if end.is_infiniband else "ethtool"
            return (
                "A port does not say which speeds it can do, so it is held to the speed at which it has trained. "
                f"Check that {program} works on the hosts, or state the right speed in testbed_link_mbps."
            )
    return ""


def _judged(data: Measurements, point: Point, expectation: Expectation, base: Verdict) -> Iterator[Verdict]:
    metric, first = meant_by([point], expectation["metric"]), data.repeats(point)[0]
    meaning, cells, links = data.meanings[metric], _cells(data, point, metric, expectation), links_of(data, first)
    rate, ends = (
        rate_of(links, first.transport == RDMA, point["state"].get("mtu")),
        [end for one in links for end in one],
    )
    unit = {"count": "", "%": "%"}.get(meaning.unit, f" {formatting.unit(meaning.unit)}").rstrip()
    if not cells:
        yield base._replace(status=MISSED, text=f"No {meaning.label} was recorded.", metric=metric)
    for direction, cell in cells.items():
        way = {FORWARD: f" to {data.pair['target']}", BACKWARD: f" from {data.pair['target']}"}.get(direction, "")
        if not way and direction != TOTAL and len(cells) > 1:
            way = f" of {direction}s"
        if not cell.values:
            text = f"The {meaning.label}{way} is left out."
            yield _of_too_few(base._replace(text=text, metric=metric, direction=direction))
            continue
        value = f"{cell.mean:,.0f}" if meaning.unit == "count" else formatting.number(cell.mean)
        found = f"The {meaning.label}{way} is {value}{unit}"
        for key in (key for key in ("at_least", "at_most") if key in expectation):
            limit = limit_of(expectation[key])
            verdict = base._replace(status=MET, text=f"{found}.", metric=metric, direction=direction)
            if not limit.is_share:
                bound, due = limit.number, f"{limit.number:g}{unit}"
            elif rate:
                bound, verdict = limit.number / 100 * rate.gbps, verdict._replace(note=_note_on(ends, rate))
                due = f"{formatting.number(bound)}{unit} ({limit.number:g}% of what {rate.limit} can carry)"
            else:
                yield _without_a_rate(ends, verdict)
                continue
            verdict = verdict._replace(text=f"{found}, and is to be {key.replace('_', ' ')} {due}.")
            if cell.mean >= bound if key == "at_least" else cell.mean <= bound:
                yield _on_evidence(data, point, cell, verdict)
            else:
                yield verdict._replace(status=MISSED, cause=_cause(data, point, verdict))


def _unmeasured(data: Measurements, point: Point, base: Verdict) -> list[Verdict]:
    """At most one verdict for the repeats that have no number. One that failed comes before one that is left."""
    found = []
    for one in (one for one in data.planned_of(point) if one.status != MEASURED):
        status = NOT_JUDGED if one.status in (LEFT, NOT_RUN) else MISSED
        subject = f"{base.subject}, repeat {one.repeat}" if data.repeats(point) else base.subject
        text = UNMEASURED if one.status == LEFT else one.result["cause"]
        found.append(base._replace(subject=subject, status=status, text=text))
    return sorted(found, key=lambda one: one.status != MISSED)[:1]


def _is_for_elsewhere(data: Measurements, expectation: Expectation, conditions: Conditions) -> bool:
    """A limit may be meant for other points, or only for real hosts. Otherwise the hosts lack what it is about."""
    if conditions["emulated"] or False not in expectation.get("where", {}).get("emulated", [False]):
        return True
    return any(
        _applies(expectation, one.result["conditions"]) and any(_names(expectation, use) for use in one.point["uses"])
        for one in data.measured
    )


def _of_point(data: Measurements, point: Point, use: Use, expectations: list[Expectation]) -> Iterator[Verdict]:
    rail, series = rail_of(point), use["series"]
    if rail and RAIL in use["varied"]:
        series = f"{series.replace(f'@{RAIL}={rail}', '')}, {name_of(rail)}"
    subject, repeats = f"{series}, {formatting.place(use['x_name'], use['x'])}", data.repeats(point)
    base = Verdict(data.pair["name"], point["id"], subject, NOT_JUDGED, "", rail=rail)
    if rail == ALL and point["traits"]["checks_links"]:
        # A host need not be built to fill all its links at once. The answer says how near it comes.
        expectations = [one for one in expectations if one["metric"] != "bw_avg"]
    if len(repeats) < data.due(point) or not repeats:
        yield from _unmeasured(data, point, base)
    if not repeats:
        return
    conditions = repeats[0].result["conditions"]
    applying = [one for one in expectations if _applies(one, conditions)]
    for expectation in applying:
        yield from _judged(data, point, expectation, base)
    for metric in sorted({one["metric"] for one in expectations} - {one["metric"] for one in applying}):
        cell, meaning = data.cell(point, metric), data.meanings[metric]
        found = f" is {formatting.amount(cell.mean, meaning)}, and" if cell.values else ""
        is_excused = any(_is_for_elsewhere(data, one, conditions) for one in expectations if one["metric"] == metric)
        where = "on emulated hosts" if conditions["emulated"] else "where the suite sets no limit for it"
        yield base._replace(
            text=f"The {meaning.label}{found} has no limit under these conditions.",
            metric=metric,
            excuse=f"The {meaning.label} is not judged {where}." if is_excused else "",
        )


def _unplanned(data: Measurements, suite: str, expectation: Expectation) -> Iterator[Verdict]:
    """The user may choose among the points. A profile that leaves out what a limit is about is no such choice."""
    settings, metric = data.folder.manifest["settings"], expectation["metric"]
    is_chosen = settings["points"] or any(settings["choices"].get(key) for key in ("series", "sweeps", "x"))
    uses = [use for point in data.folder.plan["points"] for use in point["uses"] if use["suite"] == suite]
    parts: list[Expectation] = [{**expectation, "at": [x]} for x in expectation.get("at", [])]
    for part in parts or [expectation]:
        if not any(_names(part, use) for use in uses):
            subject = ", ".join(map(str, [part.get("series", suite), *part.get("at", [])]))
            text = f"The plan has no such point, so its {metric} is not judged."
            cause, excuse = ("", NOT_CHOSEN) if is_chosen else (f"The profile is {settings['profile']}.", "")
            yield Verdict(data.pair["name"], "", subject, NOT_JUDGED, text, cause, metric, excuse=excuse)


def _of_the_hosts(data: Measurements) -> list[Verdict]:
    """A link check fails on a slow port or a downgraded PCIe link, however much of the rest it has filled."""
    checks = [one for one in data.planned if one.point["traits"]["checks_links"]]
    # Each transport has its own overhead, so one check speaks for all. RDMA has the least.
    checks.sort(key=lambda one: one.transport != RDMA)
    found, pair = [], data.pair["name"]
    for rail, (first, *_) in grouped(checks, lambda one: rail_of(one.point)).items():
        if rail == ALL:
            continue
        subject = f"The speed of {name_of(rail)}" if rail else "The link's speed"
        found += [Verdict(pair, "", subject, MISSED, text, rail=rail) for text in _faults(data, first, True)]
        for host in hosts_of(data.pair):
            ports = ports_of(data.folder.host(host))[(rail or 1) - 1 :]
            if ports and "fault" in ports[0]:
                found.append(Verdict(pair, "", f"Rail {rail or 1} of {host}", MISSED, ports[0]["fault"], rail=rail))
    return found


def verdicts_of(data: Measurements) -> list[Verdict]:
    expected = {suite["name"]: suite.get("expect", []) for suite in data.folder.plan["suites"]}
    if not any(expected.values()):
        return []
    verdicts = _of_the_hosts(data)
    for point in data.folder.plan["points"]:
        for use in point["uses"]:
            if own := [one for one in expected.get(use["suite"], []) if _names(one, use)]:
                verdicts += _of_point(data, point, use, own)
    verdicts += (verdict for suite, own in expected.items() for one in own for verdict in _unplanned(data, suite, one))
    # Excuses alone show nothing.
    return [one._replace(excuse="") for one in verdicts] if all(one.excuse for one in verdicts) else verdicts


def shortfalls(verdicts: list[Verdict]) -> list[Verdict]:
    """What keeps a run from passing: the misses, and then what is not judged and has no excuse."""
    open_ = [one for one in verdicts if one.status == NOT_JUDGED and not one.excuse]
    return [one for one in verdicts if one.status == MISSED] + open_


def outcome(verdicts: list[Verdict]) -> str:
    return FAIL if any(one.status == MISSED for one in verdicts) else INCOMPLETE if shortfalls(verdicts) else PASS


def tally(verdicts: list[Verdict]) -> str:
    met, missed, open_ = (sum(one.status == status for one in verdicts) for status in (MET, MISSED, NOT_JUDGED))
    return f"{outcome(verdicts)}: {formatting.count(met, 'expectation')} met, {missed} missed and {open_} not judged."


def judgement(verdicts: list[Verdict], with_pairs: bool = False) -> list[str]:
    """The tally, the first reasons why the run does not pass, and what the verdict leaves out."""
    lacking = shortfalls(verdicts)
    first = [one for one in lacking if one.status == MISSED][:MOST_SHOWN] or lacking[:1]
    notes = dict.fromkeys(text for one in verdicts for text in (one.excuse, one.note) if text)
    reasons = [f"{one.pair}, {one}" if with_pairs else str(one) for one in first]
    return [tally(verdicts), *reasons, *notes] if verdicts else []
