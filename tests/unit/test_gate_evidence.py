"""A suite's expectations pass only on evidence, and a CI server never reads a pass that was not shown."""

import json
from xml.etree import ElementTree

import pytest
import yaml
from made_up_fabric import make_fabric
from made_up_hosts import change, hosts
from playbook import PROJECT, play

from plugins.plugin_utils.model.flows import ports_of
from plugins.plugin_utils.render.report import write_report
from plugins.plugin_utils.results.folder import RunFolder

LAX = {"metric": "lat_avg", "at_most": 1000}
# Were a host contacted, it would be through this, and fail.
NO_SSH = {"ansible_ssh_executable": "/bin/false"}
INVENTORY = """
[initiators]
a.example testbed_interface=e0 testbed_address=192.0.2.1
[targets]
b.example testbed_interface=e0 testbed_address=192.0.2.2
[all:vars]
testbed_suites=mix
"""


def failures(folder):
    return [one.get("message") for one in ElementTree.parse(folder / "junit.xml").iter("failure")]


def answer_of(folder):
    text = " ".join(write_report(folder).answers)
    assert text.startswith("PASS") != bool(failures(folder.path)), text
    return text


def add_metric(folder, metric, value):
    for file in folder.path.glob("points/*/*/*/result.json"):
        result = json.loads(file.read_text())
        result["metrics"] += [
            {**row, "metric": metric, "value": value} for row in result["metrics"] if row["metric"] == "bw_avg"
        ]
        result["timeline"] = {"window": [1, 5], "intervals": 8}
        file.write_text(json.dumps(result))


def as_a_guest(host):
    host["system"]["virtual_machine"], ports_of(host)[0]["speed_mbps"] = True, None


def test_an_emulated_link_passes_and_says_what_that_leaves_out(tmp_path):
    answer = answer_of(make_fabric(tmp_path / "run", gbps=lambda *_: 0.1, change=as_a_guest))
    assert answer.startswith("PASS: 6 expectations met, 0 missed and 5 not judged.")
    assert "its bandwidth is not judged" in answer
    assert "latency is not judged on emulated hosts" in answer


def test_a_bandwidth_above_the_link_meets_no_expectation(tmp_path):
    answer = answer_of(make_fabric(tmp_path / "run", gbps=lambda *_: 500))
    assert answer.startswith("FAIL: 7 expectations met, 4 missed")
    assert "cannot be true: the tool reports 500" in answer


@pytest.mark.parametrize(("wire", "word"), [(10, "FAIL"), (97, "PASS")])
def test_a_bandwidth_counts_only_if_the_wire_has_carried_it(tmp_path, wire, word):
    folder = make_fabric(tmp_path / "run")
    add_metric(folder, "bw_wire", wire)
    answer = answer_of(folder)
    assert (answer.partition(":")[0], "the NIC counted 10" in answer) == (word, word == "FAIL")


@pytest.mark.parametrize("limit", [{"metric": "bw_avg", "at_least": 1}, {"metric": "iops", "at_least": 1}, LAX])
def test_one_impossible_repeat_is_not_averaged_away(suite, run_of, limit):
    assert answer_of(run_of(suite | {"expect": [limit]}, "sound", repeats=2)).startswith("PASS")
    folder = run_of(suite | {"expect": [limit]}, repeats=2, twist=lambda _, repeat: {"slowdown": 1 / repeat**5})
    assert "cannot be true" in answer_of(folder)


def test_a_target_without_the_pmem_that_an_expectation_needs_is_incomplete(suite, run_of):
    found = hosts()
    change(change(found["right"], pmem=None), pmem={"device": None, "guards": []})
    suite["series"]["dram"] = {"tool": "fio", "parameters": {"method": "apm", "memory": "dram", "rw": "read"}}
    answer = answer_of(run_of(suite | {"expect": [LAX]}, found=found))
    assert answer.startswith("INCOMPLETE: 3 expectations met, 0 missed and 3 not judged.")


def test_every_repeat_must_have_been_measured(suite, run_of):
    suite["expect"] = [LAX]
    broken = run_of(
        suite, "broken", repeats=2, twist=lambda _, repeat: {"failure": "It broke."} if repeat == 2 else None
    )
    assert answer_of(broken).startswith("FAIL")
    stopped = run_of(suite, "stopped", repeats=2)
    next(stopped.path.glob("points/*/*/2/result.json")).unlink()
    assert answer_of(stopped).startswith("INCOMPLETE")


@pytest.mark.parametrize(
    ("where", "word"),
    [({"transport": ["RoCE"]}, "INCOMPLETE"), ({"transport": ["RoCEv2"]}, "PASS"), ({"emulated": [True]}, "PASS")],
)
def test_a_limit_for_conditions_that_the_hosts_never_had_is_incomplete(suite, run_of, where, word):
    suite["expect"] = [LAX, {"metric": "bw_avg", "at_least": 0.1, "where": where}]
    assert answer_of(run_of(suite)).startswith(word)


def test_a_run_that_has_judged_nothing_does_not_pass(suite, run_of):
    assert answer_of(run_of(suite | {"expect": [LAX | {"where": {"emulated": [True]}}]})).startswith("INCOMPLETE")


def test_a_limit_is_left_out_by_the_users_choice_and_not_by_a_profile(suite, run_of):
    suite["expect"] = [LAX | {"at": ["4KiB", "16KiB"]}]
    assert answer_of(run_of(suite, "smoke", profile="smoke")).startswith("INCOMPLETE")
    chosen = answer_of(run_of(suite, "chosen", x="bs=4KiB"))
    assert chosen.startswith("PASS")
    assert "not chosen" in chosen
    assert answer_of(run_of(suite, "none", x="bs=8KiB")).startswith("INCOMPLETE")


def test_a_percentile_of_too_few_operations_meets_nothing(suite, run_of):
    folder = run_of(suite | {"expect": [{"metric": "lat_pctl_99.99", "at_most": 1000}]})
    assert answer_of(folder).startswith("PASS")
    for file in folder.path.glob("points/*/*/*/result.json"):
        result = json.loads(file.read_text())
        result["metrics"] = [row | {"value": 200} if row["metric"] == "samples" else row for row in result["metrics"]]
        file.write_text(json.dumps(result))
    assert answer_of(folder).startswith("INCOMPLETE")


@pytest.fixture
def stopped(tmp_path):
    def stop(playbook="playbooks/link.yml", *options, **variables):
        (tmp_path / "hosts").write_text(INVENTORY)
        results = {"testbed_results_dir": tmp_path / "results"}
        status, output = play(playbook, "-i", tmp_path / "hosts", *options, **results, **NO_SSH, **variables)
        assert status != 0, output
        return output

    return stop


@pytest.mark.parametrize("options", [[], ["-e", "testbed_profil=smoke"], ["--limit=b.example"]])
def test_a_link_check_that_stops_early_leaves_a_failed_test_case(tmp_path, stopped, options):
    stopped("playbooks/link.yml", *options)
    (folder,) = (tmp_path / "results").iterdir()
    assert "stopped before" in failures(folder)[0]


def test_an_earlier_pass_does_not_outlast_a_link_check_that_stops(tmp_path, stopped):
    folder = make_fabric(tmp_path / "results/ci")
    assert answer_of(folder).startswith("PASS")
    assert "measures link, and not the inventory's testbed_suites" in stopped(testbed_run="ci")
    assert [path.name for path in folder.path.iterdir()] == ["junit.xml"]
    assert failures(folder.path)
    (earlier,) = (tmp_path / "results").glob("ci-*")
    assert failures(earlier) == []
    assert answer_of(RunFolder(earlier)).startswith("PASS")


def test_a_link_check_moves_only_a_link_check_that_has_ended(tmp_path, stopped, suite, run_of):
    run_of(suite).path.rename(tmp_path / "other")
    killed = make_fabric(tmp_path / "results/killed")
    (killed.path / "manifest.json").write_text(json.dumps(killed.manifest | {"finished": None}))
    (tmp_path / "other").rename(tmp_path / "results/other")
    for name in ("killed", "other"):
        stopped(testbed_run=name)
        assert (tmp_path / "results" / name / "results.csv").exists()


def test_the_failed_test_case_quotes_the_cause_as_text_and_without_secrets(tmp_path, stopped):
    stopped(testbed_run="ci", testbed_suites="<a> & password=hunter2x.yml")
    (message,) = failures(tmp_path / "results/ci")
    assert "<a> & password=***" in message
    assert "hunter2x" not in message


@pytest.mark.parametrize("name", ["junit.xml", "notes.txt"])
def test_a_folder_that_is_not_ours_is_left_alone(tmp_path, stopped, name):
    (tmp_path / "results/ci").mkdir(parents=True)
    (tmp_path / "results/ci" / name).write_text("theirs")
    assert "Remedy:" in stopped(testbed_run="ci")
    assert [path.read_text() for path in (tmp_path / "results/ci").iterdir()] == ["theirs"]


@pytest.mark.parametrize("playbook", ["playbooks/link.yml", "playbooks/read.yml", "site.yml"])
def test_the_suite_on_the_command_line_is_used_and_gets_its_failed_test_case(tmp_path, stopped, playbook):
    mine = yaml.safe_load((PROJECT / "files/suites/link.yml").read_text())
    mine |= {"sweeps": {"checks": {"x": "check", "values": ["frame"]}}, "expect": mine["expect"][:1]}
    (tmp_path / "mine.yml").write_text(
        yaml.safe_dump({key: mine[key] for key in ("name", "sweeps", "series", "expect")})
    )
    assert "1 point, profile adaptive" in stopped(playbook, testbed_suites=tmp_path / "mine.yml")
    (folder,) = (tmp_path / "results").iterdir()
    assert "Its first failure was on" in failures(folder)[0]


def test_a_link_check_that_could_not_fail_is_refused(stopped):
    assert "has no expectations" in stopped(testbed_suites="network")


@pytest.mark.parametrize(("gbps", "is_above"), [(48, False), (52, True)])
def test_two_slow_initiators_may_together_exceed_the_speed_of_one(tmp_path, gbps, is_above):
    path = make_fabric(tmp_path / "run", gbps=lambda *_: gbps).path
    manifest = json.loads((path / "manifest.json").read_text())
    ports_of(manifest["hosts"]["h0"])[0]["speed_mbps"] = 25000
    manifest["hosts"]["h2"] = manifest["hosts"]["h0"]
    manifest["pairs"][0]["initiators"] = ["h0", "h2"]
    (path / "manifest.json").write_text(json.dumps(manifest))
    for file in path.glob("points/*/*/*/result.json"):
        result = json.loads(file.read_text())
        flows = [{"initiator": name, "target": "h1", "service_port": 7204} for name in ("h0", "h2")]
        file.write_text(json.dumps(result | {"flows": flows, "members": {"h0": {}, "h2": {}}}))
    assert ("Gb/s of forwards on a link of" in write_report(RunFolder(path)).path.read_text()) == is_above
