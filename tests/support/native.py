"""Native hosts: network namespaces with a real sshd and real tools, at this machine's own speed.

tests/on-native-hosts provides the root file system, and keeps all of it away from this machine's network.
"""

import os
import shlex
import subprocess
import tempfile
import time
from pathlib import Path

import yaml

BOOT = Path(__file__).parents[1] / "boot-native-host"


def ip(command):
    subprocess.run(["ip", *command.split()], check=True)


def wait_for(condition, seconds=120):
    end = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < end, f"{condition} did not come true in {seconds} s"
        time.sleep(0.1)
    return found


class NativeHost:
    """Ansible comes in through `mgmt`, and measures over `fabric`."""

    def __init__(self, name, number, directory):
        self.name, self.number, self.home = name, number, directory / name
        self.login, self.address = f"198.51.100.{number}", f"192.0.2.{number}"
        # The lab's ends of its further cables.
        self.rails = []
        self.home.mkdir()
        ip(f"netns add {name}")
        for network in ("mgmt", "fabric"):
            ip(f"link add name {network}{number} type veth peer name {network} netns {name}")
            ip(f"link set dev {network}{number} master {network} up")
        ip(f"-n {name} address add {self.login}/24 dev mgmt")
        ip(f"-n {name} address add {self.address}/24 dev fabric")
        for interface in ("lo", "mgmt", "fabric"):
            ip(f"-n {name} link set dev {interface} up")
        self.boot()

    def boot(self):
        apart = ["unshare", "--mount", "--pid", "--uts", "--fork", "--kill-child"]
        with (self.home / "console").open("a") as console:
            self.power = subprocess.Popen(
                ["ip", "netns", "exec", self.name, *apart, BOOT, os.environ["NATIVE_ROOT"], self.home],
                stdin=subprocess.DEVNULL,
                stdout=console,
                stderr=console,
            )
        wait_for(lambda: self.power.poll() is not None or self._listens())
        assert self.power.poll() is None, (self.home / "console").read_text()

    def _listens(self):
        return subprocess.check_output(["ss", "--net", self.name, "-Hltn", "sport = :22"])

    def power_off(self):
        self.power.kill()
        self.power.wait()
        wait_for(lambda: not self._listens())
        self.unconfigure()

    def unconfigure(self):
        ip(f"-n {self.name} address flush dev fabric")
        ip(f"-n {self.name} link set dev fabric down")

    def cable(self, network, state):
        ip(f"link set dev {network}{self.number} {state}")

    def drop_connections(self):
        sessions = self.shell("pgrep -f '^sshd(-session)?: root'").split()
        self.shell(f"kill -9 {' '.join(sessions)} || true")

    def refuse_logins(self):
        self.shell("mv /root/.ssh /root/.away")
        self.drop_connections()

    def command(self, script):
        """As from its console, which needs no network."""
        first = Path(f"/proc/{self.power.pid}/task/{self.power.pid}/children").read_text().split()[0]
        inside = ["nsenter", "--target", first, "--net", "--mount", "--pid", "chroot", os.environ["NATIVE_ROOT"]]
        return [*inside, "sh", "-c", script]

    def shell(self, script):
        return subprocess.check_output(self.command(script), text=True)

    def processes(self, name):
        """Their ids, which are the host's own."""
        rows = (line.split() for line in self.shell("ps -eo pid=,comm=,state=").splitlines())
        return [row[0] for row in rows if row[1] == name and row[-1] != "Z"]

    def kill(self, name):
        self.shell(f"kill -9 {' '.join(wait_for(lambda: self.processes(name)))}")

    def remove(self):
        self.power_off()
        for network in ("mgmt", "fabric"):
            ip(f"link delete dev {network}{self.number}")
        for outer in self.rails:
            ip(f"link delete dev {outer}")
        ip(f"netns delete {self.name}")


class Lab:
    def __init__(self, directory):
        assert "NATIVE_ROOT" in os.environ, "Run this through tests/on-native-hosts."
        self.directory, self.hosts = directory, {}
        self.groups = {"initiators": {}, "targets": {}}
        self.inventory = directory / "inventory.yml"
        # The path of a socket has to be short.
        self.sockets = Path(tempfile.mkdtemp(dir="/run"))
        # The hosts share one key, which is also theirs to show.
        key, known = directory / "key", directory / "known_hosts"
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
        known.write_text(f"198.51.100.* {key.with_suffix('.pub').read_text()}")
        self.ssh_options = ["-F", "none", "-i", str(key), "-o", f'UserKnownHostsFile="{known}"', "-o", "User=root"]

    def __enter__(self):
        for network in ("mgmt", "fabric"):
            ip(f"link add name {network} up type bridge")
        ip("address add 198.51.100.254/24 dev mgmt")
        return self

    def __exit__(self, *_):
        for host in self.hosts.values():
            host.remove()
        for network in ("mgmt", "fabric"):
            ip(f"link delete dev {network}")

    def add(self, name, group, **variables):
        host = self.hosts[name] = NativeHost(name, len(self.hosts) + 1, self.directory)
        self.groups[group][name] = {"ansible_host": host.login, "testbed_address": f"{host.address}/24", **variables}
        common = {
            "testbed_interface": "fabric",
            "ansible_become": False,
            "ansible_python_interpreter": "/usr/bin/python3",
            "ansible_ssh_common_args": shlex.join(self.ssh_options),
        }
        self.inventory.write_text(
            yaml.safe_dump({name: {"hosts": hosts, "vars": dict(common)} for name, hosts in self.groups.items()})
        )
        return host

    def add_routed(self, name, group):
        """The host gets a /31 to a router, which is the lab's own network namespace."""
        number = len(self.hosts) + 1
        own, router = (f"203.0.113.{2 * number + end}" for end in (1, 0))
        host = self.add(name, group, testbed_address=f"{own}/31")
        Path("/proc/sys/net/ipv4/ip_forward").write_text("1")
        ip(f"link set dev fabric{number} nomaster")
        ip(f"address add {router}/31 dev fabric{number}")
        ip(f"-n {name} address flush dev fabric")
        ip(f"-n {name} address add {own}/31 dev fabric")
        ip(f"-n {name} route add 203.0.113.0/24 via {router}")
        return host

    def add_rails(self, name, group, rails=2, routed=False, **variables):
        """Its rails are `rail1` and so on. They share a subnet on one switch, or have a /31 each to the router."""
        number, listed = len(self.hosts) + 1, []
        for rail in range(1, rails + 1):
            own = f"198.18.{rail}.{2 * number + 1}/31" if routed else f"198.19.{rail}.{number}/16"
            listed.append({"interface": f"rail{rail}", **({} if routed else {"address": own})})
        host = self.add(name, group, testbed_rails=listed, **variables)
        host.unconfigure()
        for rail in range(1, rails + 1):
            outer = f"rail{rail}of{number}"
            ip(f"link add name {outer} up type veth peer name rail{rail} netns {name}")
            if routed:
                Path("/proc/sys/net/ipv4/ip_forward").write_text("1")
                ip(f"address add 198.18.{rail}.{2 * number}/31 dev {outer}")
                ip(f"-n {name} address add 198.18.{rail}.{2 * number + 1}/31 dev rail{rail}")
                ip(f"-n {name} link set dev rail{rail} up")
                ip(f"-n {name} route add 198.18.{rail}.0/24 via 198.18.{rail}.{2 * number}")
            else:
                ip(f"link set dev {outer} master fabric")
            host.rails.append(outer)
        return host

    def add_pair(self, suffix="", **variables):
        target = self.add(f"target{suffix}", "targets", **variables)
        return self.add(f"initiator{suffix}", "initiators", testbed_target=target.name), target
