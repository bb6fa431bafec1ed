"""What the benchmarks share. Importing it puts the project and the tests' helpers on the path."""

import contextlib
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from threading import Thread
from typing import Any, NamedTuple

PROJECT = Path(__file__).parents[1]
sys.path[:0] = [str(PROJECT), str(PROJECT / "tests/support")]


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def resident_megabytes(pid: int) -> float:
    """Of a process and its descendants. Pages that they share count for each."""
    try:
        children = [
            int(child) for path in Path(f"/proc/{pid}/task").glob("*/children") for child in path.read_text().split()
        ]
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    except (FileNotFoundError, ProcessLookupError):
        return 0
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6 + sum(map(resident_megabytes, children))


def cost_of(ansible: "subprocess.Popen[str]") -> Cost:
    """Of a playbook that has just been launched. Its failure ends the benchmark."""
    start, peak, output = time.monotonic(), 0.0, []
    reader = Thread(target=lambda: output.append(ansible.communicate()[0]))
    reader.start()
    while reader.is_alive():
        peak = max(peak, resident_megabytes(ansible.pid))
        reader.join(0.1)
    if ansible.returncode:
        sys.exit(output[0])
    return Cost(time.monotonic() - start, peak, output[0])


def seconds_of(ansible: "subprocess.Popen[str]") -> float:
    """As cost_of, but without watching the memory, which takes CPU time from a playbook that has none to spare."""
    start, output = time.monotonic(), ansible.communicate()[0]
    if ansible.returncode:
        sys.exit(output)
    return time.monotonic() - start


def cpu_seconds(members: list[int]) -> float:
    """Of all processes in the network namespaces of these ones, and of their children that have ended."""
    namespaces, seconds = {Path(f"/proc/{pid}/ns/net").readlink() for pid in members}, 0.0
    for process in Path("/proc").glob("[0-9]*"):
        # The process may end at any moment, or be another user's.
        with contextlib.suppress(OSError):
            if (process / "ns/net").readlink() in namespaces and int(process.name) != os.getpid():
                of_children = (process / "stat").read_text().rpartition(")")[2].split()[13:15]
                # The id is that of clock_getcpuclockid. A tick of 10 ms is more than a worker takes for a point.
                seconds += time.clock_gettime(~int(process.name) << 3 | 2)
                seconds += sum(map(int, of_children)) / os.sysconf("SC_CLK_TCK")
    return seconds


class Mark(NamedTuple):
    """The seconds that had passed at some moment: on the clock, and of CPU time on each side."""

    wall: float
    control: float
    hosts: float


def mark_now(ansible: "subprocess.Popen[str]", hosts: list[int]) -> Mark:
    """`hosts` has a process of each native host."""
    return Mark(time.monotonic(), cpu_seconds([ansible.pid]), cpu_seconds(hosts))


def marks_of(ansible: "subprocess.Popen[str]", hosts: list[int]) -> Iterator[Mark]:
    """Follows a playbook that has just been launched. Its failure ends the benchmark."""
    assert ansible.stdout
    output = []
    for line in ansible.stdout:
        output.append(line)
        if re.match(r"\[ *\d+ of \d+", line):
            yield mark_now(ansible, hosts)
    if ansible.wait():
        sys.exit("".join(output))


def per_point(marks: list[Mark]) -> Mark:
    return Mark(*((last - first) / (len(marks) - 1) for first, last in zip(marks[0], marks[-1], strict=True)))


def measuring_seconds(results: list[dict[str, Any]]) -> float:
    """From the first point's start to the last one's end."""
    start, end = min(one["started"] for one in results), max(one["finished"] for one in results)
    return (datetime.fromisoformat(end) - datetime.fromisoformat(start)).total_seconds()


class Stored(NamedTuple):
    files: int
    kilobytes: float
    # With whole blocks, and those of the folders.
    kilobytes_on_disk: float


def stored_in(folder: Path) -> Stored:
    paths = [folder, *folder.rglob("*")]
    sizes = [path.stat().st_size for path in paths if path.is_file()]
    return Stored(len(sizes), sum(sizes) / 1000, sum(path.stat().st_blocks for path in paths) * 512 / 1000)


def judge(goals: dict[str, bool]) -> int:
    for goal, met in goals.items():
        print(f"{'met' if met else 'MISSED'}: {goal}")
    return int(not all(goals.values()))
