"""The default profile, through the playbooks, with real iperf."""

import csv
import json
import re
import signal
from collections import Counter

import pytest
import yaml
from native import wait_for
from native_run import GENTLE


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
