"""Reports of runs with made-up numbers."""

import csv
import json
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
import yaml
from made_up import make_run
from made_up_hosts import hosts
from reading import Page, text

from plugins.module_utils.base.problem import Problem
from plugins.plugin_utils.analysis import listings
from plugins.plugin_utils.analysis.figures import figures_of
from plugins.plugin_utils.analysis.measurements import by_pair
from plugins.plugin_utils.analysis.reference import load_reference
from plugins.plugin_utils.analysis.styles import PALETTE
from plugins.plugin_utils.model.metrics import percentile
from plugins.plugin_utils.render.report import write_report
from plugins.plugin_utils.results.folder import RunFolder
from plugins.plugin_utils.results.locations import find_run

# The shell has the same engine, and starts no user interface.
BROWSER = shutil.which("chromium-headless-shell") or "chromium"
PLAIN_PDF = ("--no-pdf-header-footer", "--disable-pdf-tagging")
LINES = [{"label": "Reads", "series": "reads"}]
HOSTILE = '=1+1</text></svg><script>alert("$x^2$")</script>{{ 7*7 }}\x07'


def report(folder, with_reference=None):
    return Page(write_report(RunFolder(folder.path), with_reference)[0].read_text())


def figure(metric="lat_avg", **other):
    return {"title": "Mine", "sweep": "size", "metric": metric, "lines": LINES, **other}


def svg_of(folder, number=1):
    return ElementTree.parse(folder.path / f"figures/left--right/mine-{number:02}.svg").getroot()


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
        assert all(re.search("DDIO o(n|ff)", row[0]) for row in page.rows(name)[1:] if "published" not in row[0])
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
    assert "371 of 372" in sheets[0]
    for number in range(1, 31):
        (sheet,) = [sheet for sheet in sheets if f"Figure {number}. " in sheet]
        # Its last column and its last line are on the same sheet.
        assert re.search(rf"Figure {number}\. .*(256 KiB|64).*Commands and job files", sheet, re.DOTALL)
    assert "ioengine=librpma_gpspm_server" in printed.stdout


@pytest.mark.parametrize(
    ("medium", "asked", "laid"), [("NVDIMM", None, False), ("NVDIMM", True, True), ("Optane", False, False)]
)
def test_published_values_are_the_default_only_with_optane(suite, run_of, medium, asked, laid):
    suite |= {
        "reference": "rpma-2021-08-clx",
        "figures": [figure(number=4, lines=[{"label": "PMEM seq", "series": "reads"}])],
    }
    found = hosts()
    found["right"]["pmem"]["medium"] = medium
    assert ("Intel" in report(run_of(suite, found=found), asked).text) == laid


def test_repeats_give_a_mean_and_an_interval_and_a_missing_point_a_gap(suite, run_of):
    def twist(use, repeat):
        failed = use["x"] == 8192 or (use["x"], repeat) == (16384, 2)
        return {"failure": "no"} if failed else {"slowdown": repeat}

    suite["figures"] = [figure()]
    folder = run_of(suite, repeats=3, twist=twist)
    # 2.6486 usec times 1, 2 and 3: the mean is divided and multiplied by exp(4.303 / 2 / sqrt(3)).
    assert report(folder).rows("Figure 1")[1][1:] == ["5.30 N 1.53 to 18.34", "failed", "7.39 N 0.0129 to 4,243 (n=2)"]
    paths = svg_of(folder).iterfind(".//{*}path[@clip-path]")
    (line,) = [one.get("d") for one in paths if "#0072b2; stroke-width: 1.5" in one.get("style")]
    assert (line.count("M"), line.count("L")) == (2, 0)


def test_a_mixed_load_shows_read_write_and_total(suite, run_of):
    suite["series"]["reads"]["parameters"]["rw"] = "rw"
    suite["figures"] = [figure(metric) for metric in ("bw_avg", "lat_avg", "lat_pctl_99")]
    page = report(run_of(suite))

    def parts(name):
        return [float(page.cell(name, f"Reads {part}", "4 KiB")) for part in ("read", "write", "total")]

    read, write, total = parts("Figure 1")
    assert total == pytest.approx(read + write, abs=0.011)
    read, write, total = parts("Figure 2")
    assert total == pytest.approx(0.7 * read + 0.3 * write, abs=0.011)
    # The slowest 1% of all are the slowest 3.3% of the writes.
    read, write, total = parts("Figure 3")
    assert 0.7 * read + 0.3 * write < 0.85 * write < total < write


def test_a_percentile_is_the_bin_that_reaches_it():
    assert [percentile({3.0: 1, 1.0: 98, 2.0: 1}, level) for level in (50, 99, 99.9)] == [1, 2, 3]


def test_a_suite_of_ones_own_gets_every_kind_of_figure(suite, run_of):
    kinds = [
        figure(kind="bars"),
        figure(kind="box"),
        figure("lat", kind="histogram", at=["4k"]),
        figure(kind="histogram"),
    ]
    suite["figures"] = kinds
    folder = run_of(
        suite, repeats=5, twist=lambda use, repeat: {"failure": "no"} if use["x"] == 8192 else {"slowdown": repeat**2}
    )
    page = report(folder)
    bars = [
        one for one in svg_of(folder).iterfind(".//{*}path[@clip-path]") if PALETTE["blue"].color in one.get("style")
    ]
    assert len(bars) == 2
    # 2.6486 usec times 1, 4, 9, 16 and 25.
    assert page.cell("Figure 2", "Reads", "4 KiB") == "23.84 N 10.59 to 42.38"
    ((label, *shares),) = page.rows("Figure 3")[1:]
    assert label.startswith("Reads, 4 KiB")
    assert sum(map(float, shares)) == pytest.approx(100, abs=0.1)
    assert page.rows("Figure 4")[1][1:3] == ["40.00", "20.00"]
    assert page.rows("Figure 4")[2][1] == "failed"


def test_a_suite_without_figures_gets_some(suite, run_of):
    page = report(run_of(suite))
    assert [page.rows(name)[0][0] for name in page.figures] == ["Mean latency (µs)", "Bandwidth (Gb/s)"]
    assert page.notices() == ["Complete Nothing failed, was skipped, drifted or was emulated."]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"figures": [figure("lat_mean")]}, "Did you mean lat_m"),
        ({"figures": [figure("lat")]}, "no metric 'lat'"),
        ({"figures": [figure(at=["5k"])]}, "no bs in sweep size of '5k'"),
        ({"figures": [figure(), figure(number=1)]}, "Two figures have the number 1"),
        ({"headlines": [{"title": "t", "series": "raeds", "sweep": "size", "metric": "iops"}]}, "Did you mean reads"),
        ({"reference": "mine"}, "no reference 'mine'"),
    ],
)
def test_what_could_not_be_drawn_is_refused_before_the_run(suite, plan_of, change, message):
    with pytest.raises(Problem, match=message):
        plan_of(suite | change)


def test_what_was_skipped_drifted_or_emulated_comes_first(suite, run_of):
    suite["series"]["dram"] = {"tool": "fio", "parameters": {"method": "apm", "memory": "dram", "rw": "read"}}
    found = hosts()
    found["right"]["pmem"] = {"device": None}
    found["left"]["system"]["virtual_machine"] = True
    found["left"]["audit"]["settings"] = [
        {"setting": "the MTU", "wanted": "4200", "found": "1500", "status": "differs"}
    ]
    folder = run_of(suite, found=found)
    notices = report(folder).notices()
    assert [notice.split()[0] for notice in notices] == ["Emulated", "Skipped", "Drifted"]
    assert "The target has no PMem" in notices[1]
    assert "On left, the MTU is 1500, and was to be 4200" in notices[2]
    assert "EMULATED" in text(svg_of(folder))


def stored(change):
    def damage(path):
        result = json.loads(path.read_text())
        change(result)
        path.write_text(json.dumps(result))

    return damage


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.write_text(path.read_text()[:200]),
        lambda path: path.write_bytes(b"\xff\x00"),
        lambda path: path.unlink(),
        stored(lambda result: result["metrics"][0].update(value="2.5")),
        stored(lambda result: result["metrics"][0].update(value=float("nan"))),
        stored(lambda result: result.pop("conditions")),
        stored(lambda result: result.update(client=[])),
    ],
)
def test_a_damaged_point_is_named_and_the_rest_is_reported(suite, run_of, damage):
    suite["figures"] = [figure()]
    folder = run_of(suite)
    point = folder.plan["points"][1]["id"]
    damage(folder.point_folder("left--right", point).path / "result.json")
    page = report(folder)
    assert re.match(rf"(Damaged|Missing) reads, size, 8 KiB \({point}\)", page.notices()[0])
    assert page.rows("Figure 1")[1][1:] == ["2.65", page.notices()[0].split()[0].lower(), "3.69"]


def test_damaged_raw_output_is_named_and_draws_no_histogram(suite, run_of):
    suite["figures"] = [figure("lat", kind="histogram", at=[4096])]
    folder = run_of(suite)
    report(folder)
    raw = folder.point_folder("left--right", folder.plan["points"][0]["id"]).path / "client.stdout"
    raw.write_text(re.sub(r'("bins": \{\s*"\d+": )', r"\g<1>1", raw.read_text()))
    page = report(folder)
    assert "does not add up" in page.notices()[0]
    assert "Nothing was measured" in text(page.figures["Figure 1"])
    assert not list(folder.path.glob("figures/*/*.svg"))


def test_text_from_hosts_and_users_stays_text(suite, run_of):
    suite |= {
        "title": HOSTILE,
        "figures": [figure(title=HOSTILE, lines=[{"label": f"_{HOSTILE[:30]}", "series": "reads"}])],
    }
    found = hosts()
    found["right"]["system"]["cpu"]["model"] = found["right"]["pmem"]["medium"] = found["right"]["fio"]["binary"] = (
        HOSTILE
    )
    folder = run_of(suite, found=found, twist=lambda use, _: {"failure": HOSTILE} if use["x"] == 8192 else None)
    page = report(folder)
    assert page.root.find(".//script") is None
    assert page.text.count(HOSTILE[:-1]) >= 8
    assert HOSTILE[:-1] in text(svg_of(folder))
    assert "_=1+1</text>" in text(svg_of(folder))
    with (folder.path / "results.csv").open() as table:
        assert {row["medium"] for row in csv.DictReader(table)} == {f"'{HOSTILE}"}


def test_a_link_among_the_job_files_is_not_followed(suite, run_of, tmp_path):
    folder = run_of(suite)
    (tmp_path / "key").write_text("a secret")
    (folder.point_folder("left--right", folder.plan["points"][0]["id"]).path / "client.job").symlink_to(
        tmp_path / "key"
    )
    assert "a secret" not in report(folder).text


def test_job_files_that_do_not_line_up_are_given_one_by_one():
    assert listings.merged([("1", "a=1\nb"), ("2", "a=2\nb")], "\n") == "a={1 | 2}\nb"
    assert listings.merged([("1", "a=1"), ("2", "a=2\nb")], "\n") == "# 1\na=1\n# 2\na=2\nb"
    assert listings.merged([("1", "a=1"), ("1", "a=2")], "\n") == "# 1\na=1\n# 1\na=2"


def test_each_pair_has_its_own_figures(suite, run_of):
    suite["figures"] = [figure()]
    folder = run_of(suite, pairs=2)
    assert [one.get("id") for one in report(folder).body.iter("figure")] == [
        "left--right-mine-01",
        "left2--right-mine-01",
    ]


def test_a_run_is_found_by_name_by_path_or_as_the_latest(suite, run_of, tmp_path):
    old, new = run_of(suite, "zero"), run_of(suite, "one")
    results = old.path.parent
    assert [find_run(results, name).path for name in ("zero", str(old.path), "")] == [old.path, old.path, new.path]
    with pytest.raises(Problem, match="Did you mean zero"):
        find_run(results, "zerro")
    (old.path / "manifest.json").write_text(yaml.safe_dump({"format": 1}))
    with pytest.raises(Problem, match=r"manifest\.json cannot be read"):
        write_report(find_run(results, "zero"))
    (old.path / "manifest.json").write_text('{"format": 1}')
    with pytest.raises(Problem, match=r"manifest\.json is damaged"):
        write_report(find_run(results, "zero"))


@pytest.mark.parametrize("name", ["report.html", "figures/left--right/mine-01.svg"])
def test_only_an_earlier_report_is_replaced(suite, run_of, name):
    folder = run_of(suite)
    report(folder)
    report(folder)
    (folder.path / name).write_text("theirs")
    with pytest.raises(Problem, match="not from an earlier report"):
        report(folder)
    assert (folder.path / name).read_text() == "theirs"


def test_values_that_are_no_numbers_keep_the_suites_order(suite, run_of):
    suite["sweeps"] = {
        "first": {"x": "rw", "values": ["read", "randread"], "parameters": {"bs": 4096}},
        "second": {"x": "rw", "values": ["randread", "read"], "parameters": {"bs": 4096}},
    }
    assert report(run_of(suite)).rows("Figure 3")[0][1:] == ["rw randread", "rw read"]
