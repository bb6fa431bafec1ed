"""Discovery from a bare list of hosts, and a run with its draft."""

import shlex

from playbook import launch


def test_a_list_of_hosts_gives_a_draft_that_runs_although_one_is_not_reached(lab, run_of, tmp_path):
    initiator, target = lab.add_pair()
    gone = lab.add("gone", "targets")
    gone.shell("rm /root/.ssh/authorized_keys")
    # Only their own IPv6 subnet shows that these two belong together.
    for host in (initiator, target):
        host.shell(f"ip address flush dev fabric && ip address add 2001:db8::{host.number}/64 dev fabric nodad")
    run, draft = run_of(seconds=0.5, values=(1,)), tmp_path / "draft.yml"
    options = [
        "-i",
        f"{initiator.login},{gone.login},{target.login}",
        f"--ssh-common-args={shlex.join(lab.ssh_options)}",
    ]
    sockets = {"ANSIBLE_SSH_CONTROL_PATH_DIR": str(lab.sockets)}
    output = run.finish(launch("playbooks/discover.yml", *options, env=sockets, discover_output=draft))
    assert f"{gone.login} could not be read" in output
    assert output.count("It has no RDMA port") == 2
    assert not [*initiator.home.glob("state/*"), *target.home.glob("state/*")]

    # Native hosts have no sudo.
    run.finish(launch("site.yml", "-i", draft, env=sockets, ansible_become=False, **run.variables))
    assert run.measured() == [1]
    assert f"--client 2001:db8::{target.number} " in (run.slots()[1, 1] / "client.command").read_text()


def test_routed_hosts_are_paired_by_their_routes_and_not_by_their_ports_for_ssh(lab, run_of, tmp_path):
    hosts, draft = [lab.add_routed(name, "targets") for name in ("one", "two")], tmp_path / "draft.yml"
    run_of().play(playbook="playbooks/discover.yml", discover_output=draft)
    assert draft.read_text().count('testbed_interface: "fabric"') == 2
    assert all(f'testbed_address: "203.0.113.{2 * host.number + 1}/31"' in draft.read_text() for host in hosts)
