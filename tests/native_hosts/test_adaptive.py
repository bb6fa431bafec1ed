"""The default profile, through the playbooks, with real iperf."""

import csv
import json
import re
import signal
from collections import Counter

import pytest
import yaml
from native import wait_for
from native_run import GENTLE, write_hooks


@pytest.fixture
def run(lab, run_of):
    lab.add_pair()
    # With a time of its own, a suite has no probes, which take long.
    found = run_of(0.5, [1, 2])
    del found.variables["testbed_profile"]
    return found


def summary(run):
    rows = csv.DictReader((run.folder / "summary.csv").read_text().splitlines())
    return [row for row in rows if row["metric"] == "bw_avg"]


def repeats(run):
    return sum(int(row["repeats"]) for row in summary(run))


def test_a_run_is_repeated_to_its_precision_and_resumed_with_what_it_began_with(run):
    output = run.play(testbed_precision=50)
    assert "2 points, to ±50%, profile adaptive" in output
    assert re.search(r"\[ ?5 of \d+, .* left, ±\d", output)
    assert all(float(row["low"]) < float(row["mean"]) < float(row["high"]) for row in summary(run))
    count = repeats(run)
    assert "is complete, and stays as it is" in run.play()

    killed = run.launch(testbed_precision=0.25)
    wait_for(lambda: len(list(run.folder.glob("points/*/*/*/result.json"))) > count + 2)
    assert re.search(
        r"running, .* are left\. 0 of 2 points are within ±0.25%", run.play(playbook="playbooks/status.yml")
    )
    killed.send_signal(signal.SIGKILL)
    run.finish(killed, -signal.SIGKILL)

    output = run.play(testbed_budget="80s")
    assert "to ±0.25%" in output
    assert "too noisy for ±0.25%" in output
    assert repeats(run) > count + 2
    assert json.loads((run.folder / "manifest.json").read_text())["counts"]["left"] == 0


def test_hooks_run_around_each_repeat_and_an_expectation_is_judged(run, tmp_path):
    with (tmp_path / "run.yml").open("a") as suite:
        suite.write("expect: [{metric: bw_avg, at_least: 0.0015}]\n")
    hooks = write_hooks(tmp_path, after="echo {{ testbed_point.parameters.threads }} >threads.txt")
    assert "FAIL: 1 expectation met, 1 missed" in run.play(testbed_precision=50, status=2, **hooks)
    assert len(run.slots()) >= 6
    for (threads, _), slot in run.slots().items():
        assert (slot / "hooks/target/threads.txt").read_text() == f"{threads}\n"


@pytest.mark.full
def test_a_run_that_has_to_stop_by_a_time_has_every_number(run):
    assert "To measure what is left" in run.play(testbed_precision=0.25, testbed_stop_by="90s")
    assert [bool(row["low"]) for row in summary(run)] == [True, True]


@pytest.mark.full
def test_an_incast_gets_an_interval_and_the_time_that_its_flows_need_to_overlap(lab, run_of, tmp_path):
    lab.add("target", "targets")
    for name in ("first", "second"):
        lab.add(name, "initiators")
    run = run_of(values=["all"], x="initiators")
    suite = yaml.safe_load((tmp_path / "run.yml").read_text())
    del suite["timing"]
    (tmp_path / "run.yml").write_text(yaml.safe_dump(suite))
    run.play(testbed_profile="adaptive", testbed_precision=50)
    (total,) = summary(run)
    assert float(total["low"]) < 0.002 < float(total["high"])
    assert {(one["status"], len(one["members"])) for one in run.all_results()} == {("measured", 2)}


@pytest.mark.full
def test_a_command_that_starts_too_fast_is_found_out_by_its_probes(run, tmp_path):
    script = "import sys, time; time.sleep(float(sys.argv[1])); print(100 if float(sys.argv[1]) > 10 else 110)"
    metrics = {"rate": {"pattern": r"(\d+)", "unit": "1/s", "better": "higher"}}
    own = {
        "tool": "command",
        "parameters": {"client": ["python3", "-c", script, "${seconds}", "${bs}"], "metrics": metrics},
    }
    suite = {"name": "own", "sweeps": {"size": {"x": "bs", "values": [1024]}}, "series": {"early": own, "tcp": GENTLE}}
    (tmp_path / "run.yml").write_text(yaml.safe_dump(suite))
    run.play(testbed_precision=5)
    rows = [row for row in run.rows() if row["metric"] in ("rate", "bw_avg")]
    assert {float(row["value"]) for row in rows if row["series"] == "early"} == {100}
    assert Counter(row["pace"] for row in rows if row["series"] == "tcp")["0"] >= 2
    assert "own/early (ramp of 15 s)" in (run.folder / "report.html").read_text()
