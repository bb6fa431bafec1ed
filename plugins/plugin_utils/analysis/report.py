"""All that a run's report says, before it is drawn."""

from dataclasses import replace

from ..model.flows import ports_of
from ..model.rails import rail_of
from ..model.records import hosts_of
from ..results.folder import RunFolder
from ..results.measurements import Measurement
from . import formatting, hosts, variant_tables
from .answers import answer_of
from .bounds import Bounds
from .durability import NOT_TRIED, outcomes_of, remarks, verdicts_on_cuts
from .expectations import MISSED, Verdict, judgement, verdicts_of
from .figures import figures_of, is_selection, shown_figures
from .findings.checks import findings_of, marks_of
from .findings.context import CheckContext
from .headlines import headlines_of
from .listings import Listings
from .measurements import Measurements, by_pair
from .notices import Notice, notices_of, variants_of
from .reasons import add_ceilings, reasons
from .records import Figure, Marks, Section
from .reference import references_of
from .sparks import sparks_of
from .studies import derived, replays, shares, steadiness
from .studies.dirth import Dirth
from .studies.lossless import Losslessness
from .studies.procedures import procedure_groups
from .studies.suspects import Suspects
from .studies.together import Together
from .studies.tuning import Screening
from .tables import cpu_tables, figure_section
from .tree import trees_of

# For each finding.
MOST_SPARKS = 50
# The answer states this many, and the cards show all.
MOST_HEADLINES = 6
# The page of a fabric tells of failures by its heat maps, and has no room for each host's settings.
NOT_OF_A_FABRIC = ("Failed", "Missing", "Not tuned", "Drifted", "Warning")


def _emulation(notices: list[Notice]) -> list[str]:
    return [f"Emulated: {notice.text}" for notice in notices if notice.kind == "Emulated"]


def _losses(notices: list[Notice]) -> list[str]:
    return [notice.text for notice in notices if notice.kind == "Data lost"]


def _details(data: Measurements, marks: Marks, listings: Listings, *studies: Losslessness | Together) -> list[Section]:
    """Returns the sections that follow a suite's figures."""
    found = [
        *variant_tables.detail_sections(data, marks),
        *derived.detail_sections(data, marks),
        *shares.detail_sections(data, marks),
        *(section for study in studies for section in study.sections()),
    ]
    for group in procedure_groups(data):
        found += [*Dirth(data, group, marks, listings).sections(), *steadiness.detail_sections(data, group)]
        found += replays.detail_sections(data, group)
    return [replace(one, id=formatting.slug(f"{one.suite}-detail-{at:02}")) for at, one in enumerate(found, start=1)]


def _only_checks_links(folder: RunFolder) -> bool:
    return all(point["traits"]["checks_links"] for point in folder.plan["points"])


def _of_links(suspects: Suspects, judged: list[str]) -> list[str]:
    return [*suspects.where_to_look(), *judged[:1], *suspects.sentences(), *judged[1:]]


def _headings(pairs: list[Measurements], figures: list[Figure]) -> tuple[str, dict[str, str]]:
    """The page's subtitle, and each suite's heading. A suite's title may name loads that a selection left out."""
    titles = {suite["name"]: suite.get("title", suite["name"]) for suite in pairs[0].folder.plan["suites"]}
    if is_selection(pairs[0]):
        series = [curve.base for figure in figures for curve in figure.curves if not curve.empty]
        subtitle = f"Series {formatting.listing(series)}" if series else "No series"
        return subtitle, {name: f"Results of the suite {name}" for name in titles}
    measured = {use["suite"] for data in pairs for one in data.measured for use in one.point["uses"]}
    return " · ".join(title for name, title in titles.items() if name in measured) or "Nothing measured", titles


def _repeats_in_words(pairs: list[Measurements]) -> str:
    counts = [count for data in pairs for point in data.folder.plan["points"] if (count := data.due(point))] or [0]
    most = formatting.count(max(counts), "repeat")
    return most if min(counts) == max(counts) else f"{min(counts)} to {most}"


class PairReport:
    """What a report says of one pair."""

    def __init__(self, data: Measurements, with_reference: bool | None, is_running: bool) -> None:
        self.pair, self.id = data.pair, formatting.slug(data.pair["name"])
        self.figures = figures = shown_figures(data, figures_of(data))
        references = references_of(data, with_reference)
        for figure in figures:
            if figure.suite in references:
                references[figure.suite].lay_over(figure)
        # Each with the items of a testbed, as this run has them and as they were published.
        self.references = list({one.credit: (one, one.against(data)) for one in references.values()}.values())

        bounds = Bounds(data)
        for figure in figures:
            add_ceilings(figure, bounds)
        self.findings = findings_of(CheckContext(data, figures, references, bounds))
        cases = [case for one in self.findings for case in one.cases[:MOST_SPARKS]]
        self.sparks = {case.text: sparks_of(data, case.of) for case in cases if case.of and case.has_sparks}
        marks, listings, losses = marks_of(self.findings), Listings(data), Losslessness(data)
        together = Together([data])

        self.sections = [
            replace(figure_section(one, marks), listings=listings.of(one), cpu_tables=cpu_tables(data, one))
            for one in figures
        ]
        self.sections += _details(data, marks, listings, losses, together)
        self.listings = list(listings.all.values())

        answer = answer_of(data, figures, marks)
        self.verdicts, self.headlines = verdicts_of(data), headlines_of(data, figures, marks)
        stated = [one.sentence for one in self.headlines if one.sentence][:MOST_HEADLINES]
        found = [*answer.sentences, *stated, *reasons(bounds, self.headlines, marks), *answer.caveats]
        self.sentences = [*judgement(self.verdicts), *([] if _only_checks_links(data.folder) else found)]
        if _only_checks_links(data.folder) and any(map(rail_of, data.folder.plan["points"])):
            self.sentences = _of_links(Suspects([data], self.verdicts), self.sentences)
        self.sentences += [*together.sentences(), *losses.sentences()]
        # The figure that stands with the answer.
        self.lead = next((one for one in self.sections if one.chart and one.chart is answer.figure), None)
        # The flushes, and DDIO, if the page has to explain them.
        conditions = [one.result["conditions"] for one in data.measured]
        self.terms = {one["flush"] for one in conditions} | {
            "DDIO" for one in conditions if one["ddio"] in ("on", "off")
        }

        self.measured, self.planned = len(data.measured), len(data.planned)
        self.retried = sum((one.place_in(data.folder).path / "attempts").exists() for one in data.measured)
        shortfall = f"{self.measured} of the {self.planned} planned measurements have a number."
        self.shortfall = [shortfall] if self.measured < self.planned else []

        self.initiator, self.target = hosts.essentials(data.initiator), hosts.essentials(data.target)
        self.setup = hosts.side_by_side(hosts.describe(data.initiator), hosts.describe(data.target))
        self.trees = trees_of({name: data.folder.host(name) for name in hosts_of(data.pair)})
        self.variants, self.notices = variants_of(data), list(notices_of(data, is_running))


class Benchmarks:
    """The usual report, which has a part for each pair."""

    def __init__(self, pairs: list[Measurements], with_reference: bool | None, is_running: bool) -> None:
        self.parts = [PairReport(data, with_reference, is_running) for data in pairs]
        self.subtitle, self.suites = _headings(pairs, [figure for part in self.parts for figure in part.figures])
        self.repeats, self.emulated = _repeats_in_words(pairs), any(data.emulated for data in pairs)
        self.verdicts = [verdict for part in self.parts for verdict in part.verdicts]
        self.notices = [notice for part in self.parts for notice in part.notices]
        # What the terminal shows of it.
        self.answers = [
            f"{part.pair['name']}: {sentence}" if len(pairs) > 1 else sentence
            for part in self.parts
            for sentence in (*part.sentences, *part.shortfall, *_emulation(part.notices), *_losses(part.notices))
        ]


class Fabric:
    """Link checks of many pairs get one page of heat maps, and not a report each."""

    def __init__(self, pairs: list[Measurements], is_running: bool) -> None:
        records = dict(sorted(pairs[0].folder.manifest["hosts"].items()))
        self.hosts = {name: hosts.describe(one) for name, one in records.items()}
        self.ports, self.trees = (
            {name: list(map(hosts.nic, ports_of(one))) for name, one in records.items()},
            trees_of(records),
        )
        self.emulated = any(data.emulated for data in pairs)
        self.verdicts = [verdict for data in pairs for verdict in verdicts_of(data)]
        self.missed = [f"{one.pair}, {one}" for one in self.verdicts if one.status == MISSED]
        suspects, together = Suspects(pairs, self.verdicts), Together(pairs)
        self.maps, self.sections = suspects.maps, list(together.sections())
        self.sentences = [*_of_links(suspects, judgement(self.verdicts, with_pairs=True)), *together.sentences()]
        notices = dict.fromkeys(one for data in pairs for one in notices_of(data, is_running))
        self.notices = [one for one in notices if one.kind not in NOT_OF_A_FABRIC]
        self.answers = [*self.sentences, *_emulation(self.notices)]


class Tunings:
    """A screening gets one page of effects, and not a line for each of its settings."""

    def __init__(self, data: Measurements, is_running: bool) -> None:
        self.screening, self.pair = Screening(data), data.pair
        self.emulated = data.emulated
        self.gains, self.sections = list(self.screening.gains()), list(self.screening.sections())
        self.sentences, self.verdicts = [*self.gains, *self.screening.sentences()], list[Verdict]()
        self.notices = list(notices_of(data, is_running))
        self.answers = [*self.sentences, *_emulation(self.notices)]


class Cuts:
    """A run that cuts the power gets one page of verdicts."""

    def __init__(self, pairs: list[Measurements], is_running: bool) -> None:
        self.emulated = any(data.emulated for data in pairs)
        self.verdicts = [verdict for data in pairs for verdict in verdicts_on_cuts(data)]
        self.outcomes = {data.pair["name"]: list(outcomes_of(data)) for data in pairs}
        self.setups = {
            data.pair["name"]: hosts.side_by_side(hosts.describe(data.initiator), hosts.describe(data.target))
            for data in pairs
        }
        self.conditions = {
            (data.pair["name"], one.point["id"]): one.result["conditions"] for data in pairs for one in data.measured
        }
        said = [
            f"{name}, {one.name}: {one.text}" if pairs[1:] else f"{one.name}: {one.text}"
            for name, own in self.outcomes.items()
            for one in own
            if one.verdict != NOT_TRIED
        ]
        further = dict.fromkeys(text for data in pairs for text in remarks(data, self.outcomes[data.pair["name"]]))
        self.sentences = [*judgement(self.verdicts)[:1], *said, *further]
        self.notices = list(dict.fromkeys(one for data in pairs for one in notices_of(data, is_running)))
        self.answers = [*self.sentences, *_emulation(self.notices)]


Report = Benchmarks | Fabric | Tunings | Cuts


def verdicts_in(data: Measurements) -> list[Verdict]:
    return verdicts_on_cuts(data) if "power_cuts" in data.folder.plan else verdicts_of(data)


def report_of(
    folder: RunFolder, measurements: list[Measurement], with_reference: bool | None = None, is_running: bool = False
) -> Report:
    """`with_reference` says whether to show published values, or is None to leave that to the medium."""
    pairs = by_pair(folder, measurements)
    if "factors" in folder.manifest["settings"].get("tuning", {}):
        return Tunings(pairs[0], is_running)
    if "power_cuts" in folder.plan:
        return Cuts(pairs, is_running)
    is_fabric = len(pairs) > 1 and _only_checks_links(folder)
    return Fabric(pairs, is_running) if is_fabric else Benchmarks(pairs, with_reference, is_running)
