"""Findings on users' own metrics and servers."""

import json

import pytest
from outputs import direction
from reading import findings_in
from scripted import measure, outcome
from timelines import timeline


def own(**meaning):
    metrics = {"rtt": {"pattern": r"rtt (\S+)", "unit": "ms", **meaning}}
    return {"tool": "command", "parameters": {"client": ["probe", "${bs}"], "metrics": metrics}}


@pytest.mark.parametrize(
    ("values", "is_noisy"), [([1.6, 2.1, 14.9, 1.8, 2], True), ([2, 2.01, 2], False), ([0, 0], False)]
)
def test_the_repeats_of_an_own_metric_are_checked(suite, start, values, is_noisy):
    suite |= {"sweeps": {"size": {"x": "bs", "values": [64]}}, "series": {"mine": own(better="lower")}}
    folder = start(repeats=len(values))
    for repeat, value in enumerate(values, start=1):
        measure(folder, repeat=repeat, run=outcome(f"rtt {value}"))
    found, unchecked = findings_in(folder)
    assert "no point was repeated" not in unchecked
    assert ("repeat 3 has 14.90 ms against a median of 2" in found.get("N", "")) == is_noisy
    assert ("N" in found) == is_noisy


@pytest.mark.parametrize(("meaning", "ending"), [({"better": "lower"}, "times old, which is worse"), ({}, "times old")])
def test_an_own_metric_is_worse_than_its_baseline_only_if_it_has_a_better_way(suite, start, meaning, ending):
    series = {"old": own(**meaning), "new": own(**meaning)}
    series["new"]["parameters"]["client"].append("--new")
    lines = [{"label": "old", "series": "old", "baseline": True}, {"label": "new", "series": "new"}]
    suite |= {"sweeps": {"size": {"x": "bs", "values": [64]}}, "series": series}
    suite["figures"] = [{"title": "t", "sweep": "size", "metric": "rtt", "lines": lines}]
    folder = start()
    for number, point in enumerate(folder.plan["points"]):
        measure(folder, number, run=outcome(f"rtt {3 if point['uses'][0]['series'] == 'new' else 1}"))
    assert findings_in(folder)[0]["B"].endswith(ending)


@pytest.mark.parametrize(("claimed", "is_found"), [(80, False), (160, True)])
def test_a_command_that_rests_between_its_rounds_is_held_to_the_wire_at_its_fastest(suite, start, claimed, is_found):
    metrics = {"bw_avg": {"pattern": r"rate (\S+)", "unit": "Gb/s"}}
    series = {"mine": {"tool": "command", "parameters": {"client": ["probe", "${bs}"], "metrics": metrics}}}
    suite |= {"sweeps": {"size": {"x": "bs", "values": [65536]}}, "series": series}
    folder = start(timeline=True)
    measure(folder, run=outcome(f"rate {claimed}", timeline=timeline([81, 81, 81, 0, 0, 0] * 3 + [81] * 3)))
    assert ("D" in findings_in(folder)[0]) == is_found


NET = "ioengine=net hostname=${target_address} port=${port} bs=${bs} size=1t time_based"


@pytest.mark.parametrize(
    ("words", "jobs", "is_found"),
    [
        (f"[a] {NET} rw=write runtime=20", [("a", "write", 20, 160)], True),
        (
            f"[a] {NET} rw=write runtime=20 [b] {NET} rw=read runtime=5",
            [("a", "write", 20, 80), ("b", "read", 5, 40)],
            False,
        ),
        (
            f"[a] {NET} rw=write runtime=20 [b] ioengine=null size=1t time_based rw=write runtime=20",
            [("a", "write", 20, 80), ("b", "write", 20, 80)],
            False,
        ),
    ],
    ids=["a rate that never crossed", "reads that end early", "a local job beside it"],
)
def test_a_job_file_is_held_to_the_wire_only_for_the_same_bytes_and_seconds(
    suite, start, tmp_path, words, jobs, is_found
):
    (tmp_path / "my.fio").write_text(words.replace(" ", "\n"))
    series = {"mine": {"tool": "fio_job", "parameters": {"job_file": "my.fio"}}}
    suite |= {"sweeps": {"size": {"x": "bs", "values": [1 << 20]}}, "series": series}
    folder, entries = start(timeline=True), []
    for name, kind, seconds, gbps in jobs:
        iops = gbps * 1e9 / 8 / (1 << 20)
        done = direction(round(iops * seconds), 1000 * seconds) | {"iops": iops, "bw_bytes": gbps * 1e9 / 8}
        entries.append({"jobname": name, "error": 0, "read": direction(0), "write": direction(0), kind: done})
    printed = json.dumps({"fio version": "fio-3.33", "jobs": entries})
    assert measure(folder, run=outcome(printed, timeline=timeline([81] * 20)))["status"] == "measured"
    assert ("D" in findings_in(folder)[0]) == is_found


@pytest.mark.parametrize(
    ("server", "said"),
    [
        ({"status": 1, "stderr": "fio: rpma_conn_disconnect failed"}, "exited with 1: fio: rpma_conn_disconnect"),
        ({"status": 139, "signal": "SIGSEGV"}, "was killed by SIGSEGV"),
        ({}, None),
        ({"status": 143, "stopped": True}, None),
    ],
)
def test_a_server_that_fails_after_its_client_has_ended_is_a_finding(start, server, said):
    folder = start()
    assert measure(folder, collect=outcome(**server))["status"] == "measured"
    found, _ = findings_in(folder)
    assert f"the server on t {said}" in found["E"] if said else "E" not in found
