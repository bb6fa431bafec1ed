"""A point that cannot give a true number fails, soon, and for its first cause."""

import json

import pytest
from native import wait_for
from native_run import GENTLE, UNREACHABLE

STOCK = {"ANSIBLE_STRATEGY": "linear"}
STRATEGIES = pytest.mark.parametrize("env", [{}, pytest.param(STOCK, marks=pytest.mark.full)], ids=["mitogen", "stock"])
RATE = {"rate": {"pattern": r"rate: (\d+)", "unit": "1/s", "better": "higher"}}


def command(client, server=None):
    scripts = {
        side: ["sh", "-c", script, "${bytes}"] for side, script in (("client", client), ("server", server)) if script
    }
    return {"tool": "command", "parameters": {**scripts, "metrics": RATE}}


def failures(run):
    attempts = [json.loads(file.read_text()) for file in sorted(run.folder.glob("points/**/result.json"))]
    return [one for one in attempts if one["status"] == "failed"]


@pytest.fixture
def pair(lab):
    return lab.add_pair()


@STRATEGIES
def test_a_server_that_dies_ends_its_point_and_is_named_first(pair, run_of, env):
    initiator, target = pair
    # The first two clients would wait for their servers until the deadline.
    client = "for n in 1 2; do mkdir /run/$n && exec tail -f /dev/null; done; echo rate: 7"
    run = run_of(series={"one": command(client, "exec sleep 3600")}, x="bytes", values=[1])
    process = run.launch(env=env, testbed_attempts=3)
    for attempt in (1, 2):
        wait_for(lambda n=attempt: process.poll() is not None or initiator.shell(f"find /run -maxdepth 1 -name {n}"))
        assert process.poll() is None, process.stdout.read()
        target.shell("kill -9 $(pgrep -fx 'sleep 3600')")
    output = run.finish(process)
    assert output.count("will be retried: On target: the server was killed by SIGKILL") == 2
    assert [(one["client"]["stopped"], one["client"]["timed_out"]) for one in failures(run)] == [(True, False)] * 2
    assert [float(row["value"]) for row in run.rows() if row["metric"] == "rate"] == [7]
    assert initiator.processes("tail") == []


@pytest.mark.full
def test_a_target_that_has_rebooted_ends_the_point(pair, run_of):
    initiator, target = pair
    client = "mkdir /run/once && exec tail -f /dev/null; echo rate: 7"
    run = run_of(series={"one": command(client, "exec sleep 3600")}, x="bytes", values=[1])
    target.unconfigure()
    process = run.launch(playbook="site.yml")
    wait_for(lambda: process.poll() is not None or initiator.processes("tail"))
    target.power_off()
    target.boot()
    run.finish(process)
    assert [(one["cause"], one["client"]["timed_out"]) for one in failures(run)] == [("target has rebooted.", False)]


def test_output_beyond_the_limit_fails_the_point(pair, run_of):
    client = "echo rate: 1; yes | head -c 200000000; echo rate: 900"
    run = run_of(series={"one": command(client)}, x="bytes", values=[1])
    assert "the client printed more than 16 MiB" in run.play(status=2, testbed_attempts=1)
    assert [row for row in run.rows() if row["value"]] == []


def test_a_stopped_cpu_load_fails_the_point_and_is_made_again(pair, run_of):
    initiator, target = pair
    # The load is a mean over the point, so on a busy machine a short one would be mostly over before the stop.
    run = run_of(8, values=[1], series={"busy": {**GENTLE, "state": {"target_cpu_load": 30}}})
    process = run.launch()
    run.reach(process, initiator, threads=1)
    target.shell("kill -STOP $(pgrep -f '[K]eeps each of some CPUs')")
    run.finish(process)
    (failed,) = failures(run)
    assert "during the point: the load on the least loaded CPU went from at least 20% to" in failed["cause"]
    assert run.measured() == [1]
    assert target.shell("pgrep -f '[K]eeps each of some CPUs' || true") == ""


@STRATEGIES
@pytest.mark.parametrize(("fault", "remedy"), [("key", "mend known_hosts"), ("login", "refuses the login")])
def test_a_refusal_by_ssh_is_not_waited_for(lab, pair, run_of, env, fault, remedy):
    initiator, _ = pair
    run = run_of(3, values=[1, 2])
    process = run.launch(env=env, benchmark_grace_seconds=3, benchmark_reconnect_seconds=60)
    run.reach(process, initiator, threads=1)
    if fault == "key":
        other = initiator.shell("ssh-keygen -q -t ed25519 -N '' -f /run/other && cat /run/other.pub")
        known = lab.directory / "known_hosts"
        known.write_text(f"{initiator.login} {other}{known.read_text().replace('*', f'*,!{initiator.login}')}")
        initiator.drop_connections()
    else:
        initiator.refuse_logins()
    output = run.finish(process, UNREACHABLE)
    assert remedy in output
    assert "The connection failed for" not in output
