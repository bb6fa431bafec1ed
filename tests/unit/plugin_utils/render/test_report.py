"""The whole report of the suites read, write and mix, with made-up numbers."""

import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from made_up import make_run
from reading import Page, report, text

from plugins.plugin_utils.analysis.figures import figures_of
from plugins.plugin_utils.analysis.measurements import by_pair
from plugins.plugin_utils.analysis.reference import load_reference

# The shell has the same engine, and starts no user interface.
BROWSER = shutil.which("chromium-headless-shell") or "chromium"
PLAIN_PDF = ("--no-pdf-header-footer", "--disable-pdf-tagging")


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    def twist(use, _repeat):
        return (
            {"failure": "the link went"}
            if (use["series"], use["sweep"], use["x"]) == ("read-dram-seq", "lat", 16384)
            else None
        )

    folder = make_run(tmp_path_factory.mktemp("runs") / "whole", ["read", "write", "mix"], twist=twist)
    return folder, report(folder)


def test_all_30_figures_have_a_chart_a_file_a_table_and_their_job_files(whole):
    folder, page = whole
    first, *others = (int(name.split()[1]) for name in page.figures)
    assert others == [number for number in range(1, 31) if number != first]
    assert len([ElementTree.parse(path) for path in folder.path.glob("figures/*/*.svg")]) == 30
    for name, one in page.figures.items():
        assert one.find("svg") is not None
        assert re.search(r"\((µs|Gb/s)\)", page.rows(name)[0][0])
        measured = [row[0] for row in page.rows(name)[1:] if not re.search("published|^bound", row[0])]
        assert all(re.search("DDIO o(n|ff)", label) for label in measured)
        assert "numactl --cpunodebind=0 --membind=0 /opt/fio" in text(one)
    assert "numjobs={1 | 2 | 4 | 8 | 12 | 16 | 32 | 64}" in text(page.figures["Figure 18"])


def test_it_opens_with_the_testbed_the_headlines_and_what_failed(whole):
    opening = text(whole[1].body.find(".//section"))
    # 2 + 0.3 + 0.05 + 4096 * 8 / 94000 usec
    for fact in ("Made-up CPU", "100 Gb/s RoCEv2", "371 of 372", "Read from PMem 2.70 µs"):
        assert fact in opening
    assert re.search(r"Failed read-dram-seq, lat, 16 KiB \(\w+\): On right: the link went", opening)


def test_the_set_up_comes_from_the_manifest(whole):
    facts = whole[1].facts()
    for row in (["Firmware", "16.35.1012"], ["Version", "1.4.2"], ["spectre_v2", "Mitigation: Enhanced IBRS"]):
        assert row in facts
    assert ["Modules", "–", "6 × 256 GiB, firmware 01.02.00.5446"] in facts
    assert any(row[0].startswith("DRAM: 32 GiB, DDR4") and row[1].startswith("6, in CPU1_A1") for row in facts)


def test_every_published_value_is_beside_its_own_cell_with_the_ratio(whole):
    page = whole[1]
    shown = [cell for name in page.figures for row in page.rows(name) if "published" in row[0] for cell in row[1:]]
    assert len([cell for cell in shown if cell != "–"]) == len(load_reference("rpma-2021-08-clx").values) == 1088
    assert page.cell("Figure 4", "PMEM rand", "4 KiB") == "2.70"
    assert page.cell("Figure 4", "PMEM rand", "4 KiB", below=1) == "3.41 ×0.791"
    # Where nothing was measured, the published value does not step in.
    assert [page.cell("Figure 4", "DRAM seq", "16 KiB", below) for below in (0, 1)] == ["failed", "5.29"]
    assert ["fio", "fio-3.33", "fio-3.23-419-g79ae6"] in page.facts()
    assert "not measured here: 102.60 Gb/s on a link of 100 Gb/s (Figure 8" in page.text
    assert "Oksana Sałyk" in page.text
    assert "not measured here" in (whole[0].path / "figures/left--right/read-04.svg").read_text()


def test_figures_that_change_ddio_with_the_medium_say_so(whole):
    warned = [name for name, one in whole[1].figures.items() if "DDIO changes with the medium" in text(one)]
    assert warned == [f"Figure {number}" for number in (4, 5, 6, 9, 10, 11, 12, 13, 17, 18)]


def test_a_series_keeps_its_colour_and_shares_it_with_no_other_in_a_figure(whole):
    figures = figures_of(by_pair(whole[0])[0])
    colors = {(curve.series, curve.style.color) for one in figures for curve in one.curves}
    assert len(colors) == len(dict(colors))
    for one in figures:
        assert len({curve.style for curve in one.curves}) == len(one.curves)
        assert len({curve.style.color for curve in one.curves}) == len({curve.series for curve in one.curves})


def test_chromium_shows_and_prints_it_without_a_network(whole, tmp_path):
    def chromium(*options):
        quiet = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
        quiet += ["--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND"]
        # As root, and in containers, its sandbox does not start.
        own = ["--no-sandbox", f"--user-data-dir={tmp_path}/profile", "--enable-logging=stderr"]
        command = [BROWSER, *quiet, *own, *options, (whole[0].path / "report.html").as_uri()]
        return subprocess.run(command, capture_output=True, text=True, check=True, timeout=300)

    shown = chromium("--dump-dom", f"--print-to-pdf={tmp_path}/report.pdf", *PLAIN_PDF)
    # The page's own policy turns any request into a complaint there.
    assert "CONSOLE" not in shown.stderr
    page = Page(shown.stdout)
    assert len(page.body.findall(".//figure/svg")) == 30
    links = [value for one in page.root.iter() for name, value in one.attrib.items() if name.endswith(("href", "src"))]
    anchors = {f"#{one.get('id')}" for one in page.root.iter()}
    assert set(links) - anchors == {"data:,"}

    printed = subprocess.run(
        ["pdftotext", "-layout", tmp_path / "report.pdf", "-"], capture_output=True, text=True, check=True
    )
    sheets = printed.stdout.split("\f")
    assert "371 of the 372 planned" in sheets[0]
    for number in range(1, 31):
        (sheet,) = [sheet for sheet in sheets if f"Figure {number}. " in sheet]
        # Its last column and its last line are on the same sheet.
        assert re.search(rf"Figure {number}\. .*(256 KiB|64).*Commands and job files", sheet, re.DOTALL)
    assert "ioengine=librpma_gpspm_server" in printed.stdout
