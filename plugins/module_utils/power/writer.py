"""Writes records until its target stops answering, and prints how many were acknowledged.

It is a program of its own on the initiator, and takes its options from writer.json.
"""

import itertools
import json
import math
import os
import subprocess
import threading
import time
from pathlib import Path
from typing import Any, Dict, List, Tuple

from .media import MEDIA, Options
from .records import record

OPTIONS, CONNECTED = "writer.json", "connected"
# The supervisor leaves this file once all writers have connected.
GO = "go"
# Some writes to a dead target take minutes to fail.
STALL_SECONDS, POLL_SECONDS = 10, 0.2


class Writer(threading.Thread):
    def __init__(self, options: Options) -> None:
        super().__init__(daemon=True)
        self.options, self.medium = options, MEDIA[options["medium"]](options)
        # How many records have been acknowledged, and when the last was.
        self.progress: Tuple[int, float] = (0, math.inf)
        self.error = ""

    def run(self) -> None:
        self.progress = (0, time.monotonic())
        mark, size = bytes.fromhex(self.options["mark"]), self.options["bs"]
        ring = range(self.options["offset"], self.options["offset"] + self.options["size"] // size * size, size)
        try:
            for sequence, offset in enumerate(itertools.cycle(ring)):
                self.medium.write(offset, record(mark, sequence, size))
                self.progress = (sequence + 1, time.monotonic())
        except OSError as error:
            self.error = str(error)


def _broken(guards: List[Dict[str, Any]]) -> str:
    readings = ((one, subprocess.run(one["argv"], stdout=subprocess.PIPE, check=False).stdout) for one in guards)
    return next((f"{one['what']} changed." for one, said in readings if said.decode().strip() != one["value"]), "")


def follow(writer: Writer, guards: List[Dict[str, Any]]) -> Dict[str, Any]:
    """A write counts only once the guards have held after it, because a mirror goes on alone without its peer."""
    count, last, ending = 0, 0.0, ""
    while not ending:
        writer.join(POLL_SECONDS)
        is_alive, progress = writer.is_alive(), writer.progress
        ending = _broken(guards)
        if not ending:
            count, last = progress if progress[0] else (0, 0)
            is_stalled = time.monotonic() > writer.progress[1] + STALL_SECONDS
            ending = (
                "The target stopped answering." if is_stalled else "" if is_alive else writer.error or "It crashed."
            )
    return {"acknowledged": count, "last": last, "ending": ending}


def report_in(output: str) -> Dict[str, Any]:
    """Returns what `follow` has returned. It is empty if the writer did not get that far."""
    last = output.strip().rpartition("\n")[2]
    return dict(json.loads(last)) if last.startswith("{") and last.endswith("}") else {}


def main() -> None:
    options = json.loads(Path(OPTIONS).read_bytes())
    writer = Writer(options)
    print(CONNECTED, flush=True)
    while not Path(GO).exists():
        time.sleep(0.02)
    writer.start()
    print(json.dumps(follow(writer, options["guards"])), flush=True)
    if options.get("abort"):
        # The process cannot end while a write is pending.
        subprocess.call(options["abort"], stdout=subprocess.DEVNULL)
    # The libraries would try to take leave of the target.
    os._exit(0)
