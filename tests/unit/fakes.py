"""A made-up host: a sysfs tree in a temporary folder, and scripted commands. It stands in for hardware."""

import subprocess

from plugins.module_utils.host import Host

ROOT_PORT = "0000:17:00.0"
NIC = f"/sys/devices/pci0000:17/{ROOT_PORT}/0000:18:00.0"
CONFIG = f"/sys/devices/pci0000:17/{ROOT_PORT}/config"


class FakeHost(Host):
    def __init__(self, root):
        super().__init__(root)
        self.answers = {}
        self.commands = []

    def write(self, directory, **files):
        for name, text in files.items():
            path = self.path(f"{directory}/{name}")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"{text}\n")

    def has(self, program):
        return any(command.split()[0] == program for command in self.answers)

    def attempt(self, argv, cwd=None, env=None, timeout=0):
        """Answers with the entry whose key the command starts with: its output, or its exit status."""
        line = " ".join(map(str, argv))
        self.commands.append(line)
        answer = next(answer for start, answer in self.answers.items() if line.startswith(start))
        status, output = (answer, "") if isinstance(answer, int) else (0, answer)
        return subprocess.CompletedProcess(argv, status, output, "")

    def add_nic(self, node=1, root_port="8086:2030"):
        vendor, device = root_port.split(":")
        self.write(f"{NIC}/..", vendor=f"0x{vendor}", device=f"0x{device}")
        self.write(NIC, vendor="0x15b3", device="0x1017", numa_node=node)
        self.write("/sys/class/net/ens1", type=1, mtu=4200, carrier=1, speed=100000, carrier_changes=2)
        self.path("/sys/class/net/ens1/device").symlink_to(self.path(NIC))
        registers = bytearray(b"\xff" * 4096)
        registers[0x180], registers[0x185] = 0x93, 0xF0
        self.path(CONFIG).write_bytes(registers)
