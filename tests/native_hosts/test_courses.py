"""What a user chooses about a run: when it stops, what it covers, and what runs around its points."""

import json

import pytest
from native_run import GENTLE, write_hooks, write_suite

from plugins.plugin_utils.run.batches import BATCH_POINTS


def test_a_finished_run_stays_as_it_is_and_refuses_another_plan_or_testbed(lab, run_of):
    _, target = lab.add_pair()
    target.unconfigure()
    run = run_of(0.2)
    run.play(playbook="site.yml")
    files = {path: path.read_bytes() for path in run.folder.rglob("[!.]*") if path.is_file()}
    assert "is complete" in run.play()
    assert "has another plan" in run.play(status=2, testbed_x="threads=1,9")
    target.shell("ip link set dev fabric mtu 1400")
    assert "was 1500 and is 1400" in run.play(status=2)
    assert {path: path.read_bytes() for path in run.folder.rglob("[!.]*") if path.is_file()} == files


def test_two_runs_share_neither_a_host_nor_a_folder(lab, run_of):
    (initiator, _), _ = lab.add_pair("1"), lab.add_pair("2")
    first = run_of(600, [1])
    process = first.launch("--limit", "*1")
    first.reach(process, initiator, threads=1)
    assert "the run run" in run_of(0.2, name="other").play("--limit", "*1", status=2)
    assert "is going on" in first.play("--limit", "*2", status=2)
    assert process.poll() is None
    assert initiator.processes("iperf")


def test_a_stop_by_time_ends_the_run_cleanly_and_it_resumes(lab, run_of, tmp_path):
    initiator, _ = lab.add_pair()
    run = run_of(0.2, [1, 2])
    run.variables["testbed_suites"].append(write_suite(tmp_path / "hour.yml", 3600, range(3, 3 + BATCH_POINTS)))
    output = run.play("-v", testbed_stop_by="30m")
    assert ("To measure what is left" in output, output.count(": Measure the points of the batch]")) == (True, 1)
    before = run.results()
    assert (run.measured(), len(before), (run.folder / "report.html").exists()) == ([1, 2], 2, True)
    run.reach(run.launch(), initiator, threads=3)
    assert run.results() == before


def test_chosen_points_are_repeated_in_passes_with_their_surroundings(lab, run_of):
    lab.add_pair()
    local = {"tool": "fio_local", "parameters": {"rw": "randrw", "bs": "4KiB"}}
    run = run_of(0.3, series={"tcp": GENTLE, "local": local})
    run.play(testbed_series="local", testbed_x="threads=1,2", testbed_vary="rwmixread=90", testbed_repeats=2)
    results = run.results()
    in_order = sorted(results, key=lambda key: results[key]["started"])
    assert (in_order[:2], sorted(in_order[2:])) == ([(1, 1), (2, 1)], [(1, 2), (2, 2)])
    for result in results.values():
        iops = {row["direction"]: row["value"] for row in result["metrics"] if row["metric"] == "iops"}
        assert 0.88 < iops["read"] / (iops["read"] + iops["write"]) < 0.92
        assert result["client"]["surroundings"]["cpu_seconds"]["user"] > 0


def test_the_users_tasks_run_around_each_point_and_their_files_come_back(lab, run_of, tmp_path):
    lab.add_pair("1")
    lab.add("initiator2", "initiators", testbed_target="target1")
    start = "sar -u 1 {{ testbed_point.deadline }} >sar.txt 2>&1 & echo $! >sar.pid"
    stop = "pkill --pidfile sar.pid --exact sar && echo {{ testbed_point.parameters.threads }} >threads.txt"
    run = run_of(1.5, [1, 2])
    run.play(**write_hooks(tmp_path, before=start, after=stop))
    for initiator in ("initiator1", "initiator2"):
        slots = run.slots(f"{initiator}--target1")
        assert len(slots) == 2
        for (threads, _), slot in slots.items():
            assert {path.name for path in (slot / "hooks").iterdir()} == {initiator, "target1"}
            assert (slot / "hooks/target1/threads.txt").read_text() == f"{threads}\n"
            assert "%idle" in (slot / "hooks" / initiator / "sar.txt").read_text()
    assert json.loads((run.folder / "manifest.json").read_text())["settings"]["hooks"].keys() == {"before", "after"}


@pytest.mark.full
def test_a_users_task_that_fails_on_the_target_stops_the_pair_before_that_point(lab, run_of, tmp_path):
    lab.add_pair()
    before = "[ {{ testbed_point.end }}{{ testbed_point.parameters.threads }} != target2 ]"
    run = run_of(0.2)
    output = run.play(status=2, **write_hooks(tmp_path, before=before, after="touch ended"))
    assert "STOPPED: On target" in output
    assert list(run.slots()) == [(1, 1)]


def test_the_network_suite_on_hosts_without_rdma(lab, run_of):
    lab.add_pair()
    run = run_of()
    choices = {"testbed_profile": "smoke", "testbed_repeats": 1, "testbed_vary": "threads=120 rate_mbps=20"}
    del run.variables["testbed_suites"]
    output = run.play(playbook="playbooks/network.yml", **choices)
    assert "The link has no RDMA." in output
    udp = {row["metric"]: float(row["value"]) for row in run.rows() if row["transport"] == "UDP"}
    assert 0 < udp["bw_avg"] == pytest.approx(udp["bw_offered"] * (1 - udp["loss"] / 100))
    assert {row["transport"] for row in run.rows()} == {"TCP", "UDP"}
