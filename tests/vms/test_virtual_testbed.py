import os
import re
from pathlib import Path

from plugins.module_utils.base.process import Process


def test_ssh_listens_on_loopback_only(directory):
    sockets = Path("/proc/net/tcp").read_text() + Path("/proc/net/tcp6").read_text()
    ports = re.findall(r"Port (\d+)", (directory / "ssh_config").read_text())
    assert [re.findall(rf"(\w+):{int(port):04X} 0+:0000 0A", sockets) for port in ports] == [["0100007F"]] * 2


def test_a_guest_with_another_key_is_refused(testbed):
    login = testbed.ssh("target", "true", "-oHostKeyAlias=initiator", check=False)
    assert "Host key verification failed" in login.stderr


def test_the_guests_came_through_their_own_boot_loader(testbed):
    assert testbed.ssh("target", "cat /proc/cmdline").stdout.startswith("BOOT_IMAGE=/")


def test_a_ping_does_not_make_the_kernel_patch_itself(testbed):
    trace = """
        mountpoint -q /sys/kernel/tracing || mount -t tracefs none /sys/kernel/tracing
        mkdir /sys/kernel/tracing/instances/ping && cd /sys/kernel/tracing/instances/ping
        echo 1 >events/workqueue/workqueue_execute_start/enable
        ping -c1 127.0.0.1 >/dev/null && sleep 2 && cat trace
        cd .. && rmdir ping
    """
    work = testbed.ssh("target", trace).stdout
    assert "workqueue_execute_start" in work
    assert "netstamp_clear" not in work


def test_emulated_cpus_do_not_preempt_each_other(directory):
    tasks = Path(f"/proc/{int((directory / 'target.pid').read_text())}/task")
    policies = {(task / "comm").read_text().strip(): os.sched_getscheduler(int(task.name)) for task in tasks.iterdir()}
    batch = {name for name, policy in policies.items() if policy == os.SCHED_BATCH}
    assert batch == (set() if "CPU 0/KVM" in policies else {"CPU 0/TCG", "CPU 1/TCG"})


# Last, as it takes the VMs away.
def test_down_leaves_nothing(testbed):
    guests = [Process.of(int(path.read_text())) for path in testbed.directory.glob("*.pid")]
    assert [guest.alive() for guest in guests] == [True, True]
    status, output = testbed.play("playbooks/virtual_down.yml")
    assert status == 0, output
    assert [guest.alive() for guest in guests] == [False, False]
    assert not testbed.directory.exists()
