"""The run loop as the role drives it, with threads for Ansible's workers and scripted replies for the hosts."""

import contextlib
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from made_up import SETTINGS, STATE
from made_up_hosts import DDIO_ON
from made_up_outputs import output
from scripted import PAIR, answering, outcome

from plugins.module_utils.base.problem import Problem, Unreachable
from plugins.module_utils.base.process import wait_until
from plugins.plugin_utils.plan.planner import plan_for
from plugins.plugin_utils.plan.selection import read_choices
from plugins.plugin_utils.results.files import write_json
from plugins.plugin_utils.results.measurements import measurements_of
from plugins.plugin_utils.run import attempt, batches, couriers, folder_lock, supervisors
from plugins.plugin_utils.run.attempt import Bench
from plugins.plugin_utils.run.course import Course, why_stopped
from plugins.plugin_utils.run.lifecycle import open_run
from plugins.plugin_utils.run.loop import start_batch
from plugins.plugin_utils.run.stages import turns_of
from plugins.plugin_utils.states.variants import read_variants

OTHER = {"name": "b--u", "initiator": "b", "target": "u"}
TWO_STATES = {"series": "read-dram-seq,read-pmem-seq", "sweeps": "lat", "x": "bs=4k"}


@pytest.fixture(autouse=True)
def three_points(suite):
    suite["sweeps"]["size"]["smoke"] = suite["sweeps"]["size"]["values"] = [1024, 2048, 4096]


@pytest.fixture(autouse=True)
def sockets_closed(tmp_path):
    """A thread removes each just after the last visit, and pytest must not take the folder from under it."""
    yield
    assert wait_until(lambda: not any(tmp_path.rglob("socket")), 60)


class Play:
    """It keeps the batches that were chosen, the calls that reached a host, and the lines for the user."""

    def __init__(self, folder, ask=None, forks=1, halts=None, attempts=2, has_hooks=False):
        self.folder, self.ask, self.forks = folder, ask or answering(), forks
        self.halts = dict.fromkeys(folder.manifest["hosts"], "") if halts is None else halts
        self.batches, self.calls, self.lines, self.ddio = [], [], [], DDIO_ON
        # No socket could have so long a path.
        place = folder.path.parent / f"{'long' * 30}{len(folder.manifest['started'])}"
        limits = {"attempts": attempts, "give_up_after": 3, "stop_by": None}
        turns, has_variants = turns_of(folder, folder.manifest["pairs"]), bool(folder.plan["variants"])
        self.course = Course(place, (folder.path, "", ""), turns, limits, has_hooks, has_variants).save()
        folder_lock.take(folder.path, "")

    def choose(self):
        return batches.next_batch(Course.load(self.course), self.halts, self.forks)

    def run(self):
        while (batch := self.choose())["busy"]:
            self.batches.append(batch)
            with ThreadPoolExecutor(self.forks) as workers:
                list(workers.map(self.work, batch["routes"]))
        return self

    def work(self, courier):
        course, loop = Course.load(self.course), None
        pair = course.batch["set_up"]["hosts"][courier]["pair"]
        meeting = course.path / f"{course.batch['number']}.{pair['name']}"
        if courier == pair["initiator"]:
            bench = Bench(course.folder(), pair, {pair["target"]: {"ddio": self.ddio, "pagecache": STATE}}, 7204, 10)
            loop = start_batch(course, bench, meeting, lambda text, _: self.lines.append(text))
        # Ansible goes on with the other items after one has failed.
        with contextlib.ExitStack() as items:
            for host in reversed(course.batch["routes"][courier]):
                items.callback(couriers.visit, meeting, courier, host, lambda asked, _, at=host: self.call(at, asked))
        if loop:
            loop.result(timeout=0)

    def call(self, host, request):
        self.calls.append((host, request["verb"]))
        return self.ask(host, request)

    def statuses(self):
        return [one.status for one in measurements_of(self.folder)]

    def why_stopped(self, pair=PAIR):
        return why_stopped(Course.load(self.course).scheduler(self.folder, pair), pair, self.halts)


def test_one_fork_is_enough_for_a_pair(start):
    play = Play(start()).run()
    assert play.calls == [("t", "serve"), ("a", "run"), ("t", "collect")] * 3
    assert play.statuses() == ["measured"] * 3
    assert [line[:7] for line in play.lines] == ["[1 of 3", "[2 of 3", "[3 of 3"]


@pytest.mark.parametrize(("has_hooks", "sizes"), [(False, [2, 1]), (True, [1, 1, 1])])
def test_the_hosts_are_set_up_once_for_all_batches_of_a_pass(start, monkeypatch, has_hooks, sizes):
    monkeypatch.setattr(batches, "BATCH_POINTS", 2)
    play = Play(start(), has_hooks=has_hooks).run()
    assert [batch["points"]["a--t"] for batch in play.batches] == sizes
    assert [batch["begins_pass"] for batch in play.batches] == [True] + [False] * (len(sizes) - 1)
    assert play.batches[0]["foreseen"] == len(sizes)
    steps = ["before_point", "measure", "after_point", "choose"] if has_hooks else ["measure", "choose"]
    assert [batch["steps"] for batch in play.batches] == [["enter", *steps]] + [steps] * (len(sizes) - 1)


def test_a_host_that_stays_lost_stops_the_pair_at_once(start):
    play = Play(start(), answering(serve=Unreachable("No route"))).run()
    assert (play.statuses(), play.why_stopped()) == (["failed", "left", "left"], "On t: No route")
    assert play.lines[1:] == ["a--t stops. On t: No route"]


def test_a_reboot_has_the_hosts_set_up_again(start):
    rebooted, well = iter([answering(collect={"rebooted": True})] * 3), answering()
    play = Play(start(), lambda *call: next(rebooted, well)(*call)).run()
    assert [batch["begins_pass"] for batch in play.batches] == [True, True]
    assert ("will be retried: t has rebooted." in play.lines[0], play.statuses()) == (True, ["measured"] * 3)


def test_a_run_that_was_taken_over_stores_no_result(start):
    play = Play(start())
    play.ask = lambda *_: folder_lock.release(play.folder.path) or {}
    with pytest.raises(Problem, match="has taken over"):
        play.run()
    assert play.statuses() == ["left"] * 3


def test_the_targets_worker_ends_a_client_whose_server_has_failed(start, monkeypatch):
    monkeypatch.setattr(supervisors, "CLIENT_EXIT_SECONDS", 0)
    clients, stopped, well = [], threading.Event(), answering()

    def ask(host, request):
        verb, has_failed = request["verb"], len(clients) == 1
        if verb == "watch":
            time.sleep(0.01)
            return {"failed_job": clients[0].replace("client", "server") if has_failed else None}
        if verb == "stop" and host == "a" and clients[0].startswith(request["job"]):
            stopped.set()
        if verb == "run":
            clients.append(request["job"])
            if not clients[1:]:
                return outcome(stopped=stopped.wait(60))
        return outcome(status=137, signal="SIGKILL") if verb == "collect" and has_failed else well(host, request)

    play = Play(start(), ask, forks=2).run()
    assert "will be retried: On t: the server was killed by SIGKILL" in play.lines[0]
    assert (stopped.is_set(), play.statuses()) == (True, ["measured"] * 3)
    assert [batch["begins_pass"] for batch in play.batches] == [True, False, True]


@pytest.mark.parametrize(
    ("halts", "cause"), [({"a": "", "t": "No DDIO."}, "On t: No DDIO."), ({"t": ""}, "On a: It failed, or was lost.")]
)
def test_a_host_that_failed_stops_only_its_own_pairs(start, hosts, halts, cause):
    hosts |= {"b": hosts["a"], "u": hosts["t"]}
    play = Play(start(pairs=[PAIR, OTHER]), halts={**halts, "b": "", "u": ""}).run()
    assert play.statuses() == ["left"] * 3 + ["measured"] * 3
    assert (play.why_stopped(), play.why_stopped(OTHER)) == (cause, "")


@pytest.mark.parametrize(("switch", "busy"), [("one", ["at", "bu"] * 2), ("another", ["atbu"] * 2)])
def test_pairs_keep_in_step_and_take_turns_at_a_switch(start, hosts, switch, busy):
    hosts |= {"b": hosts["a"], "u": hosts["t"]}
    play = Play(start(pairs=[PAIR, OTHER], repeats=2, switches={"t": "one", "u": switch})).run()
    assert ["".join(batch["busy"]) for batch in play.batches] == busy
    assert play.batches[0]["foreseen"] == len(busy)


@pytest.mark.parametrize("first", [{"switches": {"t": "one"}}, {"hooks": {"after": "one"}}])
def test_a_run_does_not_resume_with_other_turns_or_hooks(start, first):
    start(**first)
    with pytest.raises(Problem, match="was one and is not set"):
        start()


def test_every_role_of_a_state_is_entered_on_its_own_hosts_and_its_fixtures_are_taken_away(start):
    folder = start(devices={"t": {"ssd": "/dev/sdx"}})
    for point in folder.plan["points"]:
        point["state"] |= {"pagecache": {"device": "ssd"}, "rpmem": {}}
    write_json(folder.path / "plan.json", folder.plan)
    play = Play(folder)
    set_up = play.choose()["set_up"]
    assert (set_up["switched"], set_up["fixtures"]) == (["ddio"], ["pagecache", "rpmem"])
    assert {host: one["states"] for host, one in set_up["hosts"].items()} == {
        "a": {"rpmem": {}},
        "t": {"ddio": "on", "pagecache": {"device": "/dev/sdx"}, "rpmem": {}},
    }
    play.halts["a"] = "A task failed."
    last = play.choose()
    assert (last["ended"], last["steps"]) == ({"a": ["initiator"], "t": ["target"]}, ["take_away", "choose"])
    assert play.choose()["steps"] == []


def shipped(path, hosts, suite, pair=PAIR, variants=(), repeats=1, may_reboot=True, **choices):
    settings = {**SETTINGS, "suites": [suite], "profile": "full", "repeats": repeats, "may_reboot": may_reboot}
    settings |= {"variants": read_variants(variants or {}, "target"), "choices": read_choices(choices), "initiators": 2}
    return open_run(path / "run", settings, plan_for(settings), [pair], hosts)


def set_ups(folder):
    """Every point fails, and is not tried again."""
    play = Play(folder, answering(run=outcome(status=1), serve=Problem("No.")), attempts=1)
    course = Course.load(play.course)
    course.limits["give_up_after"] = 99
    course.save()
    return [batch["set_up"]["hosts"] for batch in play.run().batches], [int(line[1:3]) for line in play.lines]


def test_variants_run_as_abba_with_a_boot_for_each_repeat(tmp_path, hosts):
    passes, numbers = set_ups(shipped(tmp_path, hosts, "read", variants="current,6.9", repeats=2, **TWO_STATES))
    keys = [one["t"]["boot_key"] for one in passes]
    assert keys[::2] == keys[1::2]
    assert [key.split()[0] for key in dict.fromkeys(keys)] == ["current", "6.9", "6.9", "current"]
    assert [(one["a"]["variant"], one["a"]["boot_key"]) for one in passes] == [(None, "")] * 8
    assert numbers == list(range(1, 9))


@pytest.mark.parametrize(("may_reboot", "occasions"), [(True, 4), (False, 1)])
def test_the_page_cache_takes_a_boot_for_each_sample_if_it_may(tmp_path, hosts, may_reboot, occasions):
    alone = {"name": "t", "initiator": "t", "target": "t"}
    passes, _ = set_ups(shipped(tmp_path, hosts, "pagecache", alone, may_reboot=may_reboot))
    assert len({one["t"]["boot_key"] for one in passes}) == (len(passes) if may_reboot else 1) >= occasions


def test_the_flows_of_a_point_start_together_each_on_its_own_ports(tmp_path, hosts):
    hosts["b"] = hosts["a"]
    folder = shipped(tmp_path, hosts, "incast", PAIR | {"initiators": ["a", "b"]}, series="apm", x="initiators=2")
    (point,) = folder.plan["points"]
    offsets, both = {"a": 0, "b": 5000}, threading.Barrier(2, timeout=60)

    def ask(host, request):
        if request["verb"] == "clock":
            return {"clock": time.monotonic() + offsets[host]}
        if request["verb"] == "run":
            both.wait()
            return outcome(output(point, {}), seconds=76, began=request["watch"]["start_at"])
        return answering()(host, request)

    play = Play(folder, ask, forks=2)
    play.ddio = DDIO_ON | {"state": "off"}
    play.run()
    (one,) = measurements_of(folder)
    assert [(flow["initiator"], flow["service_port"]) for flow in one.result["flows"]] == [("a", 7204), ("b", 7206)]
    assert next(row["value"] for row in one.result["metrics"] if row["metric"] == "overlap") > 95
    assert (one.place_in(folder).of_member("b").path / "client.stdout").exists()


def test_no_one_waits_for_ever_for_a_worker_that_never_came(tmp_path, monkeypatch):
    monkeypatch.setattr(couriers, "ARRIVAL_SECONDS", 0)
    with pytest.raises(Problem, match="did not start"):
        couriers.visit(tmp_path / "meeting", "b", "b", None)
    own = couriers.Couriers(tmp_path / "meeting", {"b": ["b"]})
    with pytest.raises(Problem, match="for b has dropped out"):
        own.ask("b", "b", {}, 0)
    monkeypatch.undo()
    with pytest.raises(Unreachable, match="for b has dropped out"):
        own.ask("b", "b", {}, 0)
    own.dismiss()
    couriers.visit(tmp_path / "meeting", "b", "b", None)


def test_a_request_reaches_its_host_although_ansible_has_skipped_a_stop(tmp_path):
    own = couriers.Couriers(tmp_path / "meeting", {"a": ["t", "a", "t"]})
    with ThreadPoolExecutor(1) as worker:
        for host in "at":
            worker.submit(couriers.visit, tmp_path / "meeting", "a", host, lambda *_, host=host: {"on": host})
        reply = own.ask("a", "t", {}, 0)
        own.dismiss()
    couriers.visit(tmp_path / "meeting", "a", "a", None)
    assert reply == {"on": "t"}


def test_a_workers_crash_is_not_taken_for_the_loops_end_and_costs_only_one_attempt(start):
    def ask(*_):
        raise FileNotFoundError("ssh")

    play = Play(start(), ask)
    with pytest.raises(FileNotFoundError):
        play.run()
    assert "has dropped out" in play.why_stopped()
    assert play.statuses() == ["failed", "left", "left"]


def test_a_meeting_place_that_cannot_be_opened_is_reported_at_once(tmp_path, monkeypatch):
    monkeypatch.setattr(couriers, "OPENED", "no/such/folder")
    with pytest.raises(Problem, match="cannot be written"):
        couriers.Couriers(tmp_path / "meeting", {"b": ["b"]})


def test_the_common_start_is_chosen_only_once_each_worker_is_at_its_initiator(tmp_path, hosts, monkeypatch):
    hosts["b"] = hosts["a"]
    folder = shipped(tmp_path, hosts, "incast", PAIR | {"initiators": ["a", "b"]}, series="apm", x="initiators=2")
    stops, at_the_choice, visit = {}, [], couriers.visit
    monkeypatch.setattr(couriers, "visit", lambda *stop: stops.update([stop[1:3]]) or visit(*stop))
    monkeypatch.setattr(attempt, "common_start", lambda _: at_the_choice.append(dict(stops)) or 0)
    # A clock that is known needs no call, which would bring the worker.
    monkeypatch.setattr(attempt.Clocks, "of", lambda *_: {"offset": 0, "uncertainty": 0})
    play = Play(folder, answering(run=outcome(status=1)), forks=2, attempts=1)
    play.ddio = DDIO_ON | {"state": "off"}
    play.run()
    assert at_the_choice == [{"a": "a", "b": "b"}]
