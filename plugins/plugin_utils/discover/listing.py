"""One host's survey, as the terminal shows it."""

from collections.abc import Iterator

from ...module_utils.base.units import show_size
from ..render.terminal import table
from .obstacles import obstacles
from .survey import Port, Survey


def gbps(port: Port) -> float | None:
    """A port that is down shows no speed, or in its RDMA device a made-up one."""
    if port["speed_mbps"]:
        return port["speed_mbps"] / 1000
    return port["rdma"]["gbps"] if port["rdma"] and port["rdma"]["state"] in ("ACTIVE", "INIT") else None


def link_layer(port: Port) -> str:
    return port["rdma"]["link_layer"] if port["rdma"] else "Soft-RoCE" if port["soft_device"] else "no RDMA"


def _speed(port: Port) -> str:
    return f"{gbps(port):g} Gb/s" if gbps(port) else "unknown"


def _node(node: int) -> str:
    return str(node) if node >= 0 else "unknown"


def port_summary(port: Port) -> str:
    speed = [_speed(port)] if gbps(port) else []
    ssh = ["carries SSH"] if port["carries_ssh"] else []
    return f"{port['interface']} ({', '.join([link_layer(port), *speed, port['state'], *port['addresses'], *ssh])})"


def _port_row(port: Port) -> list[str]:
    notes = [*port["addresses"], *(["carries SSH"] if port["carries_ssh"] else [])]
    if port["kind"] and port["ports"] != [port["interface"]]:
        notes.append(f"{port['kind']} on {' and '.join(port['ports'])}")
    device = port["rdma"]["device"] if port["rdma"] else port["soft_device"] or "none"
    cells = [port["interface"], device, link_layer(port), _speed(port), _node(port["node"]), port["state"]]
    return [*cells, str(port["mtu"] or "none"), ", ".join(notes)]


def _memory(host: Survey) -> Iterator[str]:
    for region in host["regions"]:
        held = f", with {', '.join(region['namespaces'])}" if region["namespaces"] else ""
        size = f"{show_size(region['size'])}, of which {show_size(region['free'])} are free"
        yield f"{region['name']}: {region['medium']} PMem on node {_node(region['node'])}, {size}{held}"
    for device in host["dax_devices"]:
        use = ", in use as system memory" if device["system_ram"] else ""
        place = f"beside node {_node(device['node'])}"
        yield f"{device['name']}: {device['medium']} {place}, {show_size(device['size'])}{use}"


def disks(host: Survey) -> Iterator[str]:
    for disk in host["disks"]:
        partitions = ", and has partitions" if disk["partitions"] else ""
        yield f"{disk['path']}: {show_size(disk['size'])}, {disk['model'] or 'of no known model'}{partitions}"


def _section(title: str, lines: list[str]) -> list[str]:
    return [f"  {title}:", *(f"    {line}" for line in lines)] if lines else [f"  {title}: none"]


def listing(name: str, host: Survey) -> str:
    heading = ["interface", "RDMA device", "link layer", "speed", "node", "state", "MTU", ""]
    shown = [port for port in host["ports"] if port["backed"] or port["rdma"] or port["soft_device"]] or host["ports"]
    kind = ", in a virtual machine" if host["virtual_machine"] else ""
    return "\n".join(
        [
            f"{name}: {host['os']['pretty_name'] or 'an unknown Linux'} on {host['cpu'] or 'an unknown CPU'}{kind}",
            *_section("Ports", table([heading, *map(_port_row, shown)]).splitlines()),
            *_section("Memory devices", list(_memory(host))),
            *(_section("Disks that are not in use, and may hold data", list(disks(host))) if host["root"] else []),
            *_section("In the way", list(obstacles(host))),
        ]
    )
