"""Runs a command, and prints what the kernel did to reclaim memory after the command's ramp.

It is a program of its own on the host. Usage: reclaim.py RAMP COMMAND...
"""

import contextlib
import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path
from typing import Dict

NAME = "reclaim"
# Each is the sum of the counters of /proc/vmstat that it matches, because kernels split them in different ways.
COUNTERS = {
    "pgscan_kswapd": r"pgscan_kswapd(_\w+)?",
    "pgscan_direct": r"pgscan_direct(_(?!throttle)\w+)?",
    "pgsteal_kswapd": r"pgsteal_kswapd(_\w+)?",
    "pgsteal_direct": r"pgsteal_direct(_\w+)?",
    "allocstall": r"allocstall(_\w+)?",
    "workingset_refault": r"workingset_refault(_\w+)?",
    "pswpin": "pswpin",
    "pswpout": "pswpout",
}
KSWAPD = "cpu_kswapd"


def reading(proc: Path) -> Dict[str, float]:
    """A counter that the kernel lacks is left out."""
    found: Dict[str, float] = {KSWAPD: 0}
    for name, count in map(str.split, (proc / "vmstat").read_text().splitlines()):
        for total in (total for total, pattern in COUNTERS.items() if re.fullmatch(pattern, name)):
            found[total] = found.get(total, 0) + int(count)
    for file in proc.glob("[0-9]*/stat"):
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            name, _, fields = file.read_text(errors="replace").rpartition(")")
            if re.fullmatch(r"\d+ \(kswapd\d+", name):
                found[KSWAPD] += sum(map(int, fields.split()[11:13])) / os.sysconf("SC_CLK_TCK")
    return found


def main() -> int:
    with subprocess.Popen(sys.argv[2:]) as command:
        with contextlib.suppress(subprocess.TimeoutExpired):
            command.wait(float(sys.argv[1]))
        began, before = time.monotonic(), reading(Path("/proc"))
    after, seconds = reading(Path("/proc")), time.monotonic() - began
    print(json.dumps({NAME: {name: (after[name] - count) / seconds for name, count in before.items()}}))
    return command.returncode if command.returncode >= 0 else 128 - command.returncode


if __name__ == "__main__":
    sys.exit(main())
