"""Reserves DRAM on a NUMA node as a stand-in for PMem, with the kernel argument memmap=SIZE!START."""

import re
from typing import List, Optional, Tuple

from ..base.host import Host
from ..base.problem import Problem
from ..base.units import MIB, parse_size, round_up, show_size
from ..boot.boot_arguments import KernelArgument
from ..hardware import numa_nodes
from ..settings.reconciler import Reconciler

Span = Tuple[int, int]
# Linux makes pages for such memory in sections of this size, whatever the size of its blocks.
SECTION = 128 * MIB


def _usable(host: Host) -> List[Span]:
    entries = [path for path in host.glob("/sys/firmware/memmap", "*") if host.read(path / "type") == "System RAM"]
    return [(int(host.read(path / "start"), 0), int(host.read(path / "end"), 0) + 1) for path in entries]


def _blocks(host: Host, node: int) -> List[Span]:
    """The node's memory, as unbroken ranges. A block that it shares with another node is left out."""
    size = int(host.read("/sys/devices/system/memory/block_size_bytes") or "0", 16)
    spans: List[Span] = []
    owners = [(path.parent.name, int(path.name[6:])) for path in host.glob(numa_nodes.NODES, "node*/memory[0-9]*")]
    foreign = {number for name, number in owners if name != f"node{node}"}
    for number in sorted({number for _, number in owners} - foreign):
        start = spans.pop()[0] if spans and spans[-1][1] == number * size else number * size
        spans.append((start, (number + 1) * size))
    return spans


def place(host: Host, node: int, size: int) -> int:
    """The highest start that fits: the kernel, the initrd and 32-bit devices need the low addresses."""
    shared = [(max(a, c), min(b, d)) for a, b in _usable(host) for c, d in _blocks(host, node)]
    # At least half of a range stays, so that the node can still run the benchmark.
    starts = [(end - size) // SECTION * SECTION for start, end in shared if end - start >= 2 * size]
    if not starts:
        largest = max([end - start for start, end in shared] + [0])
        raise Problem(
            f"{show_size(size)} cannot be reserved on node {node}, whose largest range is {show_size(largest)}.",
            "Lower pmem_memmap to half of that at most, or use testbed_profile=smoke.",
        )
    return max(starts)


def _parse(word: str) -> Optional[Span]:
    match = re.fullmatch(r"memmap=(\d+)M!(\d+)M", word)
    return (int(match.group(2)) * MIB, int(match.group(1)) * MIB) if match else None


def reserve(reconciler: Reconciler, node: int, least: int) -> Optional[int]:
    """The start of the range, once it is in force."""
    given, setting = reconciler.params["memmap"], KernelArgument(reconciler, key="memmap")
    size = round_up(least if str(given).lower() == "true" else parse_size(given, "pmem_memmap"), SECTION)
    if size < least:
        raise Problem(
            f"pmem_memmap is {show_size(size)}, and the plan needs {show_size(least)}.", "Raise it, or set it to true."
        )
    ours = reconciler.journal.entries.get(setting.name, {}).get("ours", [])
    theirs = {setting.read(), setting.staged()} - {"", *ours}
    if theirs:
        raise Problem(
            f"This host has someone else's {theirs.pop()}.",
            "Leave pmem_memmap out, and name that region in testbed_allow_erase to measure it.",
        )
    kept = _parse(setting.staged()) or _parse(setting.read())
    if kept and kept[1] >= size:
        start, size = kept
    else:
        start = place(reconciler.host, node, size)
    return start if reconciler.want(setting, f"memmap={size // MIB}M!{start // MIB}M") else None
