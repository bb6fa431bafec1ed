"""Whether a plan and hosts are still those with which a run was started."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterator
from typing import Any

from ...module_utils.base.problem import Problem
from ...module_utils.base.redaction import redacted
from ..hosts.identity import fact_differences, switched_by_hand
from ..inputs.overrides import NET_OPTIONS, has_net_options
from ..model.host_facts import HostFacts
from ..model.names import use_name
from ..model.records import Pair, Plan, Point
from ..model.sampling import is_sampled
from ..results.folder import MEASURED, RunFolder
from ..results.measurements import measurements_of
from ..results.upgrade import as_if_read_today
from ..states.registry import switched_in

# What another kernel, or its arguments, can make of the same hardware and software.
KERNELS_OWN = (
    r"system\.(kernel|kernel_arguments|mitigations|modules|iommu|cpu)\b|(cpu|numa|adapter|link|drift)\b"
    r"|block\.[^ ]+\.(discards|persistent|model|firmware|node|sector) |pmem\.(persistence_domain|node) "
)
NOTHING = r"(?!)"
MOST_SHOWN = 8


def _may_change(folder: RunFolder, variant: str) -> re.Pattern[str]:
    """What a variant's first boot may differ in from the host as the run found it. Never the devices that we erase."""
    declared = next((one for one in folder.plan["variants"] if one["name"] == variant), None)
    if declared and "tasks" in declared:
        return re.compile(r"(?!block\.[^ ]+\.(id|size) |block\.[^ .]+ |block )")
    if declared and declared["once"]:
        return re.compile(KERNELS_OWN)
    return re.compile(NOTHING)


def _unasked_differences(folder: RunFolder, name: str, before: HostFacts | None, now: HostFacts) -> list[str]:
    found = fact_differences(name, before and as_if_read_today(before, now), now)
    for kind in switched_in(folder.plan["points"]):
        if before and kind.remakes and kind.value_behind_reboot(before) != kind.value_behind_reboot(now):
            found = [one for one in found if not re.match(kind.remakes, one.removeprefix(f"{name}."))]
    return found


def _differences_from_stored(folder: RunFolder, name: str, now: HostFacts, variant: str | None) -> list[str]:
    """A host is held against how it first was in the same variant. At a resume it may have been left in any."""
    seen = {key: hosts[name] for key, hosts in folder.manifest.get("variants", {}).items() if name in hosts}
    stored: dict[str, HostFacts | None] = {**seen} or {"": folder.manifest["hosts"].get(name)}
    each = {key: _unasked_differences(folder, name, one, now) for key, one in stored.items()}
    if variant is None:
        return min(each.values(), key=len)
    if variant in each:
        return each[variant]
    declared = _may_change(folder, variant)
    return [one for one in each[""] if not declared.match(one.removeprefix(f"{name}."))]


def require_same_testbed(
    folder: RunFolder, pairs: list[Pair], hosts: dict[str, HostFacts], variant: str | None = None
) -> list[str]:
    """Returns the differences that are excused: the one BIOS attribute of a host that was switched by hand."""
    stored, differences, excused = folder.manifest, [], []
    # As they would be stored.
    hosts = redacted(hosts)
    if any(pair not in stored["pairs"] for pair in pairs):
        differences.append(f"it has the pairs {', '.join(pair['name'] for pair in stored['pairs'])}")
    for name in () if differences else hosts:
        before = stored["hosts"].get(name)
        found = _differences_from_stored(folder, name, hosts[name], variant)
        by_hand = before and switched_by_hand(name, before, hosts[name])
        if by_hand and len(found) == 1 and ".bios.attributes." in found[0]:
            excused += found
        else:
            differences += found
    if differences:
        raise Problem(
            "\n  ".join([f"The run {folder.path.name} was started on another testbed:", *differences]),
            "Put that back, or choose another testbed_run.",
        )
    return excused


def _by_name(points: list[Point]) -> dict[str, dict[str, Any]]:
    return {
        use_name(use): {"tool": point["tool"], **point["parameters"], **point["state"]}
        for point in points
        for use in point["uses"]
    }


def _brief(value: Any) -> str:
    return textwrap.shorten(str(value), 200)


def _plan_differences(stored: Plan, asked: Plan) -> Iterator[str]:
    before, after = _by_name(stored["points"]), _by_name(asked["points"])
    changes = Counter(
        f"{key} was {_brief(before[name].get(key, 'not set'))} and is {_brief(after[name].get(key, 'not set'))}"
        for name in before
        if name in after
        for key in {**before[name], **after[name]}
        if before[name].get(key) != after[name].get(key)
    )
    yield from (f"{change}, at {count} of its points" for change, count in changes.most_common(MOST_SHOWN))
    for what, own, other in (("no longer asked for", before, after), ("new", after, before)):
        names = [name for name in own if name not in other]
        if names:
            more = f", and {len(names) - MOST_SHOWN} more" if len(names) > MOST_SHOWN else ""
            yield f"{what}: {', '.join(names[:MOST_SHOWN])}{more}"


def require_same_plan(folder: RunFolder, plan: Plan) -> None:
    name, settings = folder.path.name, folder.manifest["settings"]
    if set(folder.points) != {point["id"] for point in plan["points"]}:
        chosen = {"suites": settings["suites"], "profile": settings["profile"], "points": settings["points"]}
        first = ", ".join(
            f"testbed_{key}: {value}" for key, value in {**chosen, **settings["choices"]}.items() if value
        )
        raise Problem(
            "\n  ".join([f"The run {name} has another plan:", *_plan_differences(folder.plan, redacted(plan))]),
            f"Choose another testbed_run, or resume it with {first}.",
        )
    if any(is_sampled(point) != is_sampled(folder.points[point["id"]]) for point in plan["points"]):
        # The times of a suite's own are the same under both profiles, and so are the ids.
        repeats = f" and testbed_repeats={settings['repeats'] or 'auto'}"
        raise Problem(
            f"The run {name} chooses its repeats in another way.",
            f"Choose another testbed_run, or resume it with testbed_profile={settings['profile']}{repeats}.",
        )
    if plan["repeats"] < len(folder.repeats):
        raise Problem(
            f"The run {name} has {len(folder.repeats)} repeats, and {plan['repeats']} would hide some.",
            f"Resume it with testbed_repeats={len(folder.repeats)} or more.",
        )


def require_same_turns(folder: RunFolder, switches: dict[str, str], hosts: list[str]) -> None:
    """A pair that had a switch to itself for some of its points must have it for all."""
    stored = folder.manifest["settings"]["switches"]
    for host in hosts:
        if stored.get(host) != switches.get(host):
            raise Problem(
                f"The run {folder.path.name} was started with other turns: {host}'s testbed_switch was "
                f"{stored.get(host, 'not set')} and is {switches.get(host, 'not set')}.",
                "Put that back, or choose another testbed_run.",
            )


def require_same_hooks(folder: RunFolder, hooks: dict[str, str]) -> None:
    """A profiler beside some of the points would set them apart. What a file says may be mended."""
    stored = folder.manifest["settings"]["hooks"]
    for when in {**stored, **hooks}:
        if stored.get(when) != hooks.get(when):
            raise Problem(
                f"The run {folder.path.name} was started with other tasks around its points: testbed_{when}_point was "
                f"{stored.get(when, 'not set')} and is {hooks.get(when, 'not set')}.",
                "Put that back, or choose another testbed_run.",
            )


def require_same_mirror(folder: RunFolder, overrides: dict[str, str]) -> None:
    """Its options may be mended for as long as no point has been measured with them."""
    before, now = (one.get(NET_OPTIONS, "{}") for one in (folder.manifest["settings"]["overrides"], overrides))
    mirrored = (one for one in measurements_of(folder) if has_net_options(one.point["state"]))
    if before != now and any(one.status == MEASURED for one in mirrored):
        raise Problem(
            f"The run {folder.path.name} has points with other options: {NET_OPTIONS} was {before} and is {now}.",
            "Put that back, or choose another testbed_run.",
        )
