"""Hosts with several rails, whose ports are really limited by tbf."""

import subprocess

import pytest
from native import ip
from native_run import NativeRun
from reading import Page
from records import check_run

from plugins.plugin_utils.results.folder import RunFolder
from plugins.plugin_utils.run.reparse import reparse

LINK = "playbooks/link.yml"


def limit(host, rail, mbit):
    shape = f"qdisc replace dev rail{rail} root tbf burst 64k latency 10ms rate {mbit}mbit"
    subprocess.run(["tc", "-n", host.name, *shape.split()], check=True)


def servers(lab, count=2, rails=2, **how):
    hosts = [lab.add_rails(f"host{at}", "initiators" if at else "targets", rails, **how) for at in range(count)]
    for host in hosts:
        for rail in range(1, rails + 1):
            limit(host, rail, 100)
    return hosts


def link_check(lab, tmp_path, **variables):
    run = NativeRun(lab, "link", tmp_path / "results")
    run.variables |= {"testbed_link_mbps": 100, "testbed_profile": "smoke", "testbed_tuning": "none", **variables}
    return run


def rates(run, x="forward"):
    rows = (row for row in run.rows() if (row["metric"], row["x"], row["part"]) == ("bw_avg", x, ""))
    return {row["rail"]: float(row["value"]) for row in rows}


def network_of(host):
    return host.shell("ip -4 route; ip -4 -brief address; grep . /proc/sys/net/ipv4/conf/rail*/arp_*")


def test_rails_of_one_subnet_each_carry_their_own_flow_and_the_slow_one_is_named(lab, tmp_path):
    hosts = servers(lab)
    limit(hosts[1], 2, 30)
    before, run = list(map(network_of, hosts)), link_check(lab, tmp_path, testbed_x="check=frame,forward")
    output = run.play(playbook=LINK, status=2)
    assert "Look at rail 2 between rail2 of host0 and rail2 of host1 first" in output
    assert "Rail 1 " not in output
    assert rates(run) == pytest.approx({"1": 0.095, "2": 0.029, "all": 0.124}, rel=0.15)
    assert "Together, the 2 rails carry" in output
    assert check_run(run.folder) == 5
    assert reparse(RunFolder(run.folder))[-1].endswith(": 0 changed.")
    run.play(playbook="playbooks/restore.yml")
    assert list(map(network_of, hosts)) == before


def test_a_flow_that_leaves_by_another_rail_fails(lab, run_of, tmp_path):
    _, initiator = servers(lab)
    run = run_of(values=[1, 2], x="rail", series={"tcp": {"tool": "iperf"}})
    # The rule is there only once provisioning has checked the routes.
    hook = tmp_path / "before.yml"
    hook.write_text(
        "- ansible.builtin.command: ip route replace 198.19.2.1 dev rail1\n  when: inventory_hostname == 'host1'"
    )
    output = run.play(
        playbook="site.yml", status=2, testbed_tuning="none", testbed_before_point=hook, testbed_attempts=1
    )
    assert f"not shown to have used rail 2: rail2 of {initiator.name} has sent" in output
    assert {row["rail"] for row in run.rows()} == {"1"}


def test_a_misnamed_and_an_uncabled_rail_are_named_and_the_third_is_judged(lab, tmp_path):
    target, initiator = servers(lab, rails=3, routed=True)
    ip(f"-n {target.name} link set dev rail1 down name renamed")
    ip(f"link set dev {initiator.rails[2]} down")
    run = link_check(lab, tmp_path, testbed_x="check=frame,forward")
    output = run.play(playbook=LINK, status=2)
    assert "Look at rail 1 of host0 first. There is no network interface 'rail1'" in output
    assert "Rail 3 of host1: rail3 has no carrier" in output
    assert rates(run) == pytest.approx({"2": 0.095}, rel=0.15)
    assert "rail3 has no carrier" in run.play(playbook="playbooks/audit.yml", status=2)


def test_rails_that_are_routed_by_source_are_used_as_they_are_and_a_shared_bottleneck_shows(lab, run_of):
    hosts = servers(lab, routed=True)
    for host in hosts:
        ip(f"-n {host.name} route delete 198.18.2.0/24")
        ip(f"-n {host.name} route add default via 198.18.2.{2 * host.number} table 2")
        ip(f"-n {host.name} rule add from 198.18.2.{2 * host.number + 1} table 2")
    # The router sends both rails' frames through one slow queue.
    ip("link add name shared up type ifb")
    rules = ["qdisc add dev shared root tbf burst 64k latency 20ms rate 100mbit"]
    for outer in hosts[1].rails:
        rules.append(f"qdisc add dev {outer} ingress")
        rules.append(f"filter add dev {outer} ingress u32 match u32 0 0 action mirred egress redirect dev shared")
    for rule in rules:
        subprocess.run(["tc", *rule.split()], check=True)
    before, run = (
        list(map(network_of, hosts)),
        run_of(values=["each", "all"], x="rail", series={"tcp": {"tool": "iperf"}}),
    )
    output = run.play(playbook="site.yml", testbed_tuning="none")
    ip("link delete dev shared")
    assert rates(run, "all") == pytest.approx({"all": 0.095}, rel=0.15)
    assert "less than the sum of each alone" in output
    assert list(map(network_of, hosts)) == before


@pytest.mark.full
def test_of_eight_hosts_with_two_routed_rails_the_slow_port_is_the_answer(lab, tmp_path):
    hosts = servers(lab, count=8, routed=True)
    limit(hosts[5], 2, 25)
    run = link_check(lab, tmp_path, testbed_pairs="quick")
    assert "Look at the port rail2 of host5 (rail 2) first" in run.play(playbook=LINK, status=2)
    page = Page((run.folder / "report.html").read_text())
    assert page.text.count("stands out:") == 1
    assert any("beside" in result for result in run.all_results())


def test_discovery_drafts_routed_rails_that_pass_their_check(lab, tmp_path):
    servers(lab, routed=True)
    run, draft = link_check(lab, tmp_path, testbed_x="check=frame"), tmp_path / "discovered.yml"
    assert "host0 (rail1, rail2)" in run.play(playbook="playbooks/discover.yml", discover_output=draft)
    lab.inventory = draft
    assert "PASS: 4 expectations met" in run.play(playbook=LINK)
