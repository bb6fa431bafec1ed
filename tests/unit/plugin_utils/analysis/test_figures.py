"""The figures of a suite, and the tables under them."""

import random

import pandas as pd
import pytest
from made_up_hosts import change, hosts
from matplotlib.axes import Axes
from matplotlib.cbook import boxplot_stats
from reading import figure, report, svg_of

from plugins.module_utils.base.problem import Problem
from plugins.plugin_utils.analysis.figures import figures_of
from plugins.plugin_utils.analysis.measurements import by_pair
from plugins.plugin_utils.analysis.records import Cell, Section
from plugins.plugin_utils.analysis.styles import PALETTE
from plugins.plugin_utils.model.metrics import percentile
from plugins.plugin_utils.render.charts import charts_of


@pytest.mark.parametrize(
    ("medium", "asked", "laid"), [("NVDIMM", None, False), ("NVDIMM", True, True), ("Optane", False, False)]
)
def test_published_values_are_the_default_only_with_optane(suite, run_of, medium, asked, laid):
    suite |= {
        "reference": "rpma-2021-08-clx",
        "figures": [figure(number=4, lines=[{"label": "PMEM seq", "series": "reads"}])],
    }
    found = hosts()
    change(found["right"], pmem={"medium": medium})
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
    assert sum(float(one.split()[0]) for one in shares) == pytest.approx(100, abs=0.1)
    assert page.rows("Figure 4")[1][1:3] == ["40.00", "20.00"]
    assert page.rows("Figure 4")[2][1] == "failed"


@pytest.mark.parametrize("count", [1, 2, 5, 40])
def test_a_box_has_the_quartiles_and_outliers_that_matplotlib_would_give_it(count):
    chance = random.Random(count)
    values = [chance.lognormvariate(0, 1) for _ in range(count)]
    cell, (theirs,) = Cell(by_repeat=dict(enumerate(values))), boxplot_stats(values)
    assert cell.quartiles == pytest.approx([theirs["q1"], theirs["med"], theirs["q3"]])
    assert sorted(cell.outliers) == sorted(theirs["fliers"])
    assert cell.outliers or count < 40


def test_a_suite_without_figures_gets_some(suite, run_of):
    page = report(run_of(suite))
    assert [page.rows(name)[0][0] for name in page.figures] == ["Mean latency (µs)", "Bandwidth (Gb/s)"]
    assert page.notices() == ["Complete Nothing failed, was skipped, drifted or was emulated."]


@pytest.mark.parametrize(
    ("other", "message"),
    [
        ({"figures": [figure("lat_mean")]}, "Did you mean lat_m"),
        ({"figures": [figure("lat")]}, "no metric 'lat'"),
        ({"figures": [figure(at=["5k"])]}, "no bs in sweep size of '5k'"),
        ({"figures": [figure(), figure(number=1)]}, "Two figures have the number 1"),
        ({"headlines": [{"title": "t", "series": "raeds", "sweep": "size", "metric": "iops"}]}, "Did you mean reads"),
        ({"reference": "mine"}, "no reference 'mine'"),
    ],
)
def test_what_could_not_be_drawn_is_refused_before_the_run(suite, plan_of, other, message):
    with pytest.raises(Problem, match=message):
        plan_of(suite | other)


def test_values_that_are_no_numbers_keep_the_suites_order(suite, run_of):
    suite["sweeps"] = {
        "first": {"x": "rw", "values": ["read", "randread"], "parameters": {"bs": 4096}},
        "second": {"x": "rw", "values": ["randread", "read"], "parameters": {"bs": 4096}},
    }
    assert report(run_of(suite)).rows("Figure 3")[0][1:] == ["rw randread", "rw read"]


@pytest.mark.parametrize(
    ("declared", "along"),
    [({}, "y"), ({"kind": "bars"}, "y"), ({"kind": "box"}, "y"), ({"kind": "histogram"}, "x"), ({"x": "iops"}, "xy")],
)
def test_every_kind_of_figure_has_the_error_bars_of_summary_csv(suite, run_of, monkeypatch, declared, along):
    suite["figures"] = [figure("lat_pctl_99", **declared)]
    folder, drawn = run_of(suite, repeats=4, noise=0.1, x="bs=4k"), {}

    def errorbar(_axes, x, y, **look):
        for axis, (middle,) in (("x", x), ("y", y)):
            if f"{axis}err" in look:
                (down,), (up,) = look[f"{axis}err"]
                drawn[axis] = [middle, middle - down, middle + up]

    monkeypatch.setattr(Axes, "errorbar", errorbar)
    report(folder)
    summary = pd.read_csv(folder.path / "summary.csv").set_index("metric")[["mean", "low", "high"]]
    due = zip(reversed(along), ("lat_pctl_99", "iops"), strict=False)
    assert drawn == {axis: pytest.approx(list(summary.loc[metric])) for axis, metric in due}


def test_the_bins_of_latencies_have_intervals_once_there_are_repeats(suite, run_of):
    suite["figures"] = [figure("lat", kind="histogram")]
    for repeats in (1, 4):
        folder = run_of(suite, f"of{repeats}", repeats=repeats, noise=0.02, x="bs=4k")
        assert (" to " in report(folder).rows("Figure 1")[1][2]) == (repeats > 1)
        bands = [
            one for one in svg_of(folder).iterfind(".//{*}path[@clip-path]") if "opacity: 0.25" in one.get("style")
        ]
        assert len(bands) == (repeats > 1)


def test_another_run_that_is_laid_over_a_figure_has_its_error_bars_too(suite, run_of, monkeypatch):
    runs = (run_of(suite, name, repeats=4, noise=0.1, x="bs=4k") for name in ("new", "old"))
    (new, old), drawn = (figures_of(*by_pair(one))[0] for one in runs), []
    new.curves[0].beside = old.curves[0].cells
    monkeypatch.setattr(Axes, "errorbar", lambda _axes, _x, y, **look: drawn.append(y[0] + look["yerr"][1][0]))
    charts_of([Section("mine", "Both", [], chart=new)])
    assert drawn == pytest.approx([one.curves[0].cells[4096].interval.high for one in (new, old)])
