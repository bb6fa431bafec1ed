"""What perftest is asked to do, and what its latencies are called. Its rules are those of perftest_parameters.c."""

import re

import pytest
from made_up import SETTINGS, make_run
from made_up_flows import flow_of
from made_up_hosts import hosts as made_up
from outputs import LATENCY_TABLE
from playbook import PROJECT
from reading import Page
from scripted import measure, outcome, table

from plugins.module_utils.network import rdma
from plugins.plugin_utils.model.flows import ports_of
from plugins.plugin_utils.plan.planner import plan_for
from plugins.plugin_utils.render import terminal
from plugins.plugin_utils.render.report import write_report
from plugins.plugin_utils.tools.registry import tool_named

FLOW = flow_of()
ODD = str(PROJECT / "tests/cases/perftest-odd-iterations/suite.yml")
LATENCIES = {
    "name": "mine",
    "sweeps": {"size": {"x": "bs", "values": [4096]}},
    "series": {
        verb: {"tool": "perftest", "parameters": {"test": f"ib_{verb}_lat"}} for verb in ("read", "write", "send")
    },
}


def bandwidth_tests(plan):
    """The options of each, with the moderation that perftest would use."""
    for point in (
        one for one in plan["points"] if one["tool"] == "perftest" and one["parameters"]["test"][-2:] == "bw"
    ):
        argv = tool_named("perftest").client(point["parameters"], FLOW).argv
        assert argv[:-1] == tool_named("perftest").server(point["parameters"], FLOW).argv
        given = {
            name: int(value) if value.isdigit() else value for name, _, value in (one.partition("=") for one in argv)
        }
        asked = given.get("--cq-mod", 100 if given.get("--size", 8) <= 8192 else 1)
        yield {**given, "moderation": min(asked, given["--tx-depth"], given.get("--iters", 1024))}


def writes(iterations, threads=1, iodepth=1):
    parameters = {"test": "ib_write_bw", "bs": 4096, "threads": threads, "iodepth": iodepth}
    sweeps = {"count": {"x": "iterations", "values": iterations}}
    return {"name": "mine", "sweeps": sweeps, "series": {"writes": {"tool": "perftest", "parameters": parameters}}}


def test_the_suite_verbs_keeps_most_of_its_queue_in_flight():
    tests = list(bandwidth_tests(plan_for({**SETTINGS, "suites": ["verbs"], "profile": "full"})))
    assert len(tests) == 27
    assert all(one["moderation"] <= one["--tx-depth"] / 4 for one in tests)


def test_the_reads_of_the_rpma_report_are_moderated_as_they_were_there():
    tests = bandwidth_tests(plan_for({**SETTINGS, "suites": ["read"], "profile": "full"}))
    assert {(one["--size"] <= 8192, one["moderation"]) for one in tests} == {(True, 2), (False, 1)}


@pytest.mark.parametrize("profile", ["adaptive", "full", "smoke"])
@pytest.mark.parametrize("suite", [ODD, "read", "verbs"], ids=["odd", "read", "verbs"])
def test_every_count_is_a_multiple_of_the_moderation(suite, profile):
    tests = bandwidth_tests(plan_for({**SETTINGS, "suites": [suite], "profile": profile}))
    assert {one["--iters"] % one["moderation"] for one in tests if "--iters" in one} == {0}


@pytest.mark.parametrize("iodepth", [1, 3, 13, 64, 128, 4096])
def test_so_is_a_count_of_the_users_own_within_perftests_limits(plan_of, iodepth):
    counts = [5, 7, 101, 12345, 10**8]
    for count, one in zip(counts, bandwidth_tests(plan_of(writes(counts, 4, iodepth), "full")), strict=True):
        assert one["--iters"] % one["moderation"] == 0
        assert max(5, count - 99) <= one["--iters"] <= min(count + 99, 10**8)


@pytest.mark.parametrize(("count", "threads", "searches"), [(1000, 1, True), (20000, 1, False), (5000, 64, False)])
def test_the_peak_is_searched_for_only_among_few_operations(plan_of, count, threads, searches):
    (one,) = bandwidth_tests(plan_of(writes([count], threads), "full"))
    assert ("--noPeak" not in one) == searches


@pytest.mark.parametrize(("capability", "has"), [("ATOMIC_NONE (0)", False), ("ATOMIC_HCA (1)", True)])
@pytest.mark.parametrize("end", ["left", "right"])
def test_atomics_are_not_run_unless_both_nics_have_them(tmp_path, host, end, capability, has):
    host.answers["ibv_devinfo"] = f"\tatomic_cap:\t\t\t{capability}\n\t\t\tactive_mtu:\t\t4096 (5)\n"
    found = made_up()
    ports_of(found[end])[0]["atomics"] = rdma.query(host, rdma.Gid("irdma0", 1, 0, "")).atomics
    folder = make_run(tmp_path / "run", ["verbs"], "smoke", found=found, series="atomic-lat,read-lat")
    assert folder.manifest["counts"]["not run"] == (0 if has else 1)
    assert all("no atomic operations" in one["cause"] for one in folder.manifest["unmeasured"])


@pytest.fixture
def latencies(suite, start):
    def run(**other):
        suite.update(LATENCIES, **other)
        folder = start()
        return folder, [measure(folder, at, run=outcome(LATENCY_TABLE)) for at in range(3)]

    return run


def test_half_a_round_trip_has_names_of_its_own(latencies):
    folder, results = latencies()
    means = {row["series"]: row["metric"] for row in table(folder) if row["value"] == "2.75"}
    assert means == {"read": "lat_avg", "write": "half_lat_avg", "send": "half_lat_avg"}
    assert not [row for row in table(folder) if row["series"] != "read" and row["metric"].startswith("lat")]
    assert ["half a round trip" in terminal.reading(one, folder.meanings) for one in results] == [False, True, True]
    page = Page(write_report(folder).path.read_text())
    lines = {figure: [row[0].split()[0] for row in page.rows(figure)[1:]] for figure in page.figures}
    assert lines == {"Figure 1": ["read"], "Figure 2": ["write", "send"]}
    assert "Mean half round trip" in page.text


def test_a_figure_of_both_says_which_line_is_which(latencies):
    lines = [{"label": verb, "series": verb} for verb in ("read", "write")]
    folder, _ = latencies(figures=[{"title": "Both", "sweep": "size", "metric": "lat_avg", "lines": lines}])
    rows = Page(write_report(folder).path.read_text()).rows("Figure 1")[1:]
    assert [row[0].partition(" DRAM")[0] for row in rows] == ["read", "write (half a round trip)"]
    assert all(row[-1].startswith("2.75") for row in rows)


def test_a_suite_that_asks_for_lat_avg_gets_half_a_round_trip_under_that_name(latencies):
    shown = {"title": "Mine", "sweep": "size"}
    folder, _ = latencies(
        headlines=[{**shown, "series": "write", "metric": "lat_avg"}],
        tables=[{**shown, "kind": "ratios", "lines": [{"label": verb, "series": verb} for verb in ("read", "write")]}],
        expect=[{"metric": "lat_avg", "at_most": 5}, {"metric": "lat_avg", "series": "send", "at_most": 1}],
    )
    text = Page(write_report(folder).path.read_text()).text
    assert "mean half round trip, at 4 KiB; write" in text
    assert re.search(r"write \(half a round trip\) as a multiple of read ×1\.00 2\.75", text)
    assert "3 expectations met, 1 missed" in text
    assert "The mean half round trip is 2.75 µs, and is to be at most 1 µs." in (folder.path / "junit.xml").read_text()
