"""Decides which namespaces to keep, destroy and create. No I/O."""

import math
import re
from typing import Any, Dict, List, NamedTuple, Optional, Set

from ..base.problem import Problem
from ..base.units import MIB, parse_size, round_up, show_size
from ..erase.consent import consented
from ..hardware.nvdimm import Namespace, Region
from ..hardware.scratch import BLOCK_NAME, is_scratch, our_uuid

PAGE = 2 * MIB
SMALLEST = 16 * MIB


class Wanted(NamedTuple):
    name: str
    mode: str
    usable: int
    # Every run overwrites the measured namespace, so it never holds anything to keep.
    measured: bool = False


class Layout(NamedTuple):
    region: Region
    destroy: List[Namespace]
    create: List[Wanted]


def with_metadata(usable: int) -> int:
    """Page metadata takes 1/64, and the header and alignment up to two pages."""
    return -(-(usable + 2 * PAGE) * 64 // 63)


def raw_size(region: Region, usable: int) -> int:
    """Returns the size to ask ndctl for."""
    stripe = region.ways * PAGE
    granule = stripe * region.align // math.gcd(stripe, region.align)
    return round_up(with_metadata(usable), granule)


def parse_wanted(entries: List[Dict[str, Any]], needed: int, block_bytes: int = 0) -> List[Wanted]:
    """The first devdax namespace is the one that is measured, so it must hold `needed` bytes."""
    measured = next((entry for entry in entries if entry["mode"] == "devdax"), None)
    if needed and measured is None:
        raise Problem("The plan needs a devdax namespace, and pmem_namespaces has none.", "Add one.")
    wanted: List[Wanted] = []
    for entry in entries:
        name = entry["name"]
        if not re.fullmatch(r"[A-Za-z0-9][\w.-]{0,62}", name, re.ASCII) or name in [other.name for other in wanted]:
            raise Problem(
                f"{name!r} cannot name a namespace.", "Use up to 63 letters, digits and -_. ; each name once."
            )
        if name == BLOCK_NAME:
            raise Problem(f"The name {name} is kept for a namespace that runs overwrite.", "Choose another.")
        size = max(needed, SMALLEST) if entry is measured else SMALLEST
        if entry.get("size") is not None:
            size = parse_size(entry["size"], f"The size of namespace {name}")
        if entry is measured and size < needed:
            raise Problem(
                f"Namespace {name} is too small: it is {show_size(size)}, and the plan needs {show_size(needed)}.",
                "Raise its size in pmem_namespaces, or leave the size out to have it fit the plan.",
            )
        wanted.append(Wanted(name, entry["mode"], size, entry is measured))
    return wanted + ([Wanted(BLOCK_NAME, "fsdax", max(block_bytes, SMALLEST), measured=True)] if block_bytes else [])


def _show(namespace: Namespace) -> str:
    state = namespace.mode if namespace.device else "disabled"
    return f"{namespace.dev} ({namespace.name or 'unnamed'}, {state}, {show_size(namespace.size)})"


def _serves(region: Region, found: Namespace, wanted: Wanted) -> bool:
    made_for_this = found.uuid == our_uuid(region, wanted.name, wanted.measured)
    return made_for_this and bool(found.device) and found.mode == wanted.mode and found.usable >= wanted.usable


def _fit(region: Region, wanted: List[Wanted], consent: Set[str]) -> Layout:
    destroy, create, kept = [], [], []
    for entry in wanted:
        found = next((namespace for namespace in region.namespaces if namespace.name == entry.name), None)
        if found and _serves(region, found, entry):
            kept.append(found)
            continue
        create.append(entry)
        if found is None:
            continue
        if not is_scratch(region, found) and not consented(region, found, consent):
            ours = found.uuid in (our_uuid(region, found.name, measured) for measured in (True, False))
            why = "must be made anew, but may hold data" if ours else "was not made by this role"
            raise Problem(
                f"{_show(found)} {why}.",
                f"Use another name in pmem_namespaces, or add {found.uuid} to testbed_allow_erase to lose its data.",
            )
        destroy.append(found)

    sizes = [raw_size(region, entry.usable) for entry in create]
    others = [namespace for namespace in region.namespaces if namespace not in destroy + kept]
    room = _make_room(region, sizes, destroy, [other for other in others if consented(region, other, consent)])
    if room is None:
        largest = max(_gaps(region, destroy))
        raise Problem(
            f"{region.dev} is too small: its largest free range is {show_size(largest)}, and the namespaces need "
            f"{' and '.join(map(show_size, sizes))}. Also in it: {', '.join(map(_show, others)) or 'nothing'}.",
            "Free some room, name what may be erased in testbed_allow_erase, or use testbed_profile=smoke.",
        )
    return Layout(region, destroy + room, create)


def _gaps(region: Region, gone: List[Namespace]) -> List[int]:
    """The sizes of the free ranges, in the order of their addresses."""
    staying = sorted((one for one in region.namespaces if one not in gone), key=lambda one: one.start)
    starts = [region.start, *(one.start + one.size for one in staying)]
    ends = [*(one.start for one in staying), region.start + region.size]
    return [(end - start) // region.align * region.align for start, end in zip(starts, ends)]


def _holds(gaps: List[int], sizes: List[int]) -> bool:
    """A namespace is one range, and the kernel gives it the first that is large enough."""
    for size in sizes:
        index = next((index for index, gap in enumerate(gaps) if gap >= size), None)
        if index is None:
            return False
        gaps[index] -= size
    return True


def _make_room(
    region: Region, sizes: List[int], gone: List[Namespace], erasable: List[Namespace]
) -> Optional[List[Namespace]]:
    """Consent is no order: of what may be erased, all that can be spared is spared, the largest first."""
    if not _holds(_gaps(region, gone + erasable), sizes):
        return None
    for namespace in sorted(erasable, key=lambda one: -one.size):
        rest = [one for one in erasable if one != namespace]
        if _holds(_gaps(region, gone + rest), sizes):
            erasable = rest
    return erasable


def candidates(regions: List[Region], nodes: List[int], override: Optional[str]) -> List[Region]:
    """`nodes` has the benchmark's node, and then the others of its socket, which serve if it has no region."""
    node = next((one for one in nodes if any(region.node == one for region in regions)), nodes[0])
    listed = ", ".join(f"{region.dev} on node {region.node}" for region in regions) or "none"
    chosen = [region for region in regions if (region.dev == override if override else region.node == node)]
    if not chosen:
        raise Problem(
            f"There is no {override or f'region on NUMA node {node}'}; this host has {listed}.",
            "The node is the NIC's, unless testbed_numa_node or pmem_node names another. Choose a node that has a "
            "region, or name the region in testbed_pmem_region.",
        )
    enabled = [region for region in chosen if region.enabled]
    if not enabled:
        raise Problem(
            f"{chosen[0].dev} is disabled, so what it holds cannot be seen.",
            f"Run `ndctl enable-region {chosen[0].dev}`.",
        )
    return enabled


def decide(
    regions: List[Region], nodes: List[int], override: Optional[str], wanted: List[Wanted], consent: Set[str]
) -> Layout:
    layouts, problems = [], []
    for region in (one for one in candidates(regions, nodes, override) if one.has_labels):
        try:
            layouts.append(_fit(region, wanted, consent))
        except Problem as problem:
            problems.append(problem)
    if not layouts:
        raise Problem(" ".join(problem.cause for problem in problems), problems[0].remedy)

    def disturbance(layout: Layout) -> List[int]:
        losses = sum(not is_scratch(layout.region, namespace) for namespace in layout.destroy)
        return [losses, len(layout.create), -len(layout.destroy), -max(_gaps(layout.region, []))]

    return min(layouts, key=disturbance)
