"""A made-up host: a sysfs tree in a temporary folder, and scripted commands. It stands in for hardware."""

import copy
import json
import subprocess
import uuid

import stand_in

from plugins.module_utils.base import destructive
from plugins.module_utils.base.host import BOOT_ID, Host
from plugins.module_utils.base.units import GIB
from plugins.module_utils.hardware import numa_nodes, nvdimm

ROOT_PORT, PCI = "0000:17:00.0", "0000:18:00.0"
NIC = f"/sys/devices/pci0000:17/{ROOT_PORT}/{PCI}"
CONFIG = f"/sys/devices/pci0000:17/{ROOT_PORT}/config"


def statuses(result):
    return {row["setting"]: row["status"] for row in result["settings"]}


class FakeHost(Host):
    def __init__(self, root):
        super().__init__(root)
        self.answers = {}
        # By program, a function of its arguments that returns what it writes to standard error.
        self.errors = {}
        self.commands = []
        self.reboot()

    def reboot(self):
        self.write_whole(BOOT_ID, str(uuid.uuid4()))

    def write(self, directory, **files):
        for name, text in files.items():
            path = self.path(f"{directory}/{name}")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"{text}\n")

    def link(self, path, target):
        self.path(path).parent.mkdir(parents=True, exist_ok=True)
        self.path(path).symlink_to(self.path(target))

    def lay_out(self, sysfs):
        """Takes lines of `PATH = VALUE` and of `PATH -> TARGET`."""
        for line in (line for line in sysfs.splitlines() if line.startswith("/")):
            path, sign, value = line.split(" ", 2)
            if sign == "=":
                self.write_whole(path, value)
            elif not self.path(path).is_symlink():
                self.path(value).mkdir(parents=True, exist_ok=True)
                self.link(path, value)

    def has(self, program):
        return any(command.split()[0] == program for command in self.answers)

    def attempt(self, argv, cwd=None, env=None, timeout=0):
        """Answers with the longest entry that the command starts with.

        An entry is the output, the exit status, both, or a function of the arguments that returns one of those.
        """
        argv, self.cwd = [str(word) for word in argv], cwd
        destructive.require_permit(argv, self.erasable)
        line = " ".join(argv)
        self.commands.append(line)
        answer = self.answers[max((start for start in self.answers if line.startswith(start)), key=len)]
        answer = answer(argv) or "" if callable(answer) else answer
        status, output = (
            answer if isinstance(answer, tuple) else (answer, "") if isinstance(answer, int) else (0, answer)
        )
        return subprocess.CompletedProcess(argv, status, output, self.errors.get(argv[0], lambda _: "")(argv))

    def stand_in(self, tool, program=None, **state):
        """Install a tool's stand-in, or change its state. Returns that state."""
        self.answers[program or tool] = lambda argv: stand_in.call(self.root, tool, argv[1:], self.cwd or ".")
        path = stand_in.state_file(self.root, tool)
        state = {**json.loads(self.read(path) or "{}"), **state}
        self.write_whole(path, json.dumps(state))
        return state

    def play(self, module, mode="apply", check_mode=False, **params):
        defaults = {name: spec.get("default") for name, spec in module.ARGUMENTS.items()}
        return module.ensure(self, copy.deepcopy({**defaults, "mode": mode, **params}), check_mode)

    def converge(self, module, **params):
        """Applies a module, and holds `settled` to its promise: provisioning skips `apply` on its word."""
        assert not self.play(module, "check", **params)["settled"]
        self.play(module, **params)
        files, checked = self.files(), self.play(module, "check", **params)
        assert checked["settled"]
        assert (self.play(module, **params), self.files()) == (checked, files)

    def files(self):
        """All that a dry run must leave as it is."""
        found = (path for path in self.root.rglob("*") if path.is_file() and "stand-ins" not in path.parts)
        return {path: path.read_bytes() for path in found}

    def add_nic(self, node=1, root_port="8086:2030", nic_vendor="15b3"):
        vendor, device = root_port.split(":")
        self.write(f"{NIC}/..", vendor=f"0x{vendor}", device=f"0x{device}", max_link_speed="8.0 GT/s PCIe")
        self.write(NIC, vendor=f"0x{nic_vendor}", device="0x1017", numa_node=node)
        self.write(NIC, current_link_width=16, max_link_width=16)
        self.write(NIC, current_link_speed="8.0 GT/s PCIe", max_link_speed="16.0 GT/s PCIe")
        self.write(f"{NIC}/net/ens1", type=1, mtu=4200, flags="0x1003", carrier=1, speed=100000, carrier_changes=2)
        self.link("/sys/class/net/ens1", f"{NIC}/net/ens1")
        self.link(f"{NIC}/net/ens1/device", NIC)
        self.link(f"/sys/bus/pci/devices/{PCI}", NIC)
        self.link(f"/sys/bus/pci/devices/{ROOT_PORT}", f"/sys/devices/pci0000:17/{ROOT_PORT}")
        registers = bytearray(b"\xff" * 4096)
        registers[0x180], registers[0x185] = 0x93, 0xF0
        self.path(CONFIG).write_bytes(registers)
        # Power management, and then PCI Express with a read request size of 512.
        card = bytearray(256)
        card[0x34], card[0x40:0x42], card[0x60], card[0x69] = 0x40, b"\x01\x60", 0x10, 0x29
        self.path(f"{NIC}/config").write_bytes(card)

    def add_nodes(self):
        """Two sockets of eight CPUs."""
        for node in (0, 1):
            meminfo = f"Node {node} MemFree: 1048576 kB\nNode {node} Inactive(file): 1048576 kB"
            self.write(f"{numa_nodes.NODES}/node{node}", cpulist=f"{node * 8}-{node * 8 + 7}", meminfo=meminfo)
            self.write(f"{numa_nodes.CPUS}/cpu{node * 8}/topology", physical_package_id=node)

    def add_region(self, number=0, vendor="0x8089", **attributes):
        usual = {"devtype": "nd_pmem", "nstype": 5, "numa_node": 1, "size": 256 * GIB, "resource": hex(512 * GIB)}
        self.write(f"{nvdimm.BUS}/region{number}", **{**usual, "mapping0": "nmem0,0,1,0", "driver": "", **attributes})
        self.write(f"{nvdimm.BUS}/nmem0/nfit", vendor=vendor)
