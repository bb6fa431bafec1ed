"""APM is always a read, the native flush is a method of its own, and each is measured as named or not at all."""

import copy

import pytest
from made_up import SETTINGS
from made_up_hosts import OPTIONS, change
from outputs import direction, fio_report
from scripted import PAIR, measure, outcome, pending, preflights, slot, summary

from plugins.module_utils.base.problem import Problem
from plugins.module_utils.base.units import GIB
from plugins.plugin_utils.model.flows import ports_of
from plugins.plugin_utils.plan.planner import plan_for
from plugins.plugin_utils.plan.requirements import software_of
from plugins.plugin_utils.run import preflight
from plugins.plugin_utils.tools.fio.jobfile import job_command

WRITTEN = {"run": outcome(fio_report(write=direction()))}


@pytest.fixture
def writes(suite):
    parameters = suite["series"]["reads"]["parameters"]
    parameters["rw"] = "write"
    return parameters


@pytest.fixture
def flushing(hosts):
    """Both NICs have the operation, and both hosts have both builds."""
    for host in hosts.values():
        ports_of(host)[0]["native_flush"] = True
        host["fio_native"] = {**copy.deepcopy(host["fio"]), "binary": "/native/fio", "native_flush": True}
    return hosts


@pytest.mark.parametrize(
    ("method", "label", "binary"), [("apm", "APM", " fio "), ("native", "native", " /native/fio ")]
)
def test_each_method_has_its_own_build_and_label(start, writes, flushing, method, label, binary):
    writes["method"] = method
    folder = start()
    conditions = measure(folder, **WRITTEN)["conditions"]
    # DDIO is on, and neither method flushes the CPU's cache.
    assert (conditions["flush"], conditions["persistent"]) == (label, "no")
    for side in ("client", "server"):
        assert binary in (slot(folder).path / f"{side}.command").read_text()
        assert f"ioengine=librpma_apm_{side}" in (slot(folder).path / f"{side}.fio").read_text()
    assert "direct_write_to_pmem=1" in (slot(folder).path / "server.fio").read_text()


@pytest.mark.parametrize(("host", "end"), [("a", "initiator"), ("t", "target")])
def test_native_is_not_run_where_either_nic_lacks_it(start, writes, flushing, host, end):
    writes["method"] = "native"
    ports_of(flushing[host])[0]["native_flush"] = False
    folder = start()
    assert pending(folder) == set()
    assert f"The {end}'s mlx5_0 does not offer the native FLUSH" in summary(folder)


def test_native_is_not_run_where_librpma_lacks_it(start, writes, flushing):
    writes["method"] = "native"
    flushing["t"] |= {"fio_native": None, "unavailable": {"fio_native": "Its librpma is too old."}}
    assert "NOT RUN 2 points of reads: On the target: Its librpma is too old." in summary(start())


@pytest.mark.parametrize(
    ("nic", "rw", "runs"),
    [(True, "write", False), (True, "randrw", False), (True, "read", True), (False, "write", True)],
)
def test_apm_is_not_run_with_a_fio_that_would_flush_natively(start, writes, hosts, nic, rw, runs):
    writes["rw"] = rw
    ports_of(hosts["a"])[0]["native_flush"], hosts["a"]["fio"]["native_flush"] = nic, True
    folder = start()
    assert bool(pending(folder)) == runs
    assert ("in place of APM's read" in summary(folder)) != runs


def test_native_reads_are_refused(plan_of, suite):
    suite["series"]["reads"]["parameters"]["method"] = "native"
    with pytest.raises(Problem, match="this load has none"):
        plan_of(suite)


@pytest.mark.parametrize(("nic", "tried"), [(True, ["apm", "gpspm", "native"]), (False, ["apm", "gpspm"])])
def test_the_preflight_tries_each_method_that_can_run(start, suite, writes, flushing, nic, tried):
    suite["series"]["native"] = {"tool": "fio", "parameters": {**writes, "method": "native"}}
    ports_of(flushing["t"])[0]["native_flush"] = nic
    (probes,) = preflights(start())
    for number in range(len(tried)):
        measure(probes, number, **WRITTEN)
    patterns = [point["parameters"] for point in preflight.written_points(probes, PAIR["name"])]
    assert [one["method"] for one in patterns] == tried
    ends = [one["offset"] + one["length"] for one in patterns]
    assert all(end <= one["offset"] for end, one in zip(ends, patterns[1:], strict=False))
    assert ends[-1] <= patterns[-1]["size"]


def test_a_server_that_can_only_busy_wait_measures_gpspm_rt_and_not_gpspm(start, suite, writes, hosts):
    writes["method"] = "gpspm"
    suite["series"]["sleeping"] = {"tool": "fio", "parameters": {**writes, "busy_wait_polling": False}}
    hosts["t"]["fio"]["engines"]["librpma_gpspm_server"] = OPTIONS[:1]
    folder = start()
    assert pending(folder) == {1, 2}
    assert "NOT RUN 2 points of sleeping: The GPSPM server of the target's fio-3 can only busy-wait" in summary(folder)
    assert measure(folder, **WRITTEN)["conditions"]["flush"] == "GPSPM-RT"
    assert "busy_wait_polling" not in (slot(folder).path / "server.fio").read_text()


@pytest.mark.parametrize(
    ("options", "jobs", "count"),
    [({}, None, 1), ({"numjobs": 64}, None, 64), ({"numjobs": 2}, {"a": {}, "b": {"numjobs": 5}}, 7)],
)
def test_fio_is_told_how_many_jobs_it_has(options, jobs, count):
    assert f"--max-jobs={count}" in job_command("client", "fio", options, jobs).argv


@pytest.mark.parametrize(("gib", "runs"), [(1984, True), (2976, False)])
def test_threads_whose_mappings_do_not_fit_are_not_run(start, writes, hosts, gib, runs):
    writes["threads"] = 64
    change(hosts["t"], pmem={"size": 4000 * GIB, "namespaces": [{"device": "/dev/dax1.0", "usable": gib * GIB}]})
    folder = start()
    assert bool(pending(folder)) == runs
    assert ("room for 43 such mappings" in summary(folder)) != runs


@pytest.mark.parametrize(
    ("suite", "builds"),
    [
        ("write", ["fio"]),
        ("flush", ["fio", "fio_native"]),
        ("storage", ["fio_streams"]),
        ("replication", ["fio", "rpmem"]),
        ("pagecache", []),
    ],
)
def test_a_plan_asks_only_for_the_builds_that_it_runs(suite, builds):
    plan = plan_for({**SETTINGS, "suites": [suite], "profile": "smoke", "repeats": None})
    assert software_of(plan)["builds"] == builds
