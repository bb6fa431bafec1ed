"""The settings of Mellanox NICs, through mstconfig and mlnx-tools."""

import re
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Dict, List, NamedTuple, Optional

from ..base.host import Host
from ..base.problem import Problem
from ..hardware import nic
from ..settings.setting import Setting
from .netdev import InterfaceSetting, require_no_ssh

VENDOR = "15b3"
TOOLS_DIRECTORY = "/opt/rpma-testbed/mlnx-tools"
LINK_TYPES = {"IB": "1", "ETH": "2", "VPI": "3"}
LINK_NAMES = {"IB": "infiniband", "ETH": "ethernet", "VPI": "auto"}
NO_MSTCONFIG = "mstconfig needs root, and a kernel that is not locked down (Secure Boot)."


class Option(NamedTuple):
    default: str
    current: str
    next_boot: str


def firmware_tool(host: Host) -> str:
    """mlxconfig is its twin in the vendor's own tools."""
    return "mlxconfig" if host.has("mlxconfig") and not host.has("mstconfig") else "mstconfig"


def firmware_options(host: Host, pci: str) -> Dict[str, Option]:
    """A plain query shows only the next boot's values."""
    report = host.run([firmware_tool(host), "-d", pci, "-e", "query"], NO_MSTCONFIG)
    _, heading, table = report.partition("Next Boot")
    if not heading:
        raise Problem(f"{firmware_tool(host)} printed no table for {pci}: {report.strip()[-200:]}", NO_MSTCONFIG)
    found = re.findall(r"^[* ]?(?:RO)?[ \t]+([A-Z]\S*) +(\S+) +(\S+) +(\S+) *$", table, re.MULTILINE)
    return {name: Option(*values) for name, *values in found}


class LinkType(Setting):
    kind = "LinkType"
    title = "the link type of {pci} port {port}"
    lasts = needs_reboot = True
    remedy = "Some cards need their power cycled, not just a reboot."

    def _option(self) -> Option:
        return firmware_options(self.host, self.args["pci"])[f"LINK_TYPE_P{self.args['port']}"]

    def read(self) -> str:
        return self._option().current.partition("(")[0]

    def staged(self) -> str:
        return self._option().next_boot.partition("(")[0]

    def permit(self, _value: str) -> None:
        for interface in self.host.glob(f"/sys/bus/pci/devices/{self.args['pci']}", "net/*"):
            require_no_ssh(self, interface.name)

    def write(self, value: str) -> None:
        option = f"LINK_TYPE_P{self.args['port']}={LINK_TYPES[value]}"
        self.host.run([firmware_tool(self.host), "-d", self.args["pci"], "-y", "set", option], NO_MSTCONFIG)


def port_number(host: Host, pci: str, interface: Optional[str]) -> int:
    """ConnectX-4 and later have a PCI function per port. Earlier cards have one, and number their interfaces."""
    return int(pci[-1]) + nic.port_number(host, interface)


def is_mellanox(host: Host, device: Path) -> bool:
    return nic.pci_id(host, device).startswith(VENDOR)


def script(host: Host, name: str) -> Optional[List[str]]:
    """The command for one of mlnx-tools: from the source that the inventory named, or else from the path."""
    for path in host.glob(f"{TOOLS_DIRECTORY}/current", f"*/{name}"):
        if "python" not in host.read(path).partition("\n")[0]:
            return ["bash", str(path)]
        # It starts with a `python` that few hosts have, and looks for its modules where they would be installed.
        return ["env", f"PYTHONPATH={path.parent / 'Python'}", sys.executable, "-B", str(path)]
    return [name] if host.has(name) else None


def tools_directory(host: Host, source: Dict[str, str]) -> Path:
    return host.path(TOOLS_DIRECTORY) / Path(source["archive"]).stem


def tools_are_from(host: Host, source: Dict[str, str]) -> bool:
    return (
        host.path(f"{TOOLS_DIRECTORY}/current").resolve() == (tools_directory(host, source) / source["top"]).resolve()
    )


def unpack_tools(host: Host, source: Dict[str, str]) -> None:
    """They are scripts, and run from where they are unpacked."""
    top, tree = host.path(TOOLS_DIRECTORY), tools_directory(host, source)
    if tree.exists():
        shutil.rmtree(tree)
    tree.mkdir()
    host.run(["tar", "--extract", "--no-same-owner", "--file", top / Path(source["archive"]).name, "--directory", tree])
    with tempfile.TemporaryDirectory(dir=str(top)) as scratch:
        link = Path(scratch, "current")
        link.symlink_to(tree / source["top"])
        link.replace(top / "current")


class Qos(InterfaceSetting):
    remedy = "Check that the NIC has DCB, and that neither lldpad nor the firmware's DCBX sets it."

    def mlnx_qos(self, *options: str) -> str:
        command = script(self.host, "mlnx_qos") or ["mlnx_qos"]
        return self.host.run([*command, "-i", self.interface, *options], self.remedy)

    def field(self, pattern: str) -> str:
        match = re.search(pattern, self.mlnx_qos(), re.MULTILINE)
        if not match:
            raise Problem(f"mlnx_qos does not show {self.name}.", self.remedy)
        return match.group(1)


class Trust(Qos):
    kind = "Trust"
    title = "the priority trust of {interface}"

    def read(self) -> str:
        return self.field(r"^Priority trust state: (\w+)")

    def write(self, value: str) -> None:
        self.mlnx_qos("--trust", value)


class Pfc(Qos):
    """A digit for each priority, as in 0,0,0,1,0,0,0,0."""

    kind = "Pfc"
    title = "the priority flow control of {interface}"

    def read(self) -> str:
        return ",".join(self.field(r"^\s+enabled((?:\s+[01]){8})").split())

    def write(self, value: str) -> None:
        self.mlnx_qos("--pfc", value)
