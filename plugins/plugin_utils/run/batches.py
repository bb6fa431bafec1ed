"""Says what Ansible does next: it sets the hosts up for a pass, and runs the loop on one batch of it after another.

All hosts go through the same tasks, so the pairs of a turn begin each pass and each batch together.
"""

import contextlib
import math
import secrets
from collections.abc import Mapping
from itertools import groupby, islice
from typing import Any, TypedDict

from ..model.records import ENDS, End, HostState, Pair, Plan, hosts_at, hosts_of
from ..model.sampling import LEAST_REPEATS
from ..model.suite import Variant
from ..plan.rails import checked_side_by_side
from ..results.folder import RunFolder
from ..states.registry import STATES, SWITCHED, fixtures_in, switched_in
from ..states.variants import BOOT, POINT, VARIANT, variant_name
from ..tools.registry import needs_of
from .course import Course, why_stopped
from .schedule import Pass, Scheduler
from .slots import Round, Slot
from .stages import seconds_for
from .supervisors import routes_of

# Ansible must know a loop's items before it starts, and each costs more in a longer loop.
BATCH_POINTS = 50


class Assignment(TypedDict):
    """How one host is set up for a pass."""

    pair: Pair
    # The value to give each role that runs on this host.
    states: HostState
    variant: Variant | None
    # Points with the same key may share a boot. It is empty if the host need not be rebooted.
    boot_key: str


class SetUp(TypedDict):
    """How the hosts are set up for a pass."""

    hosts: dict[str, Assignment]
    # The role of each state.
    roles: dict[str, str]
    # The names of the states that are switched first, of those that are switched last, and of the fixtures.
    switched: list[str]
    temporary: list[str]
    fixtures: list[str]
    has_variants: bool
    variant: str
    seconds_left: float


class Batch(TypedDict):
    # It counts from 1.
    number: int
    # How many batches are left, with this one, if no point fails.
    foreseen: int
    # The ends from which the fixtures of the last pass are to be taken away, by host.
    ended: dict[str, list[End]]
    begins_pass: bool
    set_up: SetUp | None
    # The role's task files that Ansible goes through. There are none when the course is over.
    steps: list[str]
    # The hosts that measure.
    busy: list[str]
    # The most points of each pair, and the hosts that each host's worker visits for them.
    points: dict[str, int]
    routes: dict[str, list[str]]


def _fixture_settings(settings: dict[str, Any], devices: dict[str, str]) -> dict[str, Any]:
    """A role gets the host's own path in place of a device's name."""
    return {**settings, "device": devices.get(settings["device"], "")} if "device" in settings else settings


def _assignment(folder: RunFolder, this: Pass, roles: list[str], pair: Pair, host: str) -> Assignment:
    state, ends = this.state, [end for end in ENDS if host in hosts_at(pair, end)]
    devices = folder.manifest["settings"]["devices"].get(host, {})
    states = {
        name: SWITCHED[name].role_value(state.get(name), folder.manifest["hosts"][host])
        if name in SWITCHED
        else _fixture_settings(state[name], devices)
        for name in roles
        if any(end in ends for end in STATES[name].ends)
    }
    variant: Variant | None = state.get(VARIANT)
    if variant and variant["hosts"] not in ("both", *ends):
        return {"pair": pair, "states": states, "variant": None, "boot_key": ""}
    boot_key = secrets.token_hex(4) if state.get(BOOT) == POINT else f"{variant_name(state)} {this.round}"
    return {"pair": pair, "states": states, "variant": variant, "boot_key": boot_key if BOOT in state else ""}


def _needed_fixtures(scheduler: Scheduler, this: Pass) -> list[str]:
    """The points of a cut share their state, and some of them may have a result already, or cannot be run."""
    each = (needs_of(scheduler.points[slot.point]) for slot in scheduler.upcoming())
    first, fixtures = next(each), fixtures_in(this.state)
    needed = {name for needs in (first, *each) for name in needs.state} if first.cut else fixtures
    return [name for name in fixtures if name in needed]


def _set_up(
    course: Course, folder: RunFolder, this: Pass, going: list[tuple[Pair, Scheduler]], seconds_left: float
) -> SetUp:
    # A state that only some points name is put back for the others.
    kinds, fixtures = switched_in(folder.plan["points"]), fixtures_in(this.state)
    roles = [*(kind.name for kind in kinds), *fixtures]
    needed = [(pair, [*(kind.name for kind in kinds), *_needed_fixtures(own, this)]) for pair, own in going]
    return {
        "hosts": {host: _assignment(folder, this, own, pair, host) for pair, own in needed for host in hosts_of(pair)},
        "roles": {name: STATES[name].role or name for name in roles},
        "switched": [kind.name for kind in kinds if not kind.temporary],
        "temporary": [kind.name for kind in kinds if kind.temporary],
        "fixtures": fixtures,
        "has_variants": course.has_variants or BOOT in this.state,
        "variant": this.state.get(VARIANT, {}).get("name", ""),
        "seconds_left": seconds_left,
    }


def _begin_pass(course: Course, folder: RunFolder, going: dict[str, Scheduler]) -> SetUp | None:
    """The pass is for the earliest stage that any pair lacks, and for the first turn that has such a pair."""
    firsts = {name: slot for name, scheduler in going.items() if (slot := scheduler.first())}
    if not firsts:
        return None
    stages = {name: (going[name].round_of(slot), folder.points[slot.point]["state"]) for name, slot in firsts.items()}
    # The planned measurements have the same numbers on all pairs. Those that sampling adds do not.
    earliest = min(
        firsts,
        key=lambda name: (
            going[name].progress.rounds.get(firsts[name], (0, 0)),
            going[name].progress.left[firsts[name]],
        ),
    )
    due = ([pair for pair in turn if stages.get(pair["name"]) == stages[earliest]] for turn in course.turns)
    pairs = next(filter(None, due))
    # Several pairs keep in step from repeat to repeat, and a variant's values are set anew for each.
    passes = [going[pair["name"]].begin_pass(len(going) == 1 and not course.has_variants) for pair in pairs]
    left = ([going[pair["name"]] for pair in turn if pair["name"] in firsts] for turn in course.turns)
    own = [(pair, going[pair["name"]]) for pair in pairs]
    return _set_up(course, folder, next(filter(None, passes)), own, seconds_for(left) + course.seconds_after)


def _fixtures_of(set_up: SetUp | None) -> dict[str, list[End]]:
    hosts = set_up["hosts"] if set_up and set_up["fixtures"] else {}
    return {host: [end for end in ENDS if one["pair"][end] == host] for host, one in hosts.items()}


def _batches_left(scheduler: Scheduler, most: int) -> int:
    """It is an estimate, for the length of Ansible's loop."""
    this, count = scheduler.progress.this_pass, 0

    def pass_of(slot: Slot) -> tuple[HostState, Round | None]:
        return scheduler.points[slot.point]["state"], None if this and this.spans_repeats else scheduler.round_of(slot)

    for (state, _), slots in groupby(scheduler.progress.left, pass_of):
        count += math.ceil(len(list(slots)) / (1 if state.get(BOOT) == POINT else most))
    return count + scheduler.outlook.repeats // most


def _batch_size(scheduler: Scheduler, chosen: int, most: int) -> int:
    """A pass that ends the round may go on into further ones, which are not chosen yet."""
    this = scheduler.progress.this_pass
    goes_on = this and this.spans_repeats and scheduler.sampled and chosen == len(scheduler.progress.left)
    return min(chosen + max(scheduler.outlook.repeats, chosen, LEAST_REPEATS), most) if goes_on else chosen


def _steps(course: Course, takes_away: bool, begins_pass: bool, measures: bool, cuts_power: bool) -> list[str]:
    needed = {
        "take_away": takes_away,
        "enter": measures and begins_pass,
        "before_point": measures and course.has_hooks,
        "cut" if cuts_power else "measure": measures,
        "after_point": measures and course.has_hooks,
        "choose": measures or takes_away,
    }
    return [step for step, is_needed in needed.items() if is_needed]


def next_batch(course: Course, halts: Mapping[str, str], forks: int) -> Batch:
    """`halts` has every host that is still in the play, with the error of the task that stopped it, if any."""
    folder, last = course.folder(), course.batch or {"number": 0, "set_up": None}
    with contextlib.ExitStack() as stack:
        lent = ((pair, stack.enter_context(course.scheduling(folder, pair))) for pair in course.pairs)
        going = {pair["name"]: scheduler for pair, scheduler in lent if not why_stopped(scheduler, pair, halts)}
        begins_pass = not any(scheduler.next() for scheduler in going.values())
        set_up = last["set_up"]
        if begins_pass:
            for scheduler in going.values():
                scheduler.end_pass()
            set_up = _begin_pass(course, folder, going)
        most = 1 if course.has_hooks else BATCH_POINTS
        slots = {name: list(islice(scheduler.upcoming(), most)) for name, scheduler in going.items()}
        sizes = {name: _batch_size(going[name], len(own), most) for name, own in slots.items()}
        foreseen = {name: _batches_left(scheduler, most) for name, scheduler in going.items()}

    pairs = [pair for pair in course.pairs if slots.get(pair["name"])]
    busy = list(dict.fromkeys(host for pair in pairs for host in hosts_of(pair)))
    routes: dict[str, list[str]] = {}
    trials = len(checked_side_by_side(folder.plan["points"])) * len(folder.repeats) if folder.part == folder.path else 0
    for pair in pairs:
        has_servers = any(needs_of(folder.points[slot.point]).has_server for slot in slots[pair["name"]])
        # A watcher must not take the fork that an initiator needs.
        routes |= routes_of(pair, sizes[pair["name"]] + trials, is_watched=has_servers and forks >= len(busy))
    ended = _fixtures_of(last["set_up"]) if begins_pass else {}
    batch: Batch = {
        "number": last["number"] + 1,
        "foreseen": sum(max(foreseen.get(pair["name"], 0) for pair in turn) for turn in course.turns),
        "ended": ended,
        "begins_pass": begins_pass,
        "set_up": set_up,
        "steps": _steps(course, bool(ended), begins_pass, bool(busy), "power_cuts" in folder.plan),
        "busy": busy,
        "points": {pair["name"]: sizes[pair["name"]] for pair in pairs},
        "routes": routes,
    }
    course.batch = batch
    course.save()
    return batch


def states_to_restore(plan: Plan, pairs: list[Pair]) -> dict[str, dict[str, Any]]:
    """Returns, for each switched state, the value that its role is given on each host when the run ends."""
    return {
        kind.name: {host: kind.restored for pair in pairs for end in kind.ends for host in hosts_at(pair, end)}
        for kind in switched_in(plan["points"])
    }
