"""Decides what a round does. A round is one more try at a stage's points, by the pairs that are still going."""

import secrets
from collections.abc import Mapping
from itertools import pairwise
from typing import Any, TypedDict

from ..model.records import (
    ENDS,
    INITIATORS,
    HostState,
    Pair,
    Plan,
    Stage,
    Step,
    hosts_at,
    hosts_of,
)
from ..model.suite import Variant
from ..results.folder import RunFolder
from ..states.registry import STATES, SWITCHED, switched_in
from ..states.variants import BOOT, POINT, VARIANT, variant_name
from .pair_progress import PairProgress
from .stages import folder_of, seconds_left, steps_of

# An item of an Ansible loop costs more, the longer the loop is.
BATCH_POINTS = 100


class Assignment(TypedDict):
    """What one host does in a round."""

    pair: Pair
    # The value to give each role that runs on this host.
    states: HostState
    variant: Variant | None
    # Points with the same key may share a boot. It is empty if the host need not be rebooted.
    boot_key: str


class Round(TypedDict):
    id: str
    hosts: dict[str, Assignment]
    # The steps in batches, by the initiator that drives them. Each batch is one Ansible loop.
    batches: dict[str, list[list[Step]]]
    # The number of batches of the busiest pair. It is 0 when the stage is over.
    most_batches: int
    seconds_left: float
    has_variants: bool
    has_hooks: bool


def stopped_pairs(folder: RunFolder, pairs: list[Pair], halts: Mapping[str, str]) -> dict[str, str]:
    """Returns the pairs that have stopped, each with its cause.

    `halts` has every host that is still in the play, with the error that stopped it, if any.
    """
    stopped = {}
    for pair in pairs:
        causes = [
            f"On {host}: {halt}" for host in hosts_of(pair) if (halt := halts.get(host, "It failed, or was lost."))
        ]
        if cause := PairProgress(folder, pair["name"]).halt or next(iter(causes), ""):
            stopped[pair["name"]] = cause
    return stopped


def _takes_part(state: str, pair: Pair, host: str) -> bool:
    return any(host in hosts_at(pair, end) for end in STATES[state].ends)


def _fixture_settings(settings: dict[str, Any], devices: dict[str, str]) -> dict[str, Any]:
    """A role gets the host's own path in place of a device's name."""
    return {**settings, "device": devices.get(settings["device"], "")} if "device" in settings else settings


def _assignment(folder: RunFolder, stage: Stage, pair: Pair, host: str) -> Assignment:
    state, facts = stage["state"], folder.manifest["hosts"][host]
    devices = folder.manifest["settings"]["devices"].get(host, {})
    states = {
        name: SWITCHED[name].role_value(state.get(name), facts)
        if name in SWITCHED
        else _fixture_settings(state[name], devices)
        for name in (*stage["switched"], *stage["temporary"], *stage["fixtures"])
        if _takes_part(name, pair, host)
    }
    variant: Variant | None = state.get(VARIANT)
    if variant and variant["hosts"] not in ("both", *(end for end in ENDS if host in hosts_at(pair, end))):
        return {"pair": pair, "states": states, "variant": None, "boot_key": ""}
    boot_key = secrets.token_hex(4) if state.get(BOOT) == POINT else f"{variant_name(state)} {stage['repeat']}"
    return {"pair": pair, "states": states, "variant": variant, "boot_key": boot_key if BOOT in state else ""}


def _batch(folder: RunFolder, points: list[list[Step]]) -> list[Step]:
    """Joins the points' steps. A point of a chain is never started early, as it depends on the result before it."""
    for steps, following in pairwise(points):
        first = following[0]
        if (steps[-1]["verb"], first["verb"]) == ("collect", "serve") and "chain" not in folder.points[first["point"]]:
            steps[-1]["next"] = first["point"]
    return [step for steps in points for step in steps]


def _with_followers(folder: RunFolder, pair: Pair, leading: list[list[Step]]) -> dict[str, list[list[Step]]]:
    """Each further initiator gets one step for each point in which it takes part."""
    found = {pair["initiator"]: [[step | {"batch": at} for step in batch] for at, batch in enumerate(leading)]}
    for place, host in list(enumerate(pair["initiators"]))[1:]:
        found[host] = [
            [
                {**step, "verb": "follow", "host": host}
                for step in batch
                if step["verb"] == "run" and place < folder.points[step["point"]]["parameters"].get(INITIATORS, 1)
            ]
            for batch in found[pair["initiator"]]
        ]
    return found


def next_round(stage: Stage, pairs: list[Pair], halts: Mapping[str, str]) -> Round:
    folder, round_id = folder_of(stage), secrets.token_hex(4)
    is_preflight = folder.part != folder.path
    run = RunFolder(folder.path) if is_preflight else folder
    stopped = stopped_pairs(folder, pairs, halts)
    going = [pair for pair in pairs if pair["name"] not in stopped]
    has_hooks = bool(run.manifest["settings"]["hooks"]) and not is_preflight
    busy, batches, size = [], {}, 1 if has_hooks else BATCH_POINTS
    for pair in (pair for pair in stage["pairs"] if pair in going):
        steps, progress = steps_of(folder, stage, pair), PairProgress(folder, pair["name"])
        if steps and progress.may_start(folder.points[steps[0][0]["point"]], stage["stop_by"], round_id):
            busy.append(pair)
            # Reboots happen between rounds, so a point that needs a boot of its own needs a round of its own.
            due = steps[:1] if stage["state"].get(BOOT) == POINT else steps
            batches[pair["initiator"]] = [_batch(folder, due[at : at + size]) for at in range(0, len(due), size)]
            if "initiators" in pair:
                batches |= _with_followers(folder, pair, batches[pair["initiator"]])
    return {
        "id": round_id,
        "hosts": {host: _assignment(folder, stage, pair, host) for pair in busy for host in hosts_of(pair)},
        "batches": batches,
        "most_batches": max(map(len, batches.values()), default=0),
        "seconds_left": seconds_left(run, going) if busy else 0,
        "has_variants": bool(run.plan["variants"]) or BOOT in stage["state"],
        "has_hooks": has_hooks,
    }


def states_to_restore(plan: Plan, pairs: list[Pair]) -> dict[str, dict[str, Any]]:
    """Returns, for each switched state, the value that its role is given on each host when the run ends."""
    return {
        kind.name: {host: kind.restored for pair in pairs for end in kind.ends for host in hosts_at(pair, end)}
        for kind in switched_in(plan["points"])
    }
