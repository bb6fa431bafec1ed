"""All that a run's report says, as one record."""

from dataclasses import replace
from typing import NamedTuple

from ..model.records import Manifest, Pair
from ..results.folder import RunFolder
from ..results.measurements import Measurement
from . import formatting, hosts, variant_tables
from .answers import answer_of
from .expectations import MISSED, Verdict, judgement, verdicts_of
from .figures import figures_of, is_selection, shown_figures
from .findings.checks import Finding, findings_of, marks_of
from .findings.context import CheckContext
from .headlines import Headline, headlines_of
from .listings import Listings
from .measurements import Measurements, by_pair
from .notices import Notice, notices_of, variants_of
from .records import Figure, Listing, Marks, Section, Spark
from .reference import Reference, references_of
from .sparks import sparks_of
from .studies import derived, fabric, shares, steadiness
from .studies.dirth import Dirth
from .studies.procedures import procedure_groups
from .tables import cpu_tables, section_of

# For each finding.
MOST_SPARKS = 50
# The page of a fabric tells of failures by its heat maps, and has no room for each host's settings.
NOT_OF_A_FABRIC = ("Failed", "Missing", "Not tuned", "Drifted", "Warning")


def _emulation(notices: list[Notice]) -> list[str]:
    return [f"Emulated: {notice.text}" for notice in notices if notice.kind == "Emulated"]


class PairReport(NamedTuple):
    pair: Pair
    # It says so if some measurements have no number.
    shortfall: list[str]
    sentences: list[str]
    # The figure that stands with the answer.
    lead: Section | None
    verdicts: list[Verdict]
    # The flushes, and DDIO, if the page has to explain them.
    terms: set[str]
    initiator: dict[str, str]
    target: dict[str, str]
    measured: int
    planned: int
    retried: int
    headlines: list[Headline]
    sections: list[Section]
    findings: list[Finding]
    # By the text of a finding's case.
    sparks: dict[str, list[Spark]]
    setup: dict[str, list[tuple[str, str, str]]]
    variants: list[tuple[str, str, str, str]]
    # Each with the items of a testbed, as this run has them and as they were published.
    references: list[tuple[Reference, list[tuple[str, str, str]]]]
    listings: list[Listing]
    notices: list[Notice]

    @property
    def id(self) -> str:
        return formatting.slug(self.pair["name"])


class Benchmarks(NamedTuple):
    subtitle: str
    # The heading of each suite.
    suites: dict[str, str]
    repeats: int
    parts: list[PairReport]

    @property
    def verdicts(self) -> list[Verdict]:
        return [verdict for part in self.parts for verdict in part.verdicts]

    @property
    def notices(self) -> list[Notice]:
        return [notice for part in self.parts for notice in part.notices]

    @property
    def answers(self) -> list[str]:
        """What the terminal shows of it."""
        return [
            f"{part.pair['name']}: {sentence}" if len(self.parts) > 1 else sentence
            for part in self.parts
            for sentence in (*part.sentences, *part.shortfall, *_emulation(part.notices))
        ]


class Fabric(NamedTuple):
    """Link checks of many pairs get one page of heat maps, and not a report each."""

    hosts: dict[str, hosts.Description]
    notices: list[Notice]
    sentences: list[str]
    maps: list[fabric.HeatMap]
    verdicts: list[Verdict]
    missed: list[str]

    @property
    def answers(self) -> list[str]:
        return [*self.sentences, *_emulation(self.notices)]


class Report(NamedTuple):
    manifest: Manifest
    emulated: bool
    body: Benchmarks | Fabric

    @property
    def damaged(self) -> list[str]:
        return ["\n  ".join([one.text, *one.details]) for one in self.body.notices if one.kind == "Damaged"]


def _details(data: Measurements, marks: Marks, listings: Listings) -> list[Section]:
    """Returns the sections that follow a suite's figures."""
    found = [
        *variant_tables.detail_sections(data, marks),
        *derived.detail_sections(data, marks),
        *shares.detail_sections(data, marks),
    ]
    for group in procedure_groups(data):
        found += [*Dirth(data, group, marks, listings).sections(), *steadiness.detail_sections(data, group)]
    return [replace(one, id=formatting.slug(f"{one.suite}-detail-{at:02}")) for at, one in enumerate(found, start=1)]


def _only_checks_links(folder: RunFolder) -> bool:
    return all(point["traits"]["checks_links"] for point in folder.plan["points"])


def _terms(data: Measurements) -> set[str]:
    conditions = [one.result["conditions"] for one in data.measured]
    return {one["flush"] for one in conditions} | {"DDIO" for one in conditions if one["ddio"] in ("on", "off")}


def _of_pair(data: Measurements, figures: list[Figure], with_reference: bool | None, is_running: bool) -> PairReport:
    references, listings = references_of(data, with_reference), Listings(data)
    for figure in figures:
        if figure.suite in references:
            references[figure.suite].lay_over(figure)
    findings = findings_of(CheckContext(data, figures, references))
    marks = marks_of(findings)
    answer, verdicts = answer_of(data, figures, marks), verdicts_of(data)
    sections = [
        replace(section_of(one, data.repeat_count, marks), listings=listings.of(one), cpu_tables=cpu_tables(data, one))
        for one in figures
    ]
    sections += _details(data, marks, listings)
    cases = [case for one in findings for case in one.cases[:MOST_SPARKS]]
    measured, planned = len(data.measured), len(data.planned)
    return PairReport(
        pair=data.pair,
        shortfall=[f"{measured} of the {planned} planned measurements have a number."] if measured < planned else [],
        sentences=[*judgement(verdicts), *([] if _only_checks_links(data.folder) else answer.sentences)],
        lead=next((one for one in sections if one.chart and one.chart is answer.figure), None),
        verdicts=verdicts,
        terms=_terms(data),
        initiator=hosts.essentials(data.initiator),
        target=hosts.essentials(data.target),
        measured=measured,
        planned=planned,
        retried=sum((one.place_in(data.folder).path / "attempts").exists() for one in data.measured),
        headlines=headlines_of(data, figures, marks),
        sections=sections,
        findings=findings,
        sparks={case.text: sparks_of(data, case.shown_by) for case in cases if case.shown_by},
        setup=hosts.side_by_side(hosts.describe(data.initiator), hosts.describe(data.target)),
        variants=variants_of(data),
        references=list({one.credit: (one, one.against(data)) for one in references.values()}.values()),
        listings=list(listings.all.values()),
        notices=list(notices_of(data, is_running)),
    )


def _headings(pairs: list[Measurements], figures: list[Figure]) -> tuple[str, dict[str, str]]:
    """The page's subtitle, and each suite's heading. A suite's title may name loads that a selection left out."""
    titles = {suite["name"]: suite.get("title", suite["name"]) for suite in pairs[0].folder.plan["suites"]}
    if is_selection(pairs[0]):
        series = [curve.base for figure in figures for curve in figure.curves if not curve.empty]
        subtitle = f"Series {formatting.listing(series)}" if series else "No series"
        return subtitle, {name: f"Results of the suite {name}" for name in titles}
    measured = {use["suite"] for data in pairs for one in data.measured for use in one.point["uses"]}
    return " · ".join(title for name, title in titles.items() if name in measured) or "Nothing measured", titles


def _benchmarks(pairs: list[Measurements], with_reference: bool | None, is_running: bool) -> Benchmarks:
    figures = {data: shown_figures(data, figures_of(data)) for data in pairs}
    parts = [_of_pair(data, figures[data], with_reference, is_running) for data in pairs]
    subtitle, suites = _headings(pairs, [figure for own in figures.values() for figure in own])
    return Benchmarks(subtitle, suites, pairs[0].repeat_count, parts)


def _fabric(pairs: list[Measurements], is_running: bool) -> Fabric:
    verdicts = [verdict for data in pairs for verdict in verdicts_of(data)]
    maps, judged = fabric.heat_maps(pairs, verdicts), judgement(verdicts, with_pairs=True)
    notices = dict.fromkeys(one for data in pairs for one in notices_of(data, is_running))
    return Fabric(
        hosts={name: hosts.describe(one) for name, one in sorted(pairs[0].folder.manifest["hosts"].items())},
        notices=[one for one in notices if one.kind not in NOT_OF_A_FABRIC],
        sentences=[*judged[:1], *fabric.outliers(pairs, maps, verdicts), *judged[1:]],
        maps=maps,
        verdicts=verdicts,
        missed=[f"{one.pair}, {one}" for one in verdicts if one.status == MISSED],
    )


def report_of(
    folder: RunFolder, measurements: list[Measurement], with_reference: bool | None = None, is_running: bool = False
) -> Report:
    """`with_reference` says whether to show published values, or is None to leave that to the medium."""
    pairs = by_pair(folder, measurements)
    is_fabric = len(pairs) > 1 and _only_checks_links(folder)
    body = _fabric(pairs, is_running) if is_fabric else _benchmarks(pairs, with_reference, is_running)
    return Report(folder.manifest, any(data.emulated for data in pairs), body)
