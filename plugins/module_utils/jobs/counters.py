"""Counters that may move while a point is measured. Unlike guards they fail no point: the report weighs them."""

import re
from typing import Any, Dict, List

from ..base.host import Host
from ..hardware import nic
from ..hardware.numa_nodes import CPUS
from ..network.rdma import DEVICES

Readings = Dict[str, Dict[str, int]]
# Drivers name these as they like, among thousands of others.
LINK_TROUBLE = re.compile(r"pause|xoff|xon|pfc|crc|fcs|symbol_err|ecn|cnp|cong|discard|out_of_buffer", re.IGNORECASE)
KINDS = {
    "pauses": re.compile(r"^(?!.*(duration|transition|storm)).*(pause|xoff|pfc)|port_xmit_wait", re.IGNORECASE),
    "congestion": re.compile(r"ecn|cnp|cong", re.IGNORECASE),
    "errors": re.compile(
        r"crc|fcs|symbol_err|^[rt]x_errors$|port_rcv_errors|link_error_recovery|local_link_integrity", re.IGNORECASE
    ),
}


def rise_of(kind: str, moved: Readings) -> int:
    return sum(max(rise, 0) for group in moved.values() for name, rise in group.items() if KINDS[kind].search(name))


def kinds_among(readings: Readings) -> List[str]:
    """Without a counter of a kind, none that has moved says nothing."""
    return [
        kind
        for kind, pattern in KINDS.items()
        if any(pattern.search(name) for one in readings.values() for name in one)
    ]


def places(link: Dict[str, Any]) -> Dict[str, str]:
    """A pattern of files for each group."""
    found = {"throttling": f"{CPUS}/cpu[0-9]*/thermal_throttle/*_count"}
    if link:
        found["interface"] = f"/sys/class/net/{link['interface']}/statistics/*"
    if link.get("device"):
        port = f"{DEVICES}/{link['device']}/ports/{link['port']}"
        found.update(rdma=f"{port}/hw_counters/*", port=f"{port}/counters/*")
    return found


def read(host: Host, patterns: Dict[str, str]) -> Readings:
    """Files of one name are summed. A group that the host lacks is left out, so that it cannot pass for quiet."""
    readings: Readings = {}
    for group, pattern in patterns.items():
        for path in host.glob("/", pattern.lstrip("/")):
            text = host.read(path)
            if text.isdigit():
                sums = readings.setdefault(group, {})
                sums[path.name] = sums.get(path.name, 0) + int(text)
    return readings


def of_driver(host: Host, interface: str) -> Readings:
    """Pause frames and the like, which only ethtool shows. Many drivers have none."""
    found: Dict[str, int] = {}
    for port in nic.physical_ports(host, interface) if host.has("ethtool") else ():
        listing = host.attempt(["ethtool", "--statistics", port]).stdout
        for name, value in re.findall(r"^\s*(\S.*?): (\d+)$", listing, re.MULTILINE):
            if LINK_TROUBLE.search(name):
                found[name] = found.get(name, 0) + int(value)
    return {"driver": found} if found else {}


def moved(before: Readings, after: Readings) -> Readings:
    """Returns the counters that have moved, each with its rise."""
    return {
        group: {
            name: value - before[group][name] for name, value in sums.items() if before[group].get(name, value) != value
        }
        for group, sums in after.items()
        if group in before
    }
