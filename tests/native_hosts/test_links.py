"""link.yml and incast on native hosts, whose links are really limited by tbf."""

import json
import subprocess
from xml.etree import ElementTree

import pytest
from native import ip, wait_for
from native_run import NativeRun
from reading import Page
from records import check_run

from plugins.plugin_utils.results.folder import RunFolder
from plugins.plugin_utils.run.reparse import reparse

SHAPE = ["root", "tbf", "burst", "64k", "latency", "10ms", "rate"]


def limit(host, mbit):
    """What the host sends."""
    subprocess.run(["tc", "-n", host.name, "qdisc", "replace", "dev", "fabric", *SHAPE, f"{mbit}mbit"], check=True)


def link_check(lab, tmp_path, name="run"):
    run = NativeRun(lab, "link", tmp_path / "results", name)
    run.variables |= {
        "testbed_link_mbps": 100,
        "testbed_profile": "smoke",
        "testbed_tuning": "none",
        "testbed_attempts": 1,
    }
    return run


def failures(run):
    return [
        case.find("failure").get("message")
        for case in ElementTree.parse(run.folder / "junit.xml").iter("testcase")
        if case.find("failure") is not None
    ]


def test_a_link_that_is_slow_one_way_fails_with_its_cause_also_when_it_is_asked_again(lab, tmp_path):
    initiator, target = lab.add_pair()
    limit(initiator, 100)
    limit(target, 30)
    run = link_check(lab, tmp_path)
    assert "a rate limit on what target sends" in run.play(playbook="playbooks/link.yml", status=2)
    assert len(failures(run)) == 2
    assert all("bandwidth from target" in text for text in failures(run))
    rates = {
        row["direction"]: float(row["value"]) for row in run.rows() if row["metric"] == "bw_avg" and row["x"] != "both"
    }
    assert rates == pytest.approx({"forward": 0.095, "backward": 0.029}, rel=0.2)
    assert check_run(run.folder) == 5
    assert "is complete" in run.play(status=2)


def test_a_switch_that_drops_large_frames_is_named_and_nothing_hangs_on_it(lab, tmp_path):
    _, target = lab.add_pair()
    ip(f"link set dev fabric{target.number} mtu 1000")
    run = link_check(lab, tmp_path)
    assert "switch port's MTU" in run.play(status=2)
    assert [one["status"] for one in run.all_results()] == ["failed"]
    assert len(failures(run)) == 1


@pytest.mark.full
def test_of_eight_routed_hosts_the_slow_one_is_named(lab, tmp_path):
    for number in range(8):
        limit(lab.add_routed(f"host{number}", "initiators" if number else "targets"), 25 if number == 5 else 100)
    run = link_check(lab, tmp_path)
    output = run.play(playbook="playbooks/link.yml", status=2)
    assert "take 7 turns" in output
    assert "Look at the port fabric of host5 first" in output
    page = Page((run.folder / "report.html").read_text())
    assert "host5 stands out: all 7 links from it" in page.text
    assert page.text.count("stands out:") == 1
    assert len(page.body.find(".//table").findall(".//td[@class='bad']")) == 7


@pytest.fixture
def group(lab):
    target = lab.add("target", "targets")
    initiators = [lab.add(f"host{number}", "initiators") for number in (1, 2, 3)]
    for host, mbit in zip(initiators, (40, 40, 20), strict=True):
        limit(host, mbit)
    return target, initiators


def incast(run_of, values, seconds=12):
    return run_of(
        seconds=seconds, values=values, x="initiators", series={"tcp": {"tool": "iperf", "parameters": {"bs": "8KiB"}}}
    )


def test_three_initiators_get_their_shares_and_one_that_dies_fails_the_point(group, run_of):
    run = incast(run_of, ["all"])
    assert "Run with --forks=4" in run.play("--forks=2", status=2)
    ansible = run.launch(testbed_attempts=3)
    group[1][2].kill("iperf")
    assert "On host3: the client was killed" in run.finish(ansible)
    values = {(row["metric"], row["part"]): float(row["value"]) for row in run.rows()}
    assert [values["share", f"host{number}"] for number in (1, 2, 3)] == pytest.approx([40, 40, 20], abs=4)
    assert values["fairness", ""] == pytest.approx(1 / (3 * 0.36), abs=0.04)
    assert values["bw_wire", ""] == pytest.approx(0.1, rel=0.1)
    assert check_run(run.folder) == 1
    assert reparse(RunFolder(run.folder))[-1].endswith(": 0 changed.")
    assert "Each initiator's share" in Page((run.folder / "report.html").read_text()).text


def test_a_routed_incast_is_not_lossless_on_the_link_that_loses_frames(lab, run_of):
    lab.add_routed("target", "targets")
    sound, _ = (lab.add_routed(name, "initiators") for name in ("sound", "lossy"))
    run = run_of(
        12, ["all"], x="initiators", series={"tcp": {"tool": "iperf", "parameters": {"rate_mbps": 20, "bs": "1KiB"}}}
    )
    ip(f"-n {sound.name} route del 203.0.113.0/24")
    assert "add a route over that link" in run.play(status=2)
    ip(f"-n {sound.name} route add 203.0.113.0/24 via 203.0.113.4")
    # Not every kernel has netem. So the router gives one sender a slow queue that is too short for its bursts.
    for words in (
        "qdisc add dev fabric1 root handle 1: htb",
        "class add dev fabric1 parent 1: classid 1:1 htb rate 15mbit",
        "qdisc add dev fabric1 parent 1:1 pfifo limit 3",
        "filter add dev fabric1 parent 1: protocol ip u32 match ip src 203.0.113.7 flowid 1:1",
    ):
        subprocess.run(["tc", *words.split()], check=True)
    assert "The fabric is not lossless for TCP: losses were counted on lossy (" in run.play(testbed_attempts=3)
    page = Page((run.folder / "report.html").read_text())
    verdicts = [page.cell("Is the fabric lossless for TCP?", name, "Verdict") for name in ("sound", "lossy")]
    assert verdicts == ["cannot tell", "not lossless"]


@pytest.mark.full
@pytest.mark.parametrize("strategy", ["rpma.testbed.mitogen", "linear"])
def test_an_incast_that_is_killed_resumes_and_an_initiator_may_reboot(group, run_of, strategy):
    target, initiators = group
    # The stock strategy reads a clock less exactly, so it needs the time that the shipped smoke has.
    run, env = incast(run_of, [1, 2, 3], seconds=25), {"ANSIBLE_STRATEGY": strategy}
    run.variables |= {"testbed_attempts": 4, "benchmark_grace_seconds": 30, "testbed_tuning": "none"}
    ansible = run.launch(playbook="site.yml", env=env)
    wait_for(lambda: initiators[1].processes("iperf"), 300)
    ansible.kill()
    ansible.communicate()
    (first,) = run.all_results()
    ansible = run.launch(env=env)
    wait_for(lambda: initiators[2].processes("iperf"), 300)
    initiators[2].power_off()
    initiators[2].boot()
    assert "host3 has rebooted" in run.finish(ansible)
    assert first in run.all_results()
    assert sorted(len(one["members"]) for one in run.all_results() if one["status"] == "measured") == [1, 2, 3]
    assert [host.processes("iperf") for host in (target, *initiators)] == [[]] * 4
    assert json.loads((run.folder / "manifest.json").read_text())["counts"]["measured"] == 3


def test_a_sound_link_passes_and_its_junit_follows_each_later_try(lab, tmp_path):
    initiator, target = lab.add_pair()
    for host in (initiator, target):
        limit(host, 100)
    run = link_check(lab, tmp_path)
    run.variables |= {"testbed_x": "check=frame,forward"}
    assert "PASS" in run.play(playbook="playbooks/link.yml")
    assert failures(run) == []
    limit(initiator, 20)
    assert "measured anew" in run.play(playbook="playbooks/link.yml", status=2)
    assert "80% of what 0.1 Gb/s" in failures(run)[0]
    run.play(playbook="playbooks/link.yml", status=2, testbed_interface="gone")
    (failure,) = failures(run)
    assert "no network interface 'gone'" in failure
    assert len(list(run.folder.parent.glob("run-*/results.csv"))) == 2


def test_a_link_that_loses_frames_is_found_in_tcps_retransmissions(lab, run_of):
    initiator, target = lab.add_pair()
    limit(initiator, 100)
    # The switch has a short queue and a slower port, and the sender does not see what it drops.
    shape = ["root", "tbf", "burst", "16k", "limit", "16k", "rate", "20mbit"]
    subprocess.run(["tc", "qdisc", "replace", "dev", f"fabric{target.number}", *shape], check=True)
    run = run_of(values=[4], series={"tcp": {"tool": "iperf"}})
    run.play()
    assert "TCP's RetransSegs" in Page((run.folder / "report.html").read_text()).text


def test_a_fio_server_that_fails_after_its_client_is_a_finding(lab, run_of, tmp_path):
    lab.add_pair()
    link = "[global]\nioengine=net\nprotocol=tcp\nport=${port}\nbs=${bs}\nsize=1g\n"
    client = "[client]\nhostname=${target_address}\nrw=write\nrate_iops=200\ntime_based\nruntime=1\n"
    (tmp_path / "client.fio").write_text(link + client)
    late = "[tidy]\nstonewall\nsize=1m\nioengine=null\nrate_iops=20\ntime_based\nruntime=1\n"
    late += "[late]\nstonewall\nioengine=psync\nrw=read\nfilename=/dev/shm/gone\nallow_file_create=0\nsize=1m\n"
    (tmp_path / "server.fio").write_text(link + "[server]\nlisten\nrw=read\n" + late)
    files = {"job_file": "client.fio", "server_job_file": "server.fio"}
    run = run_of(values=["4k"], x="bs", series={"mine": {"tool": "fio_job", "parameters": files}})
    run.play(testbed_attempts=1, testbed_allow_erase=["/dev/shm"])
    assert "the server on target exited with 1" in Page((run.folder / "report.html").read_text()).text
