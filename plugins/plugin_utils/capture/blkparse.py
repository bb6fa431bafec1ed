"""Reads the text that blkparse prints in its default format, piece by piece."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...module_utils.base.problem import Problem
from ...module_utils.capture.tally import Tally

# The device, CPU, sequence number, seconds, process, action and flags. A flush has no sectors.
EVENT = r"\n *{} +\d+ +\d+ +(\d+\.\d+) +\d+ +(?:(Q)|C) +([A-Z]+) +(?:(\d+) \+ (\d+) )?"
DEVICE = re.compile(r"\n *(\d+,\d+) +\d+ +\d+ +\d+\.\d+ +\d+ +Q ")
# The count has the separators of thousands that the locale has.
SKIPS = re.compile(r"\nSkips: .* forward \((.*?) - ")
PIECE = 1 << 20


def _pieces(path: Path) -> Iterator[str]:
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as stream:
            while piece := stream.read(PIECE):
                yield f"\n{piece}{stream.readline(PIECE)}"
    except OSError as error:
        raise Problem(f"{path} cannot be read: {error.strerror}.", "Correct capture_input.") from error


def read(path: Path, device: str) -> dict[str, Any]:
    """`device` is like 8,0, and may be empty if the file has only one."""
    if device and not re.fullmatch(r"\d+,\d+", device):
        raise Problem(f"blkparse does not call a device {device}.", "Leave capture_device out, or write it like 8,0.")
    tally, devices, skips = Tally(), set[str](), list[str]()
    event = re.compile(EVENT.format(device or r"\d+,\d+"))
    for piece in _pieces(path):
        devices.update(DEVICE.findall(piece))
        if not devices:
            break
        if len(devices) > 1 and not device:
            raise Problem(f"{path} has the devices {' and '.join(sorted(devices))}.", "Name one in capture_device.")
        tally.add(event.findall(piece))
        skips += SKIPS.findall(piece)
    if not devices:
        raise Problem(
            f"{path} does not begin with requests as blkparse prints them, with the action Q.",
            "Give the text of `blkparse -i TRACE` in its default format, as UTF-8, and let blktrace record `queue`.",
        )
    if device and device not in devices:
        raise Problem(f"{path} has no device {device}, but {' and '.join(sorted(devices))}.", "Correct capture_device.")
    return {**tally.summary(), "lost": sum(int(re.sub(r"\D", "", one)) for one in skips) if skips else None}
