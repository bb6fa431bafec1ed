"""When a pair goes on, tries again, or stops."""

import time

import pytest
from scripted import LIMITS, PAIR, measure, outcome

from plugins.module_utils.base.problem import Problem, Unreachable
from plugins.plugin_utils.results.folder import write_json
from plugins.plugin_utils.run.pair_progress import MOST_REBOOTS, OUT_OF_TIME, PairProgress
from plugins.plugin_utils.run.rounds import next_round, stopped_pairs
from plugins.plugin_utils.run.stages import stages_of

WELL = {"a": "", "t": ""}
BROKEN = {"run": outcome(status=1)}


@pytest.fixture(autouse=True)
def five_points(suite):
    suite["sweeps"]["size"]["smoke"] = suite["sweeps"]["size"]["values"] = [1024 * size for size in range(1, 6)]


def go(folder, replies, **limits):
    """As the role does. `replies` takes a point's number. Returns the numbers that each round tried."""
    (stage,) = stages_of(folder, [PAIR], LIMITS | limits)
    rounds = []
    while (this := next_round(stage, [PAIR], WELL))["most_batches"]:
        rounds.append([])
        for step in (step for batch in this["batches"]["a"] for step in batch if "number" in step):
            progress, point = PairProgress(folder, PAIR["name"]), folder.points[step["point"]]
            if progress.may_start(point, stage["stop_by"], this["id"]):
                rounds[-1].append(step["number"])
                result = measure(folder, step["number"] - 1, **replies(step["number"]))
                progress.note(point["id"], 1, result, this["id"], stage["give_up_after"])
    return rounds


def why_stopped(folder):
    return stopped_pairs(folder, [PAIR], WELL).get(PAIR["name"])


def test_failed_points_are_tried_again_after_the_others_a_bounded_number_of_times(start):
    folder = start()
    assert go(folder, lambda number: BROKEN if number % 2 else {}, attempts=3) == [[1, 2, 3, 4, 5], *[[1, 3, 5]] * 2]
    assert why_stopped(folder) is None


def test_a_series_of_failures_stops_the_pair_and_a_rerun_gets_past_points_that_always_fail(start):
    folder = start()
    assert go(folder, lambda _: BROKEN) == [[1, 2, 3]]
    assert "3 points in a row failed" in why_stopped(folder)
    assert go(start(), lambda number: BROKEN if number < 4 else {}) == [[1, 2, 3, 4, 5], [1, 2, 3]]


def test_a_host_that_stays_lost_stops_the_pair_at_once(start):
    folder = start()
    assert go(folder, lambda number: {"serve": Unreachable("No route")} if number == 2 else {}) == [[1, 2]]
    assert why_stopped(folder) == "On t: No route"


def test_a_reboot_ends_the_round_and_reboots_without_end_stop_the_pair(start):
    folder = start()
    rounds = go(folder, lambda _: {"collect": {"rebooted": True}}, attempts=99)
    assert rounds == [[1]] * MOST_REBOOTS
    assert "rebooted" in why_stopped(folder)


def test_no_point_starts_that_would_end_too_late(start):
    folder = start(profile="full")
    assert go(folder, lambda _: {}, stop_by=time.time() + 60) == []
    assert why_stopped(folder) == OUT_OF_TIME


@pytest.mark.parametrize(
    ("halts", "cause"), [({"a": "", "t": "No DDIO."}, "On t: No DDIO."), ({"t": ""}, "On a: It failed, or was lost.")]
)
def test_a_host_that_failed_stops_only_its_own_pairs(start, hosts, halts, cause):
    other = {"name": "b--u", "initiator": "b", "target": "u"}
    hosts |= {"b": hosts["a"], "u": hosts["t"]}
    folder, halts = start(pairs=[PAIR, other]), {**halts, "b": "", "u": ""}
    (stage,) = stages_of(folder, [PAIR, other], LIMITS)
    assert next_round(stage, [PAIR, other], halts)["hosts"].keys() == {"b", "u"}
    assert stopped_pairs(folder, [PAIR, other], halts) == {"a--t": cause}


@pytest.mark.parametrize("first", [{"switches": {"t": "one"}}, {"hooks": {"after": "one"}}])
def test_a_run_does_not_resume_with_other_turns_or_hooks(start, first):
    start(**first)
    with pytest.raises(Problem, match="was one and is not set"):
        start()


def batches(folder):
    (stage,) = stages_of(folder, [PAIR], LIMITS)
    return next_round(stage, [PAIR], WELL)["batches"]["a"]


def test_a_server_is_started_early_only_within_a_batch(start, monkeypatch):
    monkeypatch.setattr("plugins.plugin_utils.run.rounds.BATCH_POINTS", 3)
    folder = start()
    ids = list(folder.points)
    assert [[step["point"] for step in batch[::3]] for batch in batches(folder)] == [ids[:3], ids[3:]]
    early = [(step["verb"], step["point"], step["next"]) for one in batches(folder) for step in one if "next" in step]
    assert early == [("collect", ids[0], ids[1]), ("collect", ids[1], ids[2]), ("collect", ids[3], ids[4])]


def test_no_server_starts_before_the_users_tasks_have_run(start):
    found = batches(start(hooks={"before": "one"}))
    assert [[step["verb"] for step in batch if "next" not in step] for batch in found] == [
        ["serve", "run", "collect"]
    ] * 5


def test_every_role_of_a_state_is_entered_on_its_own_hosts(start):
    folder = start(devices={"t": {"ssd": "/dev/sdx"}})
    for point in folder.plan["points"]:
        point["state"] |= {"pagecache": {"device": "ssd"}, "rpmem": {}}
    write_json(folder.path / "plan.json", folder.plan)
    (stage,) = stages_of(folder, [PAIR], LIMITS)
    assert (stage["switched"], stage["fixtures"]) == (["ddio"], ["pagecache", "rpmem"])
    assert {host: one["states"] for host, one in next_round(stage, [PAIR], WELL)["hosts"].items()} == {
        "a": {"rpmem": {}},
        "t": {"ddio": "on", "pagecache": {"device": "/dev/sdx"}, "rpmem": {}},
    }
