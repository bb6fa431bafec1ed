"""The hosts' own versions of iperf, and Ubuntu's replacements for coreutils and sudo, which Debian 13 packages."""

import pytest
from native_run import GENTLE
from playbook import RELEASE

only_on_13 = pytest.mark.skipif(RELEASE != 13, reason="Debian 12 has no sudo-rs, and far older uutils.")
IN_FRONT = "mount -t tmpfs -o mode=755 none /usr/local/bin"
UUTILS = f"{IN_FRONT} && ln -s /usr/lib/cargo/bin/coreutils/* /usr/local/bin"
# The root file system is read-only and shared, so each host changes a copy of /etc. sudo asks on a terminal.
SUDO_RS = f"""set -e; {IN_FRONT}; ln -s /usr/lib/cargo/bin/sudo /usr/local/bin/sudo
mkdir /dev/pts; mount -t devpts -o ptmxmode=666 none /dev/pts; ln -s pts/ptmx /dev/ptmx; mknod -m 666 /dev/tty c 5 0
cp -a /etc /tmp/etc; mount --bind /tmp/etc /etc; chmod 1777 /tmp
useradd --create-home --home-dir /tmp/tester tester; echo tester:secret | chpasswd
install -D --owner=tester /root/.ssh/authorized_keys /tmp/tester/.ssh/authorized_keys
echo 'tester ALL=(ALL) ALL' >/etc/sudoers; chmod 440 /etc/sudoers
"""
# With one thread it ignores SIGTERM and hangs, as fio does while it waits for a peer.
STUBBORN = """#!/bin/sh
case $* in *'--parallel 1 '*) trap '' TERM; exec /usr/bin/sleep 600 ;; esac
exec /usr/bin/iperf "$@"
"""


def test_120_udp_streams_lose_nothing_at_their_start(lab, run_of):
    lab.add_pair()
    udp = {"tool": "iperf", "parameters": {"protocol": "udp", "rate_mbps": 1, "bs": "8KiB"}}
    run = run_of(seconds=3, values=[120], series={"udp": udp})
    run.play()
    values = {row["metric"]: float(row["value"]) for row in run.rows()}
    assert values["loss"] < 0.5
    assert values["bw_avg"] == pytest.approx(0.12, rel=0.15)
    assert "--port 7204-7323" in (run.slots()[120, 1] / "server.command").read_text()


@only_on_13
def test_with_uutils_a_point_is_measured_and_one_that_hangs_ends_at_its_deadline(lab, run_of):
    for host in lab.add_pair():
        host.shell(f"{UUTILS} && cat >/usr/local/bin/iperf <<'END'\n{STUBBORN}END\nchmod +x /usr/local/bin/iperf")
        assert "GNU" not in host.shell("/usr/local/bin/timeout --version")
    run = run_of(seconds=1, values=[1, 2], series={"tcp": GENTLE})
    output = run.play(status=2, benchmark_grace_seconds=10, testbed_attempts=1)
    assert "the client was ended at its deadline" in output
    assert run.measured() == [2]
    assert run.results()[1, 1]["client"]["seconds"] < 600


@only_on_13
@pytest.mark.parametrize(("strategy", "method"), [("rpma.testbed.mitogen", "sudo"), ("linear", "rpma.testbed.sudo_rs")])
def test_sudo_rs_with_a_password(lab, run_of, strategy, method):
    for host in lab.add_pair():
        host.shell(SUDO_RS)
    access = {"ansible_user": "tester", "ansible_become": True, "ansible_become_password": "secret"}
    access["ansible_ssh_common_args"] = " ".join(lab.ssh_options).replace("User=root", "User=tester")
    run = run_of(seconds=1, values=[1])
    run.play(**access, ansible_become_method=method, env={"ANSIBLE_STRATEGY": strategy})
    assert run.measured() == [1]
