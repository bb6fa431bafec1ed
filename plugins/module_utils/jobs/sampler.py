"""Writes a job's time line: a row of counters at each interval, until its input ends.

It is a program by itself, because a server outlives the call that started it. It imports only what is built into
Python, so that it starts quickly.
"""

import os
import select
import sys
import time

# All columns count up. CPU times are in seconds, and those named own are of the job's processes.
COLUMNS = "seconds,tx_bytes,rx_bytes,user,system,interrupts,own_user,own_system,own_io_bytes"
TICKS = os.sysconf("SC_CLK_TCK")
# A 32-bit counter of InfiniBand stops here.
SATURATED = (1 << 32) - 1


def _read(path: str) -> str:
    """A process may end at any moment, and sysfs fails the read of a counter that a device cannot give."""
    try:
        with open(path, "rb") as stream:  # noqa: PTH123
            return stream.read().decode(errors="replace")
    except OSError:
        return ""


def _bytes(paths: str, factor: int) -> str:
    readings = [_read(path).strip() for path in paths.split()]
    if not readings or not all(one.isdigit() and int(one) != SATURATED for one in readings):
        return ""
    return str(factor * sum(map(int, readings)))


def _own(roots: str) -> str:
    """Sums over the processes and their descendants. Each includes the children that it has waited for."""
    user = system = moved = 0
    waiting = roots.split()
    while waiting:
        pid = waiting.pop()
        fields = _read(f"/proc/{pid}/stat").rpartition(")")[2].split()
        if fields:
            user, system = user + int(fields[11]) + int(fields[13]), system + int(fields[12]) + int(fields[14])
            io = _read(f"/proc/{pid}/io").split()
            moved += sum(int(count) for name, count in zip(io[::2], io[1::2]) if not name.startswith(("sys", "can")))
            waiting += _read(f"/proc/{pid}/task/{pid}/children").split()
    return f"{user / TICKS},{system / TICKS},{moved}"


def row(started: float, tx: str, rx: str, factor: int, roots: str) -> str:
    now, wire = time.monotonic(), f"{_bytes(tx, factor)},{_bytes(rx, factor)}"
    user, nice, system, _, _, irq, softirq = map(int, _read("/proc/stat").split(None, 8)[1:8])
    cpus = f"{(user + nice) / TICKS},{system / TICKS},{(irq + softirq) / TICKS}"
    return f"{now - started:.4f},{wire},{cpus},{_own(roots) if roots else ',,'}\n"


def main(started: str, interval: str, tx: str, rx: str, factor: str, roots: str) -> None:
    origin, step, ended = float(started), float(interval), False
    while not ended:
        # A sample that came late does not shift the next.
        ended = bool(select.select([0], [], [], step - (time.monotonic() - origin) % step)[0])
        os.write(1, row(origin, tx, rx, int(factor), "" if ended else roots).encode())


if __name__ == "__main__":
    main(*sys.argv[1:])
