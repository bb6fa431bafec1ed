"""Writes the draft inventory: what was found as values, and what could not be told as comments. No I/O."""

import json
import re
import textwrap
from collections.abc import Iterator, Mapping
from typing import Any

from ...module_utils.base.redaction import redact
from .listing import disks, gbps, port_summary
from .obstacles import obstacles
from .pairing import End, Link, usable_region
from .survey import Survey

# How the draft reaches a host. No variable that can hold a password is among them.
CONNECTION = (
    *("ansible_host", "ansible_port", "ansible_user", "ansible_connection", "ansible_timeout"),
    *("ansible_ssh_host", "ansible_ssh_port", "ansible_ssh_user", "ansible_pipelining"),
    *("ansible_ssh_private_key_file", "ansible_private_key_file", "ansible_python_interpreter"),
    *("ansible_ssh_args", "ansible_ssh_common_args", "ansible_ssh_extra_args"),
    *("ansible_become", "ansible_become_method", "ansible_become_user"),
)
# A proxy's command line may have one all the same.
SECRET = re.compile(r"sshpass|passw|token|secret|proxy-?auth|SetEnv|[^\s:]:[^\s,]+@", re.IGNORECASE)
WITH_OWN_SOURCES = {("debian", "12"), ("debian", "13")}
SOURCES = {
    "fio_source": {"git": "https://github.com/axboe/fio.git", "ref": "fio-3.32"},
    "fio_librpma_source": {"git": "https://github.com/pmem/rpma.git", "ref": "1.2.0"},
}
WIDTH = 110


def _scalar(value: Any) -> str:
    """JSON is YAML too. Ansible would take braces for a template."""
    text = json.dumps(value, ensure_ascii=False)
    return f"!unsafe {text}" if isinstance(value, str) and re.search(r"\{[{%#]", value) else text


def _comment(text: str) -> list[str]:
    return [f"# {line}" for line in textwrap.wrap(text, WIDTH, break_long_words=False, break_on_hyphens=False)]


def _indented(lines: list[str], levels: int) -> list[str]:
    return [f"{'  ' * levels}{line}" if line else "" for line in lines]


def _connection(variables: Mapping[str, Any]) -> Iterator[str]:
    for name, value in variables.items():
        if (SECRET.search(str(value)) and name.endswith("_args")) or redact(str(value)) != str(value):
            yield from _comment(f"Add {name} here. It is left out because it may hold a secret.")
        else:
            yield f"{name}: {_scalar(value)}"


def uses_soft_roce(link: Link, hosts: dict[str, Survey]) -> bool:
    """Its device is not added to an interface that carries SSH."""
    ends = (link.initiator, link.target)
    return not link.has_rdma and all(
        end.port["rdma"] or (hosts[end.host]["soft_roce"] and end.port["backed"] and not end.port["carries_ssh"])
        for end in ends
    )


def _rail_lines(ends: list[End]) -> Iterator[str]:
    yield from _comment("A rail is paired with the one at the same place in the other host's list.")
    yield from _comment("Runs take the first, unless they name others. `make link` checks them all.")
    yield "testbed_rails:"
    for end in ends:
        rdma, named = end.port["rdma"], {"interface": end.port["interface"], "address": end.address}
        yield from _indented(_comment(port_summary(end.port)), 1)
        rail = {"rdma_device": rdma["device"], "rdma_port": rdma["port"]} if rdma and not end.address else named
        yield f"  - {{ {', '.join(f'{key}: {_scalar(value)}' for key, value in rail.items() if value != 1)} }}"


def _port_lines(end: End, hosts: dict[str, Survey]) -> Iterator[str]:
    yield from _comment(f"This is {port_summary(end.port)}.")
    if end.others:
        yield from _comment(f"The cable could also be on {' or '.join(map(port_summary, end.others))}.")
    faster = [one for one in hosts[end.host]["ports"] if one["rdma"] and (gbps(one) or 0) > (gbps(end.port) or 0)]
    if unmatched := [port_summary(one) for one in faster if one not in end.others]:
        yield from _comment(
            f"These RDMA ports are faster, but no likely partner was found for them: {', '.join(unmatched)}."
        )
    yield f"testbed_interface: {_scalar(end.port['interface'])}"
    is_held = end.address in end.port["addresses"]
    yield from _comment("It has this address already." if is_held else "No host that was read uses this subnet.")
    yield f"testbed_address: {_scalar(end.address)}"


def _link_lines(end: End, link: Link, hosts: dict[str, Survey]) -> Iterator[str]:
    if end is link.initiator:
        yield f"testbed_target: {_scalar(link.target.host)}"
    own = [one for rail in link.rails for one in rail if one.host == end.host]
    yield from _rail_lines(own) if own[1:] else _port_lines(end, hosts)
    if uses_soft_roce(link, hosts) and not end.port["rdma"]:
        yield from _comment("Soft-RoCE emulates an RDMA NIC. Its numbers say nothing about hardware.")
        yield "roce_soft: true"
    nodes = [node for node, _ in hosts[end.host]["sockets"]]
    if end.port["node"] < 0 and len(nodes) > 1:
        yield from _comment(f"The firmware does not say which of the nodes {nodes} the NIC is on. This is a guess.")
        yield f"testbed_numa_node: {nodes[0]}"


def _device_lines(host: Survey, end: End | None) -> Iterator[str]:
    region = usable_region(host, end.port if end else None)
    if region:
        yield from _comment("A namespace of our own is made in this region's free space. Nothing in it is erased.")
        yield f"testbed_pmem_region: {_scalar(region['name'])}"
    for device in host["dax_devices"]:
        yield from _comment(f"To measure {device['medium']} memory, which overwrites it, also give your consent:")
        yield f"# pmem_device: {device['name']}"
    if host["disks"]:
        yield from _comment(
            "To measure a disk, name it in testbed_devices. That overwrites it, and needs your consent."
        )
        yield from (line for disk in disks(host) for line in _comment(f"  {disk}"))


def _sources(host: Survey) -> Iterator[str]:
    if (host["os"]["id"], host["os"]["version_id"]) not in WITH_OWN_SOURCES:
        yield from _comment("Its own fio may lack the librpma engines. The control node fetches these sources.")
        yield from (f"{name}: {_scalar(source)}" for name, source in SOURCES.items())


def suites_for(links: list[Link], hosts: dict[str, Survey]) -> tuple[list[str], str]:
    """Returns the suites that every pair can run, and a sentence on why."""
    if not links:
        return ["pagecache"], "No link was found, so each target measures its own PMem."
    if not all(link.has_rdma or uses_soft_roce(link, hosts) for link in links):
        return ["network"], "Not every link has RDMA, so this measures TCP and UDP."
    if not all(link.target.address for link in links):
        return ["verbs"], "InfiniBand without addresses can run only perftest. For fio, give a rail an address."
    if all(usable_region(hosts[link.target.host], link.target.port) for link in links):
        return ["read", "write", "mix"], "Every target has free PMem, so these are the suites of Intel's RPMA report."
    return ["mix_dram", "network"], "Not every target has free PMem, so these measure DRAM, and the link itself."


def _run_lines(links: list[Link], hosts: dict[str, Survey]) -> Iterator[str]:
    suites, why = suites_for(links, hosts)
    yield from _comment("The hosts are measured as they are. Leave this out to tune the BIOS, CPUs, IRQs and NIC.")
    yield "testbed_tuning: none"
    yield from _comment(why)
    yield f"testbed_suites: [{', '.join(suites)}]"
    yield from _comment(
        "This gives first numbers in minutes. For numbers to quote, delete the profile and the repeats."
    )
    yield "testbed_profile: smoke"
    yield "testbed_repeats: 1"
    if any(uses_soft_roce(link, hosts) for link in links):
        yield from _comment("Soft-RoCE drops a connection now and then.")
        yield "testbed_attempts: 4"


def draft(
    hosts: dict[str, Survey], links: list[Link], connections: Mapping[str, Mapping[str, Any]], unread: list[str]
) -> str | None:
    """Returns None if there is neither a link nor PMem to measure."""
    ends = {end.host: (end, link) for link in links for end in (link.initiator, link.target)}
    targets = [link.target.host for link in links] or [name for name in hosts if usable_region(hosts[name], None)]
    if not targets:
        return None

    def entry(name: str) -> list[str]:
        end, link = ends.get(name, (None, None))
        lines = [line for text in obstacles(hosts[name]) for line in _comment(text)]
        lines += _connection(connections[name])
        if end and link:
            lines += _link_lines(end, link, hosts)
        if name in targets:
            lines += _device_lines(hosts[name], end)
        if links and suites_for(links, hosts)[0] != ["network"]:
            lines += _sources(hosts[name])
        return [f"{_scalar(name)}:", *_indented(lines, 1)]

    lines = _comment(
        "The pairs and their interfaces are guesses, since nothing was sent between the hosts. A run checks each link "
        "before it measures. This file gives no consent: see testbed_allow_reboot and testbed_allow_erase. "
        "Nor has it any password: if ssh or sudo asks for one, run with -k or -K."
    )
    for name in unread:
        # The cause is not repeated here, as it can quote a command line with a secret.
        lines += _comment(f"{name} is left out, because it could not be read.")
    for name in (name for name in hosts if name not in ends and name not in targets):
        ports = ", ".join(map(port_summary, hosts[name]["ports"])) or "no interface"
        lines += _comment(f"{name} is left out, because no partner was found for it. It has {ports}.")
    lines += ["all:", "  vars:", *_indented(list(_run_lines(links, hosts)), 2)]
    for group, names in (("initiators", [link.initiator.host for link in links]), ("targets", targets)):
        members = [line for name in names for line in entry(name)]
        lines += ["", f"{group}:", "  hosts:" if names else "  hosts: {}", *_indented(members, 2)]
    return "\n".join(lines) + "\n"
