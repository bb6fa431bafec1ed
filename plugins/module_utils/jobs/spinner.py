"""Keeps each of some CPUs busy for a share of the time. It is a program by itself, as the sampler is.

It ends when one of its workers does. It also ends with the host's lease, in case the control node is never heard of.
"""

import json
import os
import sys
import time

PERIOD = 0.01
# A worker that was kept waiting makes up for no more than this.
MOST_ARREARS = 0.1


def work(cpu: int, share: float, parent: int) -> None:
    os.sched_setaffinity(0, {cpu})
    due, last = time.process_time(), time.monotonic()
    while os.getppid() == parent:
        now = time.monotonic()
        due, last = min(due + share * (now - last), time.process_time() + MOST_ARREARS), now
        while time.process_time() < due:
            # Reading this clock is a system call, and the load is to be a program's.
            sum(range(500))
        time.sleep(max(now + PERIOD - time.monotonic(), 0))


def is_leased(path: str, grace: float) -> bool:
    try:
        with open(path) as lease:  # noqa: PTH123
            return bool(time.time() < json.load(lease)["until"] + grace)
    except FileNotFoundError:
        return False


def main(percent: str, lease: str, grace: str, *cpus: str) -> None:
    parent = os.getpid()
    for cpu in cpus:
        if not os.fork():
            work(int(cpu), int(percent) / 100, parent)
            return
    while is_leased(lease, float(grace)) and not os.waitpid(-1, os.WNOHANG)[0]:
        time.sleep(1)


if __name__ == "__main__":
    main(*sys.argv[1:])
