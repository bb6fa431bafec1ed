"""The speed at which each physical port under the test link has trained, and the most that it can do."""

import re
from typing import Any, Dict, List, Optional

from ..base.host import Host
from ..base.problem import Problem
from ..hardware import nic
from ..packages import installer
from ..settings.reconciler import Reconciler
from . import netdev, pcie, rdma

# A lane's signals in GBd, as smpquery prints them, and the Mb/s that the kernel counts for it.
LANE_MBPS = {
    **{"2.5": 2500, "5.0": 5000, "10.0": 10000, "14.0625": 14000},
    **{"25.78125": 25000, "53.125": 50000, "106.25": 100000, "212.5": 200000},
}
# The lanes of an adapter's connector. Only switches use more.
LANES = 4
# Mellanox's cards for 40 Gb/s list this speed of Ethernet, which is in no standard and which they do not negotiate.
PROPRIETARY_MBPS = 56000
# Older drivers give -1 as a number of 16 or 32 bits without a sign.
UNKNOWN_SPEEDS = (0, 2**16 - 1, 2**32 - 1)


def _tools_for(host: Host, interface: str) -> Dict[str, str]:
    """The program that says what the ports can do, and its package."""
    if nic.is_infiniband(host, interface):
        return {"smpquery": "infiniband-diags"}
    return {"ethtool": "ethtool"} if nic.is_backed(host, interface) else {}


def provide_tool(reconciler: Reconciler, interface: str) -> None:
    """A host can be measured without it. A verdict then says that the port's best speed is not known."""
    host, params = reconciler.host, reconciler.params
    missing = installer.lacking(host, (), _tools_for(host, interface), params["package_names"])
    if not (missing and params["allow_install"]):
        return
    try:
        reconciler.act(f"install {', '.join(missing)}", lambda: installer.install(host, missing), lasts=True)
    except Problem as problem:
        reconciler.changes.pop()
        reconciler.notes.append(f"The speeds that {interface} can do are not read. {problem.cause}")


def infiniband_mbps(rate: str) -> Optional[int]:
    found = re.match(r"(\d+(?:\.\d+)?) Gb/sec", rate)
    return (round(1000 * float(found.group(1))) or None) if found else None


def speed_of(host: Host, interface: str) -> Optional[int]:
    """InfiniBand's is that of the port, because older kernels give IPoIB no speed from HDR on."""
    rate, speed = infiniband_rate(host, interface), nic.attribute(host, interface, "speed")
    if rate:
        return infiniband_mbps(rate)
    return int(speed) if speed.isdigit() and int(speed) not in UNKNOWN_SPEEDS else None


def _infiniband_port(host: Host, interface: str) -> Optional[rdma.Gid]:
    return next(rdma.infiniband_gids(host, interface), None) if nic.is_infiniband(host, interface) else None


def infiniband_rate(host: Host, interface: str) -> str:
    """Returns a text such as `40 Gb/sec (4X QDR)`. It is empty for Ethernet."""
    port = _infiniband_port(host, interface)
    return host.read(f"{port.port_directory}/rate") if port else ""


def most_of_infiniband(host: Host, port: rdma.Gid, speed: int) -> Optional[int]:
    """The direct route 0 is the port itself, so no packet leaves it. A virtual function may not ask."""
    asked = ["smpquery", "-C", port.device, "-P", str(port.port), "-D", "portinfo", "0", str(port.port)]
    report = host.attempt(asked).stdout if host.has("smpquery") else ""
    supported = " ".join(re.findall(r"^Link\w+Supported2?:\.+(.*)", report, re.MULTILINE))
    widths = [int(width) for width in re.findall(r"(\d+)X", supported) if int(width) <= LANES]
    lanes = [LANE_MBPS.get(baud, 0) for baud in re.findall(r"([\d.]+) Gbps", supported)]
    if widths and lanes:
        return max(widths) * max(lanes)
    # Whatever the port can do, a link is down to a single lane only if the others have failed.
    return LANES * speed if "(1X" in host.read(f"{port.port_directory}/rate") else None


def _most_mbps(host: Host, interface: str) -> Optional[int]:
    port = _infiniband_port(host, interface)
    if port:
        return most_of_infiniband(host, port, speed_of(host, interface) or 0)
    report = host.attempt(["ethtool", interface]).stdout if host.has("ethtool") else ""
    return max(set(netdev.supported_speeds(report)) - {PROPRIETARY_MBPS}, default=None)


def describe(host: Host, interface: str, speed_mbps: Optional[int], pcie_width: Optional[int]) -> List[Dict[str, Any]]:
    """Describes the ports that carry the link's traffic. The last two arguments are what is wanted of each."""
    active = host.read(nic.active_port_file(host, interface))
    return [
        {
            "interface": port,
            "speed_mbps": speed_of(host, port),
            "most_mbps": _most_mbps(host, port),
            "wanted_mbps": None if nic.is_infiniband(host, port) else speed_mbps,
            "wanted_width": pcie_width,
            "pcie": pcie.path(host, nic.pci_chain(host, port)),
        }
        for port in nic.physical_ports(host, active or interface)
        if nic.is_backed(host, port)
    ]
