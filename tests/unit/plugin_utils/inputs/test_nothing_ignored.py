"""Input is used or refused, and never ignored. Files that were cut are named or written anew."""

import csv
import json
import shutil
import time

import pytest
from made_up import make_run
from made_up_hosts import hosts
from playbook import PROJECT, play

from plugins.module_utils.base.host import Host
from plugins.module_utils.base.problem import Problem
from plugins.module_utils.jobs.job import Job
from plugins.module_utils.settings import lease
from plugins.plugin_utils.inputs import known_variables, run_variables, variables
from plugins.plugin_utils.model.flows import Endpoint, Flow
from plugins.plugin_utils.render.report import write_report
from plugins.plugin_utils.results.folder import RunFolder
from plugins.plugin_utils.run.lifecycle import is_complete
from plugins.plugin_utils.states.variants import read_variants, require_unguarded
from plugins.plugin_utils.tools.fio.workloads import load_steps
from plugins.plugin_utils.tools.registry import tool_named

CASES = PROJECT / "tests/cases"
READS = {"method": "apm", "memory": "dram", "rw": "read", "bs": "4k"}
DIRECT = {"device": "pmem", "path": "direct", "workload": "sql"}


@pytest.mark.parametrize(
    ("tool", "parameters", "x", "values"),
    [
        ("fio_block", DIRECT, "transport", ["rdma", "tcp"]),
        ("fio_block", DIRECT, "scale", [1, 2]),
        ("fio", READS, "rwmixread", [30, 70]),
        ("fio", READS, "busy_wait_polling", [True, False]),
    ],
)
def test_a_sweep_over_what_has_no_effect_is_refused(plan_of, tool, parameters, x, values):
    suite = {"name": "s", "sweeps": {"w": {"x": x, "values": values}}}
    with pytest.raises(Problem, match=f"varies {x}, which has no effect"):
        plan_of(suite | {"series": {"one": {"tool": tool, "parameters": parameters}}}, "full")


@pytest.mark.parametrize(
    ("tool", "parameters", "sweep"),
    [
        ("fio", READS, {"x": "mtu", "values": [9000, 1500]}),
        ("fio", READS, {"x": "offered", "values": [50, 20]}),
        ("fio_block", DIRECT, {"x": "device", "values": ["pmem"], "procedure": {"name": "steady"}}),
    ],
)
def test_an_order_that_would_not_be_kept_is_refused(plan_of, tool, parameters, sweep):
    suite = {"name": "s", "series": {"one": {"tool": tool, "parameters": parameters}}}
    assert plan_of(suite | {"sweeps": {"w": sweep}})["points"]
    with pytest.raises(Problem, match="The sweep w cannot be in_order"):
        plan_of(suite | {"sweeps": {"w": sweep | {"in_order": True}}})


def test_a_sweep_whose_x_the_profile_replaces_is_refused(plan_of):
    series = {"one": {"tool": "rpmem", "parameters": {"method": "none", "bs": "4k"}}}
    suite = {"name": "s", "sweeps": {"w": {"x": "size", "values": ["1GiB", "2GiB"]}}, "series": series}
    assert len(plan_of(suite, "full")["points"]) == 2
    with pytest.raises(Problem, match="would be measured with 4194304"):
        plan_of(suite, "smoke")


def test_the_plan_uses_what_the_targets_set_and_says_what_smoke_drops(tmp_path, suite):
    (tmp_path / "suite.yml").write_text(json.dumps(suite))
    status, output = play("playbooks/plan.yml", "-i", CASES / "target-vars.yml", testbed_suites=tmp_path / "suite.yml")
    assert status == 0, output
    for said in ("7 times each, profile smoke", "It stops by", "leaves out bs 16KiB of mine/size"):
        assert said in output


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"a": {"testbed_profile": "full"}, "t": {"testbed_profile": "smoke"}}, "is 'full' on a and 'smoke' on t"),
        ({"a": {}, "t": {"testbed_allow_drift": True}}, "set only on t"),
    ],
)
def test_hosts_that_disagree_on_the_run_are_refused(given, message):
    with pytest.raises(Problem, match=message):
        run_variables.of_the_plan({"hooks": {}, "profile": "full"}, "a", ["a", "t"], given)


@pytest.mark.parametrize(
    "name",
    ["compare_fail_beyound", "tesbed_profile", "roce_mut", "fio_sources", "Pmem_Device", "benchmark_grace_second"],
)
def test_a_near_miss_of_any_variable_is_refused(name):
    with pytest.raises(Problem, match=f"There is no variable '{name}'"):
        known_variables.check({"t": {name: 1}})


def test_a_users_own_variables_and_those_that_roles_export_are_left_alone():
    own = ("compare_url", "fio_version", "cpu_count", "report_title", "bios_password", "roce_mtu2", "kernel_version")
    exported = (
        "fio_found",
        "fio_fetched",
        "roce_reached",
        "rpmem_state",
        "benchmark_run",
        "reboot_done",
    )
    assert known_variables.check({"t": dict.fromkeys((*own, *exported), 1)}) is None


def test_shares_must_add_up():
    with pytest.raises(Problem, match="row 2: the shares of its streams add up to 10"):
        load_steps(str(CASES / "steps-trim.csv"))


def test_a_grid_has_a_limit(plan_of):
    sweep = {"x": "workload", "values": ["sql"], "procedure": {"name": "dirth", "grid": list(range(1, 1001))}}
    series = {"one": {"tool": "fio_block", "parameters": DIRECT}}
    with pytest.raises(Problem, match=r"grid: .* is too long: it may have 16 entries"):
        plan_of({"name": "s", "sweeps": {"w": sweep}, "series": series}, "full")


def test_a_value_may_have_spaces():
    assert variables.value_lists("steps=/my files/a b.csv, /c.csv threads = 1;bs=4k", "v") == {
        "steps": ["/my files/a b.csv", "/c.csv"],
        "threads": [1],
        "bs": ["4k"],
    }


def test_a_variant_may_not_set_what_a_run_guards():
    variants = read_variants({"small": {"sysfs": {"/sys/class/net/ens1/mtu": 1500}}})
    require_unguarded(variants, "ens2")
    with pytest.raises(Problem, match=r"(?s)sets /sys/class/net/ens1/mtu.*roce_mtu"):
        require_unguarded(variants, "ens1")


def test_a_shared_point_is_counted_once_without_its_duplicates(tmp_path):
    folder = make_run(tmp_path / "run", ["read", "mix"], "smoke", repeats=3, series="read-pmem-seq")
    rows = [
        row for row in csv.DictReader((folder.path / "results.csv").read_text().splitlines()) if row["metric"] == "iops"
    ]
    assert len(rows) > 3 * len(folder.points)
    assert sorted(row["point"] for row in rows if row["duplicate"] == "false") == sorted([*folder.points] * 3)


@pytest.mark.parametrize(("lived", "measured"), [(10.2, True), (5.1, False), (15.1, False)])
def test_iperfs_own_time_must_agree_with_its_lifetime(lived, measured):
    flow = Flow(*(Endpoint(*named) for named in hosts().items()), 7204)
    tool, parameters = tool_named("iperf"), {"protocol": "tcp", "threads": 1, "runtime": 10}
    client = {
        "stdout": "1,192.0.2.1,5001,192.0.2.2,7204,1,0.0-10.0,118750000,95000000\n",
        "stderr": "",
        "seconds": lived,
    }
    if measured:
        assert tool.read(parameters, flow, client, {"stopped": True}).metrics[0]["value"] == 0.095
    else:
        with pytest.raises(Problem, match="its process lived for"):
            tool.read(parameters, flow, client, {"stopped": True})


def test_a_step_of_the_wall_clock_disturbs_any_job_and_a_late_collection_does_not_lengthen_it(tmp_path, monkeypatch):
    job, true_time, true_monotonic = Job(Host(), tmp_path / "job"), time.time, time.monotonic
    job.prepare({}, {"guards": []})
    job.launch(["true"], 60, None)
    job.note_start()
    job.wait()
    monkeypatch.setattr(time, "monotonic", lambda: true_monotonic() + 1000)
    monkeypatch.setattr(time, "time", lambda: true_time() + 1005)
    found = job.collect(0)
    assert found["disturbances"] == ["the wall clock was set by +5.0 s"]
    assert found["seconds"] < 1000


@pytest.mark.parametrize("text", ["", '{"id": "a", "unt', "[1]"])
def test_cut_files_on_a_host_are_named(host, text):
    host.write_whole(lease.PATH, text)
    host.write_whole("/run/job/job.json", text)
    for read in (
        lambda: lease.read(host),
        lambda: lease.extend(host, "a", 1),
        lambda: lease.release(host, "a"),
        lambda: Job(host, host.path("/run/job")),
    ):
        with pytest.raises(Problem, match=r"\.json is damaged.*\nRemedy: "):
            read()


@pytest.mark.parametrize(("name", "kept"), [("results.csv", 0.5), ("results.csv", 0.999), ("report.html", 0)])
def test_a_finished_run_with_a_cut_file_is_not_complete(suite, run_of, name, kept):
    folder = run_of(suite)
    write_report(folder, False)
    state = (folder.plan, folder.manifest["pairs"], hosts())
    assert is_complete(folder, *state)
    content = (folder.path / name).read_bytes()
    (folder.path / name).write_bytes(content[: int(kept * len(content))])
    assert not is_complete(RunFolder(folder.path), *state)


def test_a_result_in_another_points_folder_is_damaged(suite, run_of):
    folder = run_of(suite)
    first, second = (folder.point_folder("left--right", point["id"]) for point in folder.plan["points"][:2])
    shutil.copy(first.path / "result.json", second.path)
    assert second.result()["cause"].startswith("Damaged")
    assert f"is that of the point {first.path.parent.name}" in second.result()["cause"]
