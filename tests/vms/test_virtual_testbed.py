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


# Last, as it takes the VMs away.
def test_down_leaves_nothing(testbed):
    guests = [Process.of(int(path.read_text())) for path in testbed.directory.glob("*.pid")]
    assert [guest.alive() for guest in guests] == [True, True]
    status, output = testbed.play("playbooks/virtual_down.yml")
    assert status == 0, output
    assert [guest.alive() for guest in guests] == [False, False]
    assert not testbed.directory.exists()
