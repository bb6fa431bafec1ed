"""Whether each socket's DRAM is balanced: by Lenovo's rule, all its memory controllers hold the same."""

import re
from typing import Any, Dict, List, Optional, Tuple

from ..base.problem import Problem

BALANCED, UNBALANCED, UNKNOWN, EMPTY = "balanced", "unbalanced", "unknown", "none"
DimmSlot = Dict[str, Any]
# The sizes of a channel's modules.
Channel = List[int]
# Where the socket is named: Intel, Supermicro and HPE; then Dell. Others have it as their bank, if at all.
SOCKET = re.compile(r"(?:CPU|PROC|P) ?(\d+)[ _-].*|([A-D])\d+")
# Not a bare DIMM_A1, whose letter is the socket on older Dells.
CHANNEL = re.compile(r"(?:(?:CPU|P)\d+[_-]DIMM_?|DIMM)([A-Z])\d")
# The channels of each memory controller, by those of an Intel socket.
INTEL_CHANNELS = {6: 3, 8: 2}
LEAST_SERVER_SLOTS = 6


def _spelling(name: Any) -> str:
    return re.sub(r"^DIMM|[ _-]", "", str(name).upper().strip())


def _dram(slots: List[DimmSlot]) -> Channel:
    return sorted(slot["bytes"] for slot in slots if slot["kind"].startswith("DRAM"))


def _judge(controllers: List[List[Channel]]) -> str:
    loads = [sorted(filter(None, channels)) for channels in controllers]
    return EMPTY if not any(loads) else BALANCED if all(load == loads[0] for load in loads) else UNBALANCED


def _by_map(slots: List[DimmSlot], sockets: Dict[str, Any]) -> Dict[str, Tuple[int, str]]:
    left = {_spelling(slot["slot"]): slot for slot in slots}
    if len(left) < len(slots):
        raise Problem("The host gives several memory slots one name.", "Leave testbed_dimm_slots out.")
    found = {}
    for socket, controllers in sockets.items():
        filled = [
            [_dram([left.pop(name) for name in map(_spelling, channel) if name in left]) for channel in channels]
            for channels in controllers
        ]
        found[str(socket)] = (sum(len(channel) for channels in filled for channel in channels), _judge(filled))
    for slot in left.values():
        if slot["bytes"]:
            raise Problem(f"The slot map lacks {slot['slot']}, which holds a module.", "Correct testbed_dimm_slots.")
    return found


def _socket_of(slot: DimmSlot) -> str:
    match = SOCKET.fullmatch(slot["slot"]) or re.fullmatch(r"CPU ?(\d+)", slot.get("bank") or "")
    return f"CPU {match.group(match.lastindex or 0)}" if match else "all sockets"


def _by_names(slots: List[DimmSlot], is_intel: bool) -> str:
    if not _dram(slots):
        return EMPTY
    if len(_dram(slots)) == len(slots) > 1 and len(set(_dram(slots))) == 1:
        return BALANCED
    # Every server CPU has an even number of memory controllers.
    if len(slots) >= LEAST_SERVER_SLOTS and len(_dram(slots)) % 2:
        return UNBALANCED
    letters = [match.group(1) for match in (CHANNEL.fullmatch(slot["slot"]) for slot in slots) if match]
    if len(letters) < len(slots):
        return UNKNOWN
    channels = [_dram([slot for slot, own in zip(slots, letters) if own == one]) for one in sorted(set(letters))]
    each = INTEL_CHANNELS.get(len(channels)) if is_intel else None
    if each:
        return _judge([channels[start : start + each] for start in range(0, len(channels), each)])
    return BALANCED if all(channel == channels[0] for channel in channels) else UNKNOWN


def _fitting(slots: List[DimmSlot], maps: List[Dict[str, Any]], product: str) -> Optional[Dict[str, Tuple[int, str]]]:
    for one in (one for one in maps if one["product"] in product):
        try:
            return _by_map(slots, one["sockets"])
        except Problem:
            # A shipped map that does not fit is not the user's mistake, and the verdict is then unknown.
            if not one["product"]:
                raise
    return None


def population(
    slots: List[DimmSlot], maps: List[Dict[str, Any]], product: str, is_intel: bool
) -> Dict[str, Dict[str, Any]]:
    """Returns each socket's count of `dimms` and its `verdict`. PMem does not count."""
    found = _fitting(slots, maps, product)
    if found is None:
        sockets: Dict[str, List[DimmSlot]] = {}
        for slot in slots:
            sockets.setdefault(_socket_of(slot), []).append(slot)
        found = {name: (len(_dram(own)), _by_names(own, is_intel)) for name, own in sockets.items()}
    return {name: {"dimms": count, "verdict": verdict} for name, (count, verdict) in found.items()}
