"""Puts a run's report together, and writes it."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from ...module_utils.base.problem import Problem
from ..analysis import derived, formatting, variant_tables
from ..analysis.answers import answer_of
from ..analysis.expectations import MISSED, judgement, verdicts_of
from ..analysis.figures import figures_of
from ..analysis.findings.checks import findings_of, marks_of
from ..analysis.findings.context import CheckContext
from ..analysis.measurements import Measurements, by_pair
from ..analysis.reference import Reference, load_reference
from ..analysis.selections import is_selection, measured_series, shown_figures
from ..analysis.studies import fabric, steadiness
from ..analysis.studies.dirth import Dirth
from ..analysis.studies.procedures import chain_groups
from ..model.records import Manifest
from ..results.folder import RunFolder, write_whole
from ..tools.registry import find_tool
from . import hosts, junit, shares, summary
from .evidence import Listings
from .pages import SIGNATURE, render, render_figure
from .sections import DetailSection
from .svg import CREATOR
from .tables import Marks, cpu_tables
from .terms import terms_of
from .timeline_plot import plot

# For each finding.
MOST_PLOTS = 50


class Written(NamedTuple):
    path: Path
    damaged: list[str]
    # The sentences that open the report.
    answers: list[str]


def _references(data: Measurements, wanted: bool | None) -> dict[str, Reference]:
    """Returns each suite's published values. By default that needs Optane, as on other media ratios mean little."""
    if not (hosts.medium(data.target) == "Optane" if wanted is None else wanted):
        return {}
    return {
        suite["name"]: load_reference(suite["reference"])
        for suite in data.folder.plan["suites"]
        if "reference" in suite
    }


def _against(data: Measurements, reference: Reference) -> list[tuple[str, str, str]]:
    timed = [point["parameters"] for point in data.folder.plan["points"] if point["tool"] == reference.tool]
    ours = hosts.essentials(data.target)
    for item, value in hosts.essentials(data.initiator).items():
        if item not in ("Medium", "Interleave") and value != ours[item]:
            ours[item] = f"target: {ours[item]}; initiator: {value}"
    ours[f"Time per {reference.tool} point"] = formatting.distinct(
        f"{one['ramp']} s ramp, {'up to ' if 'steady_rule' in one else ''}{one['runtime']} s measured" for one in timed
    )
    return [(item, ours.get(item) or "–", theirs) for item, theirs in reference.testbed.items()]


def _detail_sections(data: Measurements, marks: Marks, listings: Listings) -> dict[str, DetailSection]:
    """Returns the sections that go beside the figures, by their ids."""
    sections = [
        *variant_tables.detail_sections(data, marks),
        *derived.detail_sections(data, marks),
        *shares.detail_sections(data, marks),
    ]
    for group in chain_groups(data):
        sections += [*Dirth(data, group, marks, listings).sections(), *steadiness.detail_sections(data, group)]
    return {formatting.slug(f"{one.suite}-detail-{place:02}"): one for place, one in enumerate(sections, start=1)}


def _part(data: Measurements, with_reference: bool | None, is_running: bool) -> dict[str, Any]:
    """All that is said of one pair."""
    figures, references, listings = (
        shown_figures(data, figures_of(data)),
        _references(data, with_reference),
        Listings(data),
    )
    for figure in figures:
        if figure.suite in references:
            references[figure.suite].lay_over(figure)
    findings = findings_of(CheckContext(data, figures, references))
    marks = marks_of(findings)
    answer, verdicts = answer_of(data, figures, marks), verdicts_of(data)
    checks_links = all(find_tool(point["tool"]).checks_links for point in data.folder.plan["points"])
    return {
        "pair": data.pair,
        "id": formatting.slug(data.pair["name"]),
        "emulated": data.emulated,
        "target": hosts.essentials(data.target),
        "initiator": hosts.essentials(data.initiator),
        "counts": Counter(entry.result["status"] for entry in data.entries),
        "planned": len(data.entries),
        "shortfall": _shortfall(data),
        "retried": summary.retried(data),
        "headlines": summary.headlines_of(data, figures, marks),
        "answer": answer._replace(sentences=[*judgement(verdicts), *([] if checks_links else answer.sentences)]),
        "verdicts": verdicts,
        "terms": terms_of(data),
        "findings": findings,
        "plots": {
            case.text: plot(data, case.entry) for one in findings for case in one.cases[:MOST_PLOTS] if case.entry
        },
        "cpu_tables": {figure.id: cpu_tables(data, figure) for figure in figures},
        "variants": summary.variants_of(data),
        "setup": hosts.side_by_side(hosts.describe(data.initiator), hosts.describe(data.target)),
        "references": {one.credit: (one, _against(data, one)) for one in references.values()}.values(),
        "rendered_figures": [render_figure(figure, len(data.folder.repeats), marks) for figure in figures],
        "listings": {figure.id: listings.of(figure) for figure in figures},
        "sections": _detail_sections(data, marks, listings),
        "all_listings": listings.all.values(),
        # Last, when all has been read that could turn out damaged.
        "notices": summary.notices_of(data, listings.lacking, is_running),
    }


def _shortfall(data: Measurements) -> list[str]:
    measured, planned = len(data.measured), len(data.entries)
    if measured == planned:
        return []
    return [f"{measured} of the {planned} planned measurements have a number."]


def _emulation(notices: Iterable[summary.Notice]) -> list[str]:
    return [f"Emulated: {notice.text}" for notice in notices if notice.kind == "Emulated"]


def _minute(stamp: str) -> str:
    return datetime.fromisoformat(stamp).strftime("%Y-%m-%d %H:%M UTC")


def require_ours(path: Path, sign: str) -> None:
    if path.exists() and not (path.is_file() and sign.encode() in path.read_bytes()):
        raise Problem(f"{path} exists, and is not from an earlier report.", "Move it away, and run report.yml.")


def _headings(pairs: list[Measurements], parts: list[dict[str, Any]]) -> tuple[str, dict[str, str]]:
    """The page's subtitle, and each suite's heading. A suite's title may name loads that a selection left out."""
    titles = {suite["name"]: suite.get("title", suite["name"]) for suite in pairs[0].folder.plan["suites"]}
    figures = [rendered.figure for part in parts for rendered in part["rendered_figures"]]
    if is_selection(pairs[0]):
        series = [name.partition("@")[0] for figure in figures for name in measured_series(figure)]
        return f"Series {formatting.listing(series)}" if series else "No series", {
            name: f"Results of the suite {name}" for name in titles
        }
    measured = {use["suite"] for data in pairs for entry in data.measured for use in entry.point["uses"]}
    return " · ".join(title for name, title in titles.items() if name in measured) or "Nothing measured", titles


def _heading(manifest: Manifest) -> dict[str, Any]:
    return {
        "run": manifest["run"],
        "started": _minute(manifest["started"][0]),
        "finished": manifest["finished"] and _minute(manifest["finished"]),
        "profile": manifest["settings"]["profile"],
        "note": manifest["settings"].get("note", ""),
    }


def _write_fabric(folder: RunFolder, pairs: list[Measurements], is_running: bool) -> Written:
    """Many pairs get one page of heat maps, and not a report each."""
    verdicts = [verdict for data in pairs for verdict in verdicts_of(data)]
    maps, judged = fabric.heat_maps(pairs, verdicts), judgement(verdicts, with_pairs=True)
    answers = [*judged[:1], *fabric.outliers(pairs, maps, verdicts), *judged[1:]]
    notices = dict.fromkeys(
        one
        for data in pairs
        for one in summary.notices_of(data, set(), is_running)
        if one.kind not in ("Failed", "Missing")
    )
    page = render(
        "fabric.html.j2",
        **_heading(folder.manifest),
        emulated=any(data.emulated for data in pairs),
        pairs=len(pairs),
        hosts={name: hosts.describe(one) for name, one in sorted(folder.manifest["hosts"].items())},
        notices=[one for one in notices if one.kind not in ("Not tuned", "Drifted", "Warning")],
        answers=answers,
        maps=maps,
        missed=[f"{one.pair}, {one}" for one in verdicts if one.status == MISSED],
    )
    require_ours(folder.path / "report.html", SIGNATURE)
    junit.write(folder, verdicts)
    write_whole(folder.path / "report.html", page)
    damaged = [one.text for one in notices if one.kind == "Damaged"]
    return Written(folder.path / "report.html", damaged, [*answers, *_emulation(notices)])


def write_report(folder: RunFolder, with_reference: bool | None = None, is_running: bool = False) -> Written:
    pairs = by_pair(folder)
    if fabric.is_fabric(pairs):
        return _write_fabric(folder, pairs, is_running)
    manifest, parts = folder.manifest, [_part(data, with_reference, is_running) for data in pairs]
    subtitle, suites = _headings(pairs, parts)
    charts = {
        folder.path / "figures" / part["id"] / f"{figure.id}.svg": chart
        for part in parts
        for figure, chart, _ in part["rendered_figures"]
    }
    charts |= {
        folder.path / "figures" / part["id"] / f"{name}.svg": section.chart
        for part in parts
        for name, section in part["sections"].items()
    }
    require_ours(folder.path / "report.html", SIGNATURE)
    for path in charts:
        require_ours(path, f"<dc:title>{CREATOR}</dc:title>")
    junit.write(folder, [verdict for part in parts for verdict in part["verdicts"]])
    for path, chart in charts.items():
        if chart:
            write_whole(path, chart.svg)
        else:
            # An earlier report may have drawn what has since been damaged.
            path.unlink(missing_ok=True)
    page = render(
        "report.html.j2",
        **_heading(manifest),
        starts=len(manifest["started"]),
        repeats=len(folder.repeats),
        subtitle=subtitle,
        suites=suites,
        parts=parts,
        folded=hosts.ALL_BIOS_ATTRIBUTES,
    )
    write_whole(folder.path / "report.html", page)
    notices = [notice for part in parts for notice in part["notices"] if notice.kind == "Damaged"]
    answers = [
        formatting.printable(f"{part['pair']['name']}: {sentence}" if len(parts) > 1 else sentence)
        for part in parts
        for sentence in (*part["answer"].sentences, *part["shortfall"], *_emulation(part["notices"]))
    ]
    return Written(folder.path / "report.html", ["\n  ".join([one.text, *one.details]) for one in notices], answers)
