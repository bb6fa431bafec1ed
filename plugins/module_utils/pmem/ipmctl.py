"""Optane modules, as ipmctl shows them. It has no JSON, and exits 0 through some failures."""

import re
from typing import Dict, List, Optional
from xml.etree import ElementTree

from ..base.host import Host
from ..base.problem import Problem, tail

Record = Dict[str, str]
NO_MODULES = re.compile(r"No (PMem modules|DIMMs|DCPMMs|functional \w+) in the system")
REMEDY = "Run it by hand as root; `ipmctl start -diagnostic` tests the modules."
UNITS = {"B": 1, "MiB": 1 << 20, "GiB": 1 << 30, "TiB": 1 << 40}


def records(text: str, tag: str) -> List[Record]:
    """Where there is nothing to list, a sentence stands in its place."""
    try:
        root = ElementTree.fromstring(text[max(text.find("<"), 0) :])
    except ElementTree.ParseError as error:
        raise Problem(f"ipmctl printed no XML: {tail(text, 3) or 'nothing'}", REMEDY) from error
    if root.tag == "Error" or root.find(".//Error") is not None:
        raise Problem(f"ipmctl failed: {tail(''.join(root.itertext()), 3)}", REMEDY)
    return [{field.tag: (field.text or "").strip() for field in element} for element in root.iter(tag)]


def show(host: Host, target: str, tag: str) -> List[Record]:
    done = host.attempt(["ipmctl", "show", "-o", "nvmxml", "-u", "B", "-a", target])
    if NO_MODULES.search(done.stdout + done.stderr):
        return []
    if done.returncode:
        raise Problem(
            f"`ipmctl show {target}` exited with {done.returncode}: {tail(done.stdout + done.stderr)}", REMEDY
        )
    return records(done.stdout, tag)


def modules(host: Host) -> List[Record]:
    return show(host, "-dimm", "Dimm")


def regions(host: Host) -> List[Record]:
    return show(host, "-region", "Region")


def goals(host: Host) -> List[Record]:
    return show(host, "-goal", "ConfigGoal")


def socket_of(record: Record) -> Optional[int]:
    return int(record["SocketID"], 0) if re.fullmatch(r"0x[0-9a-fA-F]+|\d+", record.get("SocketID", "")) else None


def on_socket(found: List[Record], socket: int) -> List[Record]:
    return [record for record in found if socket_of(record) == socket]


def total(found: List[Record], field: str) -> float:
    sizes = [re.fullmatch(r"([\d.]+) (B|[MGT]iB)", record.get(field, "")) for record in found]
    return sum(float(size.group(1)) * UNITS[size.group(2)] for size in sizes if size)


def capabilities(host: Host) -> Record:
    report = host.run(["ipmctl", "show", "-system", "-capabilities"], REMEDY)
    return dict(re.findall(r"^\s*(\w+)=(.*?)\s*$", report, re.MULTILINE))


def require_working_goals(host: Host) -> None:
    version = re.search(r"Version (\d+)\.\d+\.\d+\.(\d+)", host.run(["ipmctl", "version"], REMEDY))
    if version and int(version.group(1)) == 2 and 3800 <= int(version.group(2)) < 3820:
        raise Problem(f"ipmctl {version.group()} writes goals that never apply.", "Install 02.00.00.3820 or later.")
