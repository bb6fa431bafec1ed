"""Runs a fio that offers a load, and times each operation from when it was due. It is a program of its own.

fio times an operation from when it issues it. So one that is held up shows, and those that wait behind it do not.
fio's log has each operation's time from issue in ns, and when it completed in whole ms. Together with the schedule
and the queue's depth, these give the earliest moment at which it can have completed.

    python3 due_times.py LOAD fio ...

LOAD is JSON, with `threads`, `depth`, `seconds`, and the `rates` of each thread's reads and writes. After fio's report,
this prints one line of JSON with each direction's Tally, whose times are in ns.
"""

import json
import os
import subprocess
import sys
import threading
import time
from collections import Counter, deque
from typing import Any, Dict, Iterable, List

# The value of fio's option write_lat_log, and the key of the line that is printed.
NAME = "due"
DIRECTIONS = ("read", "write")
SECOND, TICK = 10**9, 10**6
# fio oversleeps by the kernel's timer slack and the CPU's time to wake. That says nothing about what is measured.
OVERSLEEP = 250000
# As in fio's own histogram, a bin is at most 1/64 of its value wide.
BITS = 7
BY_SIGNAL = 128


class Tally:
    """The times of one direction's operations."""

    def __init__(self) -> None:
        self.total = 0
        # How many of them were in the log. The others were never issued.
        self.logged = 0
        self.bins: Dict[int, int] = Counter()

    def add(self, time: int) -> None:
        shift = time.bit_length() - BITS
        self.total += time
        self.bins[(time >> shift << shift) + (1 << shift - 1) if shift > 0 else time] += 1


def tally_thread(log: Iterable[bytes], load: Dict[str, Any], tallies: List[Tally]) -> None:
    """A thread's nth operation in a direction is due n/rate after the start, and needs a free place in the queue."""
    rates, done = load["rates"], [0, 0]
    free_from = deque([0] * load["depth"], maxlen=load["depth"])
    for line in log:
        tick, took, number, _ = line.split(b",", 3)
        direction = int(number)
        due = done[direction] * SECOND // rates[direction]
        completed = max(max(due, free_from[0]) + int(took), int(tick) * TICK - OVERSLEEP)
        free_from.append(completed)
        done[direction] += 1
        tallies[direction].add(completed - due)
    # What was never issued has waited at least until the end.
    end = int(load["seconds"] * SECOND) - TICK - OVERSLEEP
    for rate, count, tally in zip(rates, done, tallies):
        tally.logged += count
        for missed in range(count, end * rate // SECOND):
            tally.add(end - missed * SECOND // rate)


def main(load: Dict[str, Any], fio: List[str]) -> int:
    logs = [f"{NAME}_lat.{thread + 1}.log" for thread in range(load["threads"])]
    tallies, finished = [Tally() for _ in DIRECTIONS], threading.Event()
    opened: List[float] = []
    # fio writes its logs once it has measured. Through pipes, they take no room under /run.
    for name in logs:
        os.mkfifo(name)

    def read() -> None:
        for name in logs:
            with open(name, "rb") as log:  # noqa: PTH123
                opened.append(time.time())
                tally_thread(log, load, tallies)
        finished.set()

    reader = threading.Thread(target=read, daemon=True)
    reader.start()
    status = subprocess.call(fio)
    if status:
        return status if status > 0 else BY_SIGNAL - status
    while reader.is_alive():
        # The reader would wait for ever for a log that fio has not written.
        for name in logs:
            os.close(os.open(name, os.O_RDWR))
        reader.join(0.1)
    if not finished.is_set():
        return 1
    found = {name: vars(one) for name, one in zip(DIRECTIONS, tallies) if one.bins}
    print(json.dumps({NAME: found, "ended": round(opened[0], 3)}))
    return 0


if __name__ == "__main__":
    sys.exit(main(json.loads(sys.argv[1]), sys.argv[2:]))
