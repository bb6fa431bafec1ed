"""What bounds a point, on made-up hardware and on Intel's published numbers."""

import csv
from collections import Counter

import pytest
from made_up import make_run
from made_up_hosts import change, hosts
from reading import report

from plugins.plugin_utils.analysis.bounds import Bound, Bounds
from plugins.plugin_utils.analysis.ceilings import Ceiling
from plugins.plugin_utils.analysis.figures import figures_of
from plugins.plugin_utils.analysis.measurements import by_pair
from plugins.plugin_utils.analysis.reference import load_reference
from plugins.plugin_utils.analysis.report import report_of
from plugins.plugin_utils.plan.references import references_of
from plugins.plugin_utils.results.measurements import measurements_of

READS = {"method": "apm", "memory": "dram", "rw": "read", "bs": "4KiB", "threads": 1}


def answer(folder):
    return " ".join(report_of(folder, measurements_of(folder)).answers)


def bounds_in(folder):
    with (folder.path / "summary.csv").open() as table:
        rows = [row for row in csv.DictReader(table) if row["metric"] == "bw_avg"]
    return {int(row["x"]): (row["bound"], float(row["of_bound"])) for row in rows}


@pytest.fixture
def by_depth(run_of):
    """One operation takes 2.35 µs, and the link carries 94 Gb/s."""

    def run(depths, slowdown=1, **other):
        suite = {"name": "mine", "sweeps": {"depth": {"x": "iodepth", "values": depths}}}
        suite["series"] = {"reads": {"tool": "fio", "parameters": READS}}
        suite["headlines"] = [
            {"title": "Reads", "series": "reads", "sweep": "depth", "metric": "bw_avg", "at": depths[-1]}
        ]
        return run_of(suite, twist=lambda use, _: {"slowdown": slowdown if use["x"] > 1 else 1}, **other)

    return run


def test_few_operations_wait_for_the_round_trip_and_many_for_the_link(by_depth):
    folder = by_depth([1, 16, 2])
    assert bounds_in(folder) == {
        1: ("round trip", pytest.approx(100, abs=0.2)),
        2: ("round trip", pytest.approx(100, abs=0.2)),
        16: ("link", pytest.approx(95.9, abs=0.2)),
    }
    assert (
        "At 4 KiB, reads with one thread of depth 2 is limited by the round trip of 2.35 µs. "
        "About 8 operations in flight would fill the link."
    ) in answer(folder)
    assert "round trip" in report(folder).text


def test_a_point_far_below_all_ceilings_is_unexplained(by_depth):
    folder = by_depth([1, 2], slowdown=2)
    assert bounds_in(folder)[2] == ("unexplained", pytest.approx(50, abs=0.2))
    assert "is not explained by any known ceiling: it reaches 50% of the lowest" in answer(folder)


def test_a_point_above_a_ceiling_is_a_finding_and_has_no_bound(by_depth):
    folder = by_depth([1, 2], slowdown=0.5)
    assert bounds_in(folder)[2][0] == "unexplained"
    assert "V" in report(folder).findings()
    assert "V" not in report(by_depth([1, 2], name="sound")).findings()


def test_a_narrow_slot_is_the_bound(by_depth):
    found = hosts()
    hop = {"pci": "0000:18:00.0", "width": 4, "speed": 8.0, "max_width": 16, "max_speed": 8.0}
    port = {"interface": "ens1", "speed_mbps": 100000, "most_mbps": 100000, "wanted_mbps": None, "wanted_width": None}
    change(found["right"], link={"physical_ports": [port | {"pcie": [hop]}]})
    folder = by_depth([1, 16], slowdown=94 / 27, found=found)
    assert bounds_in(folder)[16][0] == "pcie"
    assert "x4 at 8 GT/s at 0000:18:00.0 of right" in answer(folder)


def test_a_queueing_discipline_does_not_bound_a_real_rdma_nic_but_is_listed(by_depth):
    found = hosts()
    for host in found.values():
        change(host, link={"queueing": "tbf rate 8Mbit", "shaped_mbps": 8})
    folder = by_depth([1, 16], found=found)
    assert bounds_in(folder)[16][0] == "link"
    page = report(folder)
    assert "tbf rate 8Mbit" in page.text
    assert "V" not in page.findings()


@pytest.mark.parametrize(
    ("ceilings", "kind"),
    [
        # A full link lengthens the round trip, and can keep a CPU busy.
        ({"round trip": 10, "link": 10.5}, "link"),
        ({"target cpu": 10, "link": 10.5}, "link"),
        ({"round trip": 10, "link": 11.5}, "round trip"),
        ({"target cpu": 10.2, "link": 100}, "target cpu"),
        ({"offered": 10, "round trip": 30}, "offered"),
        ({"medium": 11.8, "link": 100}, "unexplained"),
        ({}, "unexplained"),
    ],
)
def test_which_of_several_near_ceilings_is_the_cause(ceilings, kind):
    assert Bound(10, sorted(Ceiling(gbps, name, "") for name, gbps in ceilings.items())).kind == kind


def test_the_references_that_a_plan_lacks_are_added_beside_it(run_of, suite):
    suite["series"]["reads"]["parameters"] |= {"threads": 2}
    points = run_of(suite).plan["points"]
    ids, added = references_of(points)
    assert Counter((one["tool"], one["parameters"].get("threads")) for one in added) == {
        ("fio", 1): 3,
        ("fio_memory", 8): 1,
    }
    assert all(one["parameters"]["runtime"] <= 2 and one["parameters"]["rw"] == "read" for one in added)
    assert [sorted(ids[one["id"]]) for one in points] == [["medium", "round trip"]] * 3


def test_the_answer_holds_each_percentile_that_a_suite_asks_for_idle_against_busy(run_of):
    series = {name: {"tool": "fio", "parameters": READS} for name in ("idle", "busy")}
    series["busy"]["parameters"] = READS | {"target_cpu_load": 75}
    lines = [{"label": name, "series": name} for name in series]
    suite = {"name": "mine", "sweeps": {"size": {"x": "bs", "values": ["4KiB"]}}, "series": series}
    levels = ("99", "99.9", "99.99")
    suite["figures"] = [{"title": one, "sweep": "size", "metric": f"lat_pctl_{one}", "lines": lines} for one in levels]
    folder = run_of(suite, repeats=4, noise=0.01, twist=lambda use, _: {"slowdown": 1 + (use["series"] == "busy")})
    sentences = report_of(folder, measurements_of(folder)).answers
    for level in levels:
        (own,) = [one for one in sentences if f" {level}th percentile" in one and "busy" in one and "idle" in one]
        assert "95% interval" in own


def test_four_fifths_of_intels_bandwidths_are_explained(tmp_path):
    """The made-up tools are slowed until each of them prints the published number."""
    published, slowdowns = load_reference("rpma-2021-08-clx"), {}
    (data,) = by_pair(make_run(tmp_path / "made-up", ["read", "write"]))
    wanted = {}
    for figure in (one for one in figures_of(data) if one.metric in ("lat_avg", "bw_avg")):
        published.lay_over(figure)
        for curve in figure.curves:
            for x, theirs in curve.beside.items():
                use, ratio = curve.points[x]["uses"][0], theirs.mean / curve.cells[x].mean
                slowdowns[use["series"], use["sweep"], x] = ratio if figure.metric == "lat_avg" else 1 / ratio
                if figure.metric == "bw_avg" and curve.points[x]["tool"] == "fio":
                    wanted[curve.points[x]["id"], figure.x_name] = theirs.mean

    def twist(use, _repeat):
        return {"slowdown": slowdowns.get((use["series"], use["sweep"], use["x"]), 1)}

    (data,) = by_pair(make_run(tmp_path / "published", ["read", "write"], twist=twist))
    # Intel measured a point that two sweeps share twice, and each of its numbers is judged.
    of = Bounds(data).of
    bounds = [of(data.folder.points[name])._replace(gbps=gbps) for (name, _), gbps in wanted.items()]
    explained = [one for one in bounds if one.kind != "unexplained"]
    print(len(explained), Counter(one.kind for one in bounds))
    assert len(bounds) == 204
    assert all(85 <= one.percent <= 115 for one in explained)
    assert len(explained) >= 0.8 * len(wanted)
