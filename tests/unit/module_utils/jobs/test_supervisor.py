"""The supervisor, with real processes on loopback."""

import os
import socket
import sys
import time

import pytest

from plugins.module_utils.base.host import Host
from plugins.module_utils.base.problem import Problem
from plugins.module_utils.base.process import Process
from plugins.module_utils.jobs import output, patrol, supervision
from plugins.module_utils.settings import guards
from plugins.plugin_utils.timeline.counters import Timeline

STUBBORN = "trap '' TERM; sleep 600 & echo $!; wait"


@pytest.fixture
def supervise(tmp_path, monkeypatch):
    # Each look walks the kernel's whole table of connections.
    monkeypatch.setitem(supervision.POLL_SECONDS, "tcp", 0.1)
    defaults = {"directory": tmp_path / "jobs", "job": "one", "deadline": 60, "protocol": "tcp"}
    return lambda verb, **params: supervision.supervise(Host(), {**defaults, "verb": verb, **params})


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def late_server(port):
    code = f"import socket, time; time.sleep(0.5); s = socket.create_server(('127.0.0.1', {port})); s.accept()"
    return {"argv": [sys.executable, "-c", code], "ports": [port], "patience": 60}


def test_output_and_status_come_back_and_nothing_stays_once_discarded(supervise, tmp_path):
    argv = ["sh", "-c", 'cat job; echo "$0" >&2; exit 3', "$(a) 'b'"]
    outcome = supervise("run", argv=argv, files={"job": "text"})["outcome"]
    assert (outcome["status"], outcome["stdout"], outcome["stderr"]) == (3, "text", "$(a) 'b'\n")
    assert not outcome["timed_out"]
    supervise("discard")
    assert list((tmp_path / "jobs").iterdir()) == []


def test_a_call_that_is_repeated_gets_the_first_ones_outcome_and_runs_nothing_again(supervise, tmp_path, port):
    argv = ["sh", "-c", 'echo once >>"$0"; date +%N', str(tmp_path / "log")]
    assert supervise("run", argv=argv)["outcome"] == supervise("run", argv=argv)["outcome"]
    assert (tmp_path / "log").read_text() == "once\n"
    server = {**late_server(port), "job": "server"}
    assert supervise("serve", **server) == supervise("serve", **server) == {}
    assert supervise("collect", job="server")["outcome"] == supervise("collect", job="server")["outcome"]


def test_nothing_runs_in_another_boot(supervise, tmp_path):
    argv = ["touch", str(tmp_path / "ran")]
    assert supervise("run", argv=argv, boot_id="an earlier one") == {"rebooted": True}
    assert not (tmp_path / "ran").exists()
    assert supervise("run", argv=argv, boot_id=Host().boot_id())["outcome"]["status"] == 0


def test_the_deadline_ends_a_process_and_its_children_that_ignore_sigterm(supervise):
    outcome = supervise("run", argv=["sh", "-c", STUBBORN], deadline=1)["outcome"]
    assert outcome["timed_out"]
    assert Process.of(int(outcome["stdout"])).ends_within(30)


def test_serve_returns_when_the_server_listens_and_uses_up_no_accept(supervise, port):
    assert supervise("serve", **late_server(port), owner=[1, "x"]) == {}
    assert supervise("list") == {"jobs": {"one": [1, "x"]}, "fixtures": False}
    socket.create_connection(("127.0.0.1", port)).close()
    outcome = supervise("collect", patience=60)["outcome"]
    assert (outcome["status"], outcome["stopped"]) == (0, False)
    assert outcome["placement"]["cpus"]


def test_a_server_that_hangs_is_ended(supervise, port):
    supervise("serve", **late_server(port))
    assert supervise("collect")["outcome"]["stopped"]
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", port))


def test_a_server_lingers_until_it_has_printed_all_that_is_awaited_and_no_longer(supervise, port):
    listen = f"import socket, time; s = socket.create_server(('127.0.0.1', {port}))"
    code = f"{listen}; print('one'); time.sleep(0.5); print('two'); time.sleep(30)"
    supervise("serve", argv=[sys.executable, "-u", "-c", code], ports=[port], patience=60)
    outcome = supervise("collect", patience=60, finished_by=["one\n", "t.o\n"], last_words=False)["outcome"]
    assert (outcome["stdout"], outcome["stopped"]) == ("one\ntwo\n", True)


@pytest.mark.parametrize(("script", "patience", "stopped"), [("echo no", 60, False), ("echo no; sleep 600", 1, True)])
def test_a_server_that_never_listens_is_reported(supervise, port, script, patience, stopped):
    outcome = supervise("serve", argv=["sh", "-c", script], ports=[port], patience=patience)["outcome"]
    assert (outcome["stdout"], outcome["stopped"]) == ("no\n", stopped)


def test_a_job_can_be_discarded_twice(supervise, port):
    supervise("serve", **late_server(port))
    assert supervise("discard") == supervise("discard") == {}
    assert supervise("list") == {"jobs": {}, "fixtures": False}
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", port))


def test_an_owners_next_job_ends_the_one_that_it_lost_and_no_one_elses(supervise, port):
    supervise("serve", **late_server(port), owner="me", job="lost")
    supervise("run", argv=["true"], owner="a colleague")
    assert supervise("list") == {"jobs": {"lost": "me", "one": "a colleague"}, "fixtures": False}
    assert supervise("run", argv=["true"], owner="me", job="next")["outcome"]["status"] == 0
    assert supervise("list") == {"jobs": {"next": "me", "one": "a colleague"}, "fixtures": False}
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", port))


def test_a_taken_port_is_refused(supervise, port):
    with socket.create_server(("127.0.0.1", port)), pytest.raises(Problem, match=f"listens on tcp port {port}"):
        supervise("serve", **late_server(port))


def test_guards(supervise, tmp_path):
    counter = tmp_path / "counter"
    counter.write_text("4")
    argv = ["sh", "-c", 'echo 5 >"$0"', str(counter)]
    refusal = supervise("run", argv=argv, guards=[guards.fixed("the MTU", counter, "4200")])
    assert refusal == {"changed_under_us": "the MTU went from 4200 to 4"}
    outcome = supervise("run", argv=argv, guards=[guards.steady("losses", counter)])["outcome"]
    assert outcome["disturbances"] == ["losses went from 4 to 5"]


def test_a_reused_process_id_is_not_signalled():
    sent = []
    assert Process(1, "another boot/0").end(0, lambda *signal: sent.append(signal))
    assert sent == []


def test_counters_that_moved_are_summed_by_name_and_absent_ones_do_not_pass_for_quiet(supervise, tmp_path):
    for name in ("cpu0/throttled", "cpu1/throttled", "cpu1/still", "nic/retries"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("5\n")
    places = {"cpu": f"{tmp_path}/cpu*/*", "nic": f"{tmp_path}/nic/*", "absent": f"{tmp_path}/none/*"}
    argv = ["sh", "-c", 'echo 7 >"$0/cpu0/throttled"; echo 6 >"$0/cpu1/throttled"', str(tmp_path)]
    outcome = supervise("run", argv=argv, watch={"counters": places})["outcome"]
    assert outcome["counters"] == {"cpu": {"throttled": 3}, "nic": {}}


def test_the_sampler_follows_a_job_to_its_end_and_counts_its_bytes_and_its_children(supervise, port):
    code = (
        f"import socket; s = socket.socket(type=socket.SOCK_DGRAM); [s.sendto(bytes(1000), ('127.0.0.1', {port})) "
        "for _ in range(999)]"
    )
    spin = "import time\nwhile time.process_time() < 0.3: pass"
    argv = ["sh", "-c", '"$0" -c "$1"; "$0" -c "$2"; sleep 1', sys.executable, code, spin]
    outcome = supervise("run", argv=argv, watch={"timeline": {"interface": "lo", "interval": 0.1}})["outcome"]
    timeline = Timeline(outcome["timeline"])
    sent, own = timeline.counter("tx_bytes").values, timeline.counter("own_user", "own_system").values
    assert sent[-1] - sent[0] >= 999_000
    assert own[-1] >= 0.28
    assert timeline.end >= outcome["seconds"] - 0.02
    assert "timeline" not in supervise("run", job="two", argv=["true"])["outcome"]


def test_a_job_does_not_start_before_its_moment(supervise):
    moment = supervise("clock")["clock"] + 0.5
    assert supervise("run", argv=["true"], watch={"start_at": moment})["outcome"]["began"] >= round(moment, 4)


@pytest.mark.parametrize("lag", [0, 0.3], ids=["seen alive", "gone before the first look"])
def test_a_child_that_outlives_its_command_ends_with_the_job(supervise, monkeypatch, lag):
    look = Process.of
    monkeypatch.setattr(Process, "of", lambda pid: time.sleep(lag) or look(pid))
    outcome = supervise("run", argv=["sh", "-c", "trap '' TERM; sleep 600 & echo $!"])["outcome"]
    assert outcome["status"] == 0
    assert not Process.of(int(outcome["stdout"])).alive()


@pytest.mark.parametrize(("stream", "number"), [("stdout", 1), ("stderr", 2)])
def test_endless_output_ends_at_the_limit_and_fills_no_more_than_that(supervise, tmp_path, stream, number):
    outcome = supervise("run", argv=["sh", "-c", f"yes >&{number}"])["outcome"]
    assert (outcome["signal"], outcome[stream].endswith(output.CUT)) == ("SIGPIPE", True)
    assert (tmp_path / "jobs/one" / stream).stat().st_size == output.LIMIT + 1


def test_output_up_to_the_limit_is_whole_and_a_commands_own_files_may_be_larger(supervise):
    script = f"head -c {2 * output.LIMIT} /dev/zero >data && head -c {output.LIMIT} data"
    outcome = supervise("run", argv=["sh", "-c", script])["outcome"]
    assert (outcome["status"], len(outcome["stdout"])) == (0, output.LIMIT)


def test_a_command_that_opens_its_output_again_loses_none_of_it(supervise):
    outcome = supervise("run", argv=["sh", "-c", "echo 1; echo 2 >/proc/self/fd/1"])["outcome"]
    assert outcome["stdout"] == "1\n2\n"


def test_a_watch_names_only_its_owners_job_that_has_failed_unseen(supervise):
    supervise("run", argv=["false"], owner="me", job="collected")
    failing = {"argv": ["sh", "-c", "sleep 0.5; exit 1"], "ports": []}
    supervise("serve", **failing, owner="a colleague", job="theirs")
    supervise("serve", **failing, job="z-ours", owner="me")
    assert supervise("watch", owner="me", watcher="w") == {"failed_job": "z-ours"}


def test_a_state_that_is_put_back_within_the_job_is_noticed(supervise, tmp_path, monkeypatch):
    monkeypatch.setattr(patrol, "SECONDS", 0.01)
    (tmp_path / "mtu").write_text("9000")
    (tmp_path / "small").write_text("1500")
    mtu = guards.fixed("the MTU", tmp_path / "mtu", "9000")
    script = 'mv "$0/small" "$0/mtu"; until [ -s patrolled ]; do sleep 0.01; done; echo 9000 >"$0/mtu"'
    asked = {"guards": [mtu], "watch": {"patrol": {"guards": [mtu], "cpus": ""}}}
    outcome = supervise("run", argv=["sh", "-c", script, str(tmp_path)], **asked)["outcome"]
    assert outcome["disturbances"] == ["the MTU went from 9000 to 1500"]


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="It takes two CPUs.")
@pytest.mark.parametrize("strays", [False, True])
def test_a_child_that_leaves_its_cpus_is_noticed(supervise, monkeypatch, strays):
    monkeypatch.setattr(patrol, "SECONDS", 0.01)
    own, other, *_ = map(str, sorted(os.sched_getaffinity(0)))
    child = f"taskset -c {other} sh -c 'until [ -s patrolled ]; do sleep 0.01; done'" if strays else "sleep 0.2"
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {int(own)})
    try:
        reply = supervise("run", argv=["sh", "-c", f"{child}; true"], watch={"patrol": {"guards": [], "cpus": own}})
    finally:
        os.sched_setaffinity(0, before)
    assert reply["outcome"]["disturbances"] == (
        [f"the benchmark was bound to the CPUs {own}, and was then let onto CPU {other}"] if strays else []
    )


def test_jobs_beside_each_other_run_at_once_and_a_repeated_call_runs_none_again(supervise, tmp_path):
    def meeting(own, other):
        return [
            "sh",
            "-c",
            f"echo >>{tmp_path}/{own}; until [ -e {tmp_path}/{other} ]; do sleep 0.01; done; echo {own}",
        ]

    request = {"argv": meeting("a", "b"), "owner": "us", "beside": [{"job": "two", "argv": meeting("b", "a")}]}
    for reply in (supervise("run", **request), supervise("run", **request)):
        assert [one["outcome"]["stdout"] for one in (reply, *reply["beside"])] == ["a\n", "b\n"]
    assert (tmp_path / "b").read_text() == "\n"


def test_no_job_starts_if_the_guard_of_one_beside_it_is_broken(supervise, tmp_path):
    (tmp_path / "carrier").write_text("0")
    other = {"job": "two", "guards": [guards.fixed("the carrier", str(tmp_path / "carrier"), "1")]}
    assert "the carrier" in supervise("run", argv=["true"], beside=[other])["changed_under_us"]
    assert supervise("list")["jobs"] == {}
