"""Writes a job's time line: a row of counters at each interval, until its input ends.

It is a program by itself, because a server outlives the call that started it. It imports only what is built into
Python, so that it starts quickly.
"""

import os
import select
import sys
import time

# All columns count up. CPU times are in seconds, and those named own are of the job's processes. `busiest` gets the
# time of whichever of the job's CPUs was busiest in each interval.
COLUMNS = "seconds,tx_bytes,rx_bytes,user,system,interrupts,own_user,own_system,own_io_bytes,busiest"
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


def _ticks(cpus: "list[str]") -> "dict[str, tuple[int, int]]":
    """Returns how many each CPU has had, and in how many of them it was idle or waited for I/O."""
    rows = (line.split() for line in _read("/proc/stat").splitlines() if line.partition(" ")[0] in cpus)
    return {name: (sum(map(int, ticks[:8])), int(ticks[3]) + int(ticks[4])) for name, *ticks in rows}


def row(started: float, tx: str, rx: str, factor: int, roots: str, busiest: float = 0) -> str:
    now, wire = time.monotonic(), f"{_bytes(tx, factor)},{_bytes(rx, factor)}"
    user, nice, system, _, _, irq, softirq = map(int, _read("/proc/stat").split(None, 8)[1:8])
    cpus = f"{(user + nice) / TICKS},{system / TICKS},{(irq + softirq) / TICKS}"
    return f"{now - started:.4f},{wire},{cpus},{_own(roots) if roots else ',,'},{busiest:.3f}\n"


def main(started: str, interval: str, tx: str, rx: str, factor: str, roots: str, cpus: str) -> None:
    origin, step, ended = float(started), float(interval), False
    names, busiest = [f"cpu{number}" for number in cpus.split()], 0.0
    then, before = time.monotonic(), _ticks(names)
    while not ended:
        # A sample that came late does not shift the next.
        ended = bool(select.select([0], [], [], step - (time.monotonic() - origin) % step)[0])
        now, after = time.monotonic(), _ticks(names)
        rises = [
            (whole - before[cpu][0], idle - before[cpu][1]) for cpu, (whole, idle) in after.items() if cpu in before
        ]
        busiest += (now - then) * max([0, *(min(1 - idle / whole, 1) for whole, idle in rises if whole > 0)])
        then, before = now, after
        os.write(1, row(origin, tx, rx, int(factor), "" if ended else roots, busiest).encode())


if __name__ == "__main__":
    main(*sys.argv[1:])
