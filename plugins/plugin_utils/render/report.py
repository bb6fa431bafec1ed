"""Draws a run's report and the page of memory populations, and writes their files."""

from pathlib import Path
from typing import NamedTuple

from ...module_utils.base.problem import Problem
from ..analysis import hosts
from ..analysis.findings.checks import LIMITS
from ..analysis.formatting import printable
from ..analysis.report import Cuts, Fabric, Report, Tunings, report_of
from ..analysis.studies.populations import Populations
from ..model.records import Manifest
from ..results.files import write_whole
from ..results.folder import CHARTS, CUT_TABLE, REPORT, RunFolder
from ..results.measurements import Measurement, measurements_of
from ..results.reported import record_report
from . import durability, junit, replays, tuning
from .charts import charts_of
from .pages import SIGNATURE, render
from .svg import CREATOR

POPULATIONS = "populations.html"
# The text of each file by its name. None stands for a chart that has nothing to show.
Files = dict[str, str | None]


class Written(NamedTuple):
    path: Path
    damaged: list[str]
    # The sentences that open the report.
    answers: list[str]


def draw_report(report: Report, manifest: Manifest) -> Files:
    values = {"manifest": manifest, **vars(report)}
    if isinstance(report, Fabric):
        return {REPORT: render("fabric.html.j2", **values)}
    if isinstance(report, Cuts):
        return {CUT_TABLE: durability.table_of(report), REPORT: render("durability.html.j2", **values)}
    if isinstance(report, Tunings):
        charts = charts_of(report.sections)
        drawn: Files = {f"{CHARTS}/{one.id}.svg": chart.svg for one, chart in charts.items()}
        return {**drawn, **tuning.files_of(report), REPORT: render("tuning.html.j2", **values, charts=charts)}
    sections = {f"{CHARTS}/{part.id}/{one.id}.svg": one for part in report.parts for one in part.sections}
    charts = charts_of(sections.values())
    page = render("report.html.j2", **values, charts=charts, limits=LIMITS, folded=hosts.ALL_BIOS_ATTRIBUTES)
    return {**{name: charts[one].svg if one in charts else None for name, one in sections.items()}, REPORT: page}


def _require_all_ours(folder: Path, files: Files) -> None:
    for name in files.keys() - {tuning.TABLE, tuning.VARIABLES, CUT_TABLE}:
        path, sign = folder / name, f"<dc:title>{CREATOR}</dc:title>" if name.endswith(".svg") else SIGNATURE
        sign = ",".join(replays.COLUMNS) if name == replays.TABLE else sign
        if path.exists() and not (path.is_file() and sign.encode() in path.read_bytes()):
            raise Problem(f"{path} exists, and is not from an earlier report.", "Move it away, and run report.yml.")


def _write(folder: Path, files: Files) -> None:
    for name, text in files.items():
        if text is None:
            # An earlier report may have drawn what has since been damaged.
            (folder / name).unlink(missing_ok=True)
        else:
            write_whole(folder / name, text)


def write_report(
    folder: RunFolder,
    with_reference: bool | None = None,
    is_running: bool = False,
    read: list[Measurement] | None = None,
) -> Written:
    """`read` has the run's measurements if the caller has read them already."""
    measurements = read or measurements_of(folder)
    report = report_of(folder, measurements, with_reference, is_running)
    files = draw_report(report, folder.manifest) | replays.files_of(measurements)
    _require_all_ours(folder.path, files)
    junit.write(folder, report.verdicts)
    _write(folder.path, files)
    record_report(folder, measurements)
    damaged = ["\n  ".join([one.text, *one.details]) for one in report.notices if one.kind == "Damaged"]
    return Written(folder.path / REPORT, damaged, list(map(printable, report.answers)))


def write_populations(folder: Path, populations: Populations) -> Path:
    charts = charts_of(populations.sections)
    files: Files = {f"populations-{one.id}.svg": chart.svg for one, chart in charts.items()}
    files[POPULATIONS] = render("populations.html.j2", **populations._asdict(), charts=charts)
    _require_all_ours(folder, files)
    _write(folder, files)
    return folder / POPULATIONS
