"""A run from its folder to its table, with scripted replies in place of the hosts."""

from itertools import groupby

import pytest
from made_up import EARLIER_ADAPTIVE
from made_up_hosts import change
from outputs import LATENCY_TABLE, direction, fio_report
from scripted import DDIO_ON, PAIR, measure, outcome, pending, preflights, slot, summary, table

from plugins.module_utils.base.problem import Problem
from plugins.plugin_utils.model.flows import buffers_of, ports_of
from plugins.plugin_utils.model.metrics import Meaning
from plugins.plugin_utils.render.terminal import reading
from plugins.plugin_utils.results.folder import RunFolder
from plugins.plugin_utils.results.measurements import measurements_of
from plugins.plugin_utils.results.reported import record_report
from plugins.plugin_utils.run import preflight
from plugins.plugin_utils.run.lifecycle import close_run, is_complete, refresh_hosts
from plugins.plugin_utils.run.stages import order_of, reboot_notices
from plugins.plugin_utils.tools.registry import MEANINGS


def test_a_point_is_stored_with_its_evidence_and_labels(start):
    folder = start()
    measure(folder, collect=outcome("the server's words"))
    files = {f"{side}.{kind}" for side in ("client", "server") for kind in ("fio", "command", "stdout", "stderr")}
    assert {path.name for path in slot(folder).path.iterdir()} == {*files, "result.json"}
    assert "filename=/dev/dax1.0\n" in (slot(folder).path / "server.fio").read_text()
    (row,) = [row for row in table(folder) if row["metric"] == "bw_avg"]
    expected = {"value": "0.032768", "bs": "4096", "medium": "Optane", "ddio": "on", "flush": "none"}
    assert row.items() >= {**expected, "run": "r", "suite": "mine", "emulated": "false"}.items()


@pytest.mark.parametrize(
    ("trouble", "cause"),
    [
        ({"serve": outcome(stderr="map failed")}, "On t: the server ended at its start: map failed"),
        ({"serve": outcome(stopped=True)}, "did not listen within 10 s"),
        ({"serve": Problem("port taken")}, "On t: port taken"),
        ({"run": Problem("The connection failed")}, "On a: The connection failed"),
        ({"run": outcome(fio_report(), status=1)}, "exited with 1"),
        ({"run": outcome(fio_report(), status=124, timed_out=True)}, "at its deadline"),
        ({"run": outcome(fio_report(error=5))}, "error 5"),
        ({"run": outcome(fio_report(read=direction(runtime=500)))}, "ran for 0.5 s"),
        ({"run": outcome(fio_report(write=direction()))}, "no lat_avg for reads"),
        ({"collect": outcome(disturbances=["the link went"])}, "On t, during the point: the link went"),
        ({"collect": Problem("gone")}, "On t: gone"),
        ({"ddio": {**DDIO_ON, "state": "off"}}, "DDIO is off, and was to be on"),
        ({"ddio": None}, "DDIO is not readable"),
    ],
)
def test_a_failed_point_has_a_cause_and_no_number(start, trouble, cause):
    folder = start()
    result = measure(folder, **trouble)
    assert result["status"] == "failed"
    assert cause in result["cause"]
    assert "metrics" not in slot(folder).result()
    assert table(folder) == []
    assert cause in summary(folder)


def test_a_server_that_aborts_after_a_good_run_is_recorded_and_costs_no_point(start):
    result = measure(start(), collect=outcome(status=134))
    assert (result["status"], result["server"]["status"]) == ("measured", 134)


def test_unknown_ddio_is_labelled_as_unknown(start):
    result = measure(start(), ddio={"state": "unknown", "source": "none"})
    assert result["conditions"]["ddio"] == "unknown"


@pytest.mark.parametrize(
    ("server_status", "text", "status"),
    [
        (0, LATENCY_TABLE, "measured"),
        (1, LATENCY_TABLE, "failed"),
        (0, LATENCY_TABLE.replace("4096[", "1024["), "failed"),
    ],
)
def test_perftest_needs_both_ends_and_the_full_mtu(start, suite, server_status, text, status):
    suite["series"]["reads"] = {"tool": "perftest", "parameters": {"test": "ib_read_lat"}}
    assert measure(start(), run=outcome(text), collect=outcome(status=server_status))["status"] == status


def test_perftest_takes_the_gid_and_traffic_class_of_fio(start, suite):
    suite["series"]["reads"] = {"tool": "perftest", "parameters": {"test": "ib_read_lat"}}
    folder = start()
    measure(folder, run=outcome(LATENCY_TABLE))
    for side in ("client", "server"):
        assert "--gid-index=3 --tclass=106" in (slot(folder).path / f"{side}.command").read_text()


def test_a_retry_keeps_the_earlier_attempt(start):
    folder = start()
    measure(folder, run=outcome("first", status=1))
    assert pending(folder) == {1, 2}
    measure(folder)
    assert pending(folder) == {2}
    assert (slot(folder).path / "attempts/1/client.stdout").read_text() == "first"


def test_a_damaged_result_is_measured_again(start):
    folder = start()
    measure(folder)
    (slot(folder).path / "result.json").write_text('{"format": 1, "status": "meas')
    assert table(folder) == []
    assert pending(folder) == {1, 2}


def test_a_run_resumes_after_a_reboot_but_not_on_another_kernel_or_plan(start, hosts):
    measure(start())
    hosts["t"]["system"]["guards"][0]["value"] = "2"
    assert pending(start()) == {2}
    with pytest.raises(Problem, match="has another plan"):
        start(profile="full")
    hosts["t"]["system"]["kernel"] = "6.2"
    with pytest.raises(Problem, match=r"t\.system\.kernel was '6\.1' and is '6\.2'"):
        start()


def test_unnamed_runs_never_share_a_folder(start):
    assert len({start("").path for _ in range(3)}) == 3


@pytest.mark.parametrize("name", ["../up", "a/b", "..", "a\nb", "theirs"])
def test_a_name_cannot_lead_into_other_files(start, tmp_path, name):
    (tmp_path / "out/theirs/thesis").mkdir(parents=True)
    with pytest.raises(Problem, match="testbed_run"):
        start(name)


def stages_of(folder):
    return [
        key for key, _ in groupby((slot.repeat, folder.points[slot.point]["state"]) for slot in order_of(folder, PAIR))
    ]


def states_of_preflights(folder):
    return [state for probes in preflights(folder) for _, state in stages_of(probes)]


def test_the_preflight_tries_the_ddio_switch_that_the_plan_needs(start, suite):
    suite["series"]["later"] = {**suite["series"]["reads"], "state": {"ddio": "off"}}
    assert states_of_preflights(start()) == [{"ddio": "off"}]


def test_each_preflight_has_new_patterns_and_needs_its_writes(start):
    probes = [preflights(start())[0] for _ in range(2)]
    assert len({point["parameters"]["pattern"] for probe in probes for point in probe.plan["points"]}) == 4
    assert measure(probes[0], 0)["status"] == "measured"
    measure(probes[0], 1, serve=outcome(status=139))
    with pytest.raises(Problem, match="over GPSPM failed"):
        preflight.written_points(probes[0], PAIR["name"])


@pytest.mark.parametrize(
    ("parameters", "persistent_medium", "state", "source", "expected"),
    [
        ({}, True, "off", "register", "yes"),
        ({}, True, "off", "bios", "yes"),
        ({}, True, "eADR", "eadr", "yes"),
        ({}, True, "off", "declared", "declared"),
        ({}, True, "unknown", "none", "unverified"),
        ({}, True, "on", "register", "no"),
        ({}, False, "off", "register", "no"),
        ({"memory": "dram"}, True, "off", "register", "no"),
        ({"method": "gpspm"}, True, "unknown", "none", "yes"),
        ({"method": "gpspm"}, False, "on", "register", "no"),
    ],
)
def test_a_write_is_called_persistent_only_if_that_is_known(
    start, suite, hosts, parameters, persistent_medium, state, source, expected
):
    suite["series"]["reads"]["parameters"] |= {"rw": "write", **parameters}
    suite["series"]["reads"]["state"] = {"ddio": "on" if state == "on" else "off"}
    buffers_of(hosts["t"])[0]["persistent"] = persistent_medium
    folder = start()
    measure(folder, ddio={"state": state, "source": source}, run=outcome(fio_report(write=direction())))
    assert {row["persistent"] for row in table(folder)} == {expected}


def test_without_pmem_the_dram_series_run_and_a_dram_mix_is_offered(start, suite, hosts):
    suite["series"]["dram"] = {"tool": "fio", "parameters": {"method": "apm", "memory": "dram", "rw": "read"}}
    change(hosts["t"], pmem={"device": None})
    folder = start()
    assert (pending(folder), preflights(folder)) == ({3, 4}, [])
    assert "NOT RUN 2 points of reads: The target has no PMem" in summary(folder)
    assert "mix_dram" in summary(folder)


@pytest.fixture
def both_states(suite):
    suite["series"]["later"] = {**suite["series"]["reads"], "state": {"ddio": "off"}}


def test_a_switch_by_hand_is_asked_for_and_the_run_resumes_after_the_reboot(start, both_states, hosts):
    hosts["t"]["ddio"] = {"state": "unknown", "source": "none", "states": ["on"], "how": "switch it by hand"}
    hosts["t"]["bios"] = {"attributes": {"Flows": "Allocating", "C1E": "Disabled"}}
    folder = start()
    assert pending(folder) == {1, 2}
    assert states_of_preflights(folder) == [{"ddio": "unchanged"}]
    for number in (0, 1):
        measure(folder, number, hosts["t"]["ddio"])
    assert "need DDIO off. To measure them, switch it by hand." in summary(folder)

    hosts["t"]["ddio"] = {"state": "off", "source": "declared", "states": ["off"], "how": "switch it back"}
    with pytest.raises(Problem, match="has not rebooted"):
        start()
    hosts["t"]["system"]["guards"][0]["value"] = "2"
    hosts["t"]["bios"]["attributes"] = {"Flows": "Not", "C1E": "Enabled"}
    with pytest.raises(Problem, match="another testbed"):
        start()
    hosts["t"]["bios"]["attributes"]["C1E"] = "Disabled"
    folder = start()
    assert folder.manifest["switched_by_hand"] == ["t.bios.attributes.Flows was 'Allocating' and is 'Not'"]
    assert pending(folder) == {3, 4}
    measure(folder, 2, hosts["t"]["ddio"])
    assert {(row["ddio"], row["ddio_source"]) for row in table(folder)} == {("unknown", "none"), ("off", "declared")}


@pytest.mark.parametrize("found", ["on", "off"])
def test_through_the_bios_the_state_at_hand_comes_first_and_reboots_are_counted(start, both_states, hosts, found):
    hosts["t"]["ddio"] = {"state": found, "source": "bios", "states": ["on", "off"]}
    folder = start()
    assert stages_of(folder)[0][1] == {"ddio": found}
    assert pending(folder) == {1, 2, 3, 4}
    assert list(reboot_notices(folder)) == ["DDIO is switched through t's BIOS: 2 reboots, the last to put it back."]


def test_a_reboot_within_a_run_may_move_the_gid_and_not_change_the_bios(start, hosts):
    hosts["t"]["bios"] = {"attributes": {"C1E": "Disabled", "Main::System Time": "1"}}
    folder = start()
    ports_of(hosts["t"])[0]["gid_index"], hosts["t"]["bios"]["attributes"]["Main::System Time"] = 5, "2"
    refresh_hosts(folder, hosts)
    assert '"gid_index": 5' in (folder.path / "manifest.json").read_text()
    hosts["t"]["bios"]["attributes"]["C1E"] = "Enabled"
    with pytest.raises(Problem, match="C1E was 'Disabled'"):
        refresh_hosts(folder, hosts)


def test_points_from_before_and_after_the_mending_of_drift_are_not_mixed(start, hosts):
    hosts["t"]["audit"] = {"settings": [{"setting": "C-states", "status": "differs"}]}
    start()
    hosts["t"]["audit"]["settings"][0]["status"] = "ok"
    with pytest.raises(Problem, match=r"t\.drift was \['C-states'\]"):
        start()


def test_repeats_alternate_the_order_of_states(start, both_states):
    assert [(repeat, state["ddio"]) for repeat, state in stages_of(start(repeats=3))] == [
        *[(1, "on"), (1, "off"), (2, "off"), (2, "on"), (3, "on"), (3, "off")]
    ]


def test_repeats_cost_no_further_reboot(start, both_states, hosts):
    hosts["t"]["ddio"] = {"state": "on", "source": "bios", "states": ["on", "off"]}
    assert [state["ddio"] for _, state in stages_of(start(repeats=2))] == ["on", "on", "off", "off"]


def test_a_resumed_run_may_add_repeats_and_not_hide_any(start):
    measure(start())
    folder = start(repeats=2)
    assert pending(folder) == {2, 3, 4}
    measure(folder, repeat=2)
    assert {row["repeat"] for row in table(folder)} == {"1", "2"}
    with pytest.raises(Problem, match="testbed_repeats=2 or more"):
        start()


@pytest.mark.parametrize(
    ("verdict", "seconds", "expected"),
    [
        ({"attained": 1}, 10, "steady state"),
        ({"attained": 0}, 30, "not steady"),
        ({"attained": 0}, 10, "fio ran for 10 s of 30 s."),
        ({"attained": 1}, 2, "fio ran for 2 s of 10 s."),
        (None, 30, "fio did not say whether it reached a steady state."),
    ],
)
def test_a_point_of_an_earlier_adaptive_run_may_end_early_only_if_it_is_steady(start, verdict, seconds, expected):
    folder = start(profile="full")
    folder.plan["points"][0]["parameters"] |= EARLIER_ADAPTIVE
    result = measure(folder, run=outcome(fio_report(read=direction(runtime=1000 * seconds), steadystate=verdict)))
    assert result.get("ending", result.get("cause")) == expected
    assert "steadystate_duration=10\n" in (slot(folder).path / "client.fio").read_text()


def stream(number, sent=125_000_000, rate=10**9):
    return (
        f"20260101120000,192.0.2.1,{40000 + number},192.0.2.2,7204,{number},0.0-{8 * sent / rate:.1f},{sent},{rate}\n"
    )


@pytest.mark.parametrize(
    ("client", "stopped", "expected"),
    [
        (outcome(stream(1) + stream(2) + stream(-1, rate=2 * 10**9)), True, "2 Gb/s"),
        (outcome(stream(1) + stream(2)), False, "server ended during the point"),
        (outcome(stream(1)), True, "did not report 2 streams"),
        (outcome(stream(1) + stream(2, sent=1000)), True, "iperf ran for"),
        (outcome(stream(1) + stream(2), stderr="tcp write failed: Broken pipe"), True, "Broken pipe"),
    ],
)
def test_iperf_needs_every_stream_for_the_whole_time(start, suite, client, stopped, expected):
    suite["series"]["reads"] = {"tool": "iperf", "parameters": {"threads": 2}}
    result = measure(start(), run=client, collect=outcome(stopped=stopped))
    assert expected in (result.get("cause") or reading(result, MEANINGS))


def test_a_run_is_complete_only_with_the_report_of_its_last_end(start, hosts):
    folder = start()
    for number in (0, 1):
        measure(folder, number)
    close_run(folder, measurements_of(folder), {})
    (folder.path / "report.html").write_text("<html></html>")
    record_report(RunFolder(folder.path), measurements_of(folder))
    assert is_complete(RunFolder(folder.path), folder.plan, [PAIR], hosts)
    close_run(folder, measurements_of(folder), {})
    assert not is_complete(RunFolder(folder.path), folder.plan, [PAIR], hosts)


def test_the_closing_table_shows_a_further_main_metric_of_a_tool(start):
    folder = start()
    for number, rate in enumerate((7, 9)):
        result = measure(folder, number)
        result["metrics"].append({"metric": "dd_rate", "direction": "read", "unit": "Gb/s", "value": rate})
        slot(folder, number).finish(result)
    folder.meanings["dd_rate"] = Meaning("rate", "Gb/s", None)
    assert "dd_rate" not in summary(folder)
    folder.meanings["dd_rate"] = Meaning("rate", "Gb/s", None, main=True)
    assert "dd_rate 7 to 9 Gb/s" in summary(folder)
