"""A round: one more try at a stage's points, by the pairs that are still going."""

import secrets
from collections.abc import Mapping
from typing import Any

from .course import Course
from .inventory import Pair
from .stages import Stage, folder_of, seconds_left, steps_of
from .storage import RunFolder
from .variants import BOOT, POINT, VARIANT, name_in


def stopped_pairs(folder: RunFolder, pairs: list[Pair], halts: Mapping[str, str]) -> dict[str, str]:
    """Each with its cause. `halts` has every host that is still in the play, with the error that stopped it, if any."""
    stopped = {}
    for pair in pairs:
        ends = (pair["initiator"], pair["target"])
        causes = [f"On {host}: {halt}" for host in ends if (halt := halts.get(host, "It failed, or was lost."))]
        if cause := Course(folder, pair["name"]).halt or next(iter(causes), ""):
            stopped[pair["name"]] = cause
    return stopped


def _settings(folder: RunFolder, stage: Stage, host: str) -> dict[str, Any]:
    """For the stage's role, with the host's own path for a device's name."""
    settings = stage["state"].get(stage["role"], {})
    named = folder.manifest["settings"]["devices"].get(host, {})
    return {**settings, "device": named.get(settings["device"], "")} if "device" in settings else settings


def _variant(stage: Stage, pair: Pair, host: str) -> dict[str, Any]:
    """What the host is to be, and when it is to have been rebooted: `occasion` is the same while one boot will do."""
    state = stage["state"]
    variant = state.get(VARIANT, {})
    concerned = variant.get("hosts", "both") == "both" or pair[variant["hosts"]] == host
    occasion = secrets.token_hex(4) if state.get(BOOT) == POINT else f"{name_in(state)} {stage['repeat']}"
    return {"variant": variant if concerned else {}, "occasion": occasion if concerned and BOOT in state else ""}


def next_round(stage: Stage, pairs: list[Pair], halts: Mapping[str, str]) -> dict[str, Any]:
    folder, name = folder_of(stage), secrets.token_hex(4)
    stopped = stopped_pairs(folder, pairs, halts)
    going = [pair for pair in pairs if pair["name"] not in stopped]
    work = [
        (pair, points[:1] if stage["state"].get(BOOT) == POINT else points)
        for pair in stage["pairs"]
        if pair in going
        and (points := steps_of(folder, stage, pair))
        and Course(folder, pair["name"]).may_start(folder.points[points[0][0]["point"]], stage["stop_by"], name)
    ]
    busy = {pair[end]: pair for pair, _ in work for end in ("initiator", "target")}
    return {
        "id": name,
        "pairs": busy,
        "settings": {host: _settings(folder, stage, host) for host in busy},
        "variants": {host: _variant(stage, pair, host) for host, pair in busy.items()},
        "points": {pair["initiator"]: points for pair, points in work},
        "most_points": max((len(points) for _, points in work), default=0),
        "seconds_left": seconds_left(RunFolder(folder.path), going) if work else 0,
    }
