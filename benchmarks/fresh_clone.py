"""Times commands in a clone of what is committed, as someone who is new to the project would run them."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from harness import PROJECT


class Time(NamedTuple):
    wall: float
    cpu: float

    def __str__(self) -> str:
        return f"{self.wall:.0f} s, with {self.cpu:.0f} s of CPU time"


def busy_seconds() -> float:
    """Of the whole machine, since the guests are no children of ours."""
    user, nice, system, _idle, _iowait, irq, softirq = map(int, Path("/proc/stat").read_text().split()[1:8])
    return (user + nice + system + irq + softirq) / os.sysconf("SC_CLK_TCK")


def time_of(command: str, clone: Path) -> Time:
    start, busy = time.monotonic(), busy_seconds()
    status, output = subprocess.getstatusoutput(f"cd '{clone}' && {command}")
    if status:
        sys.exit(output)
    return Time(time.monotonic() - start, busy_seconds() - busy)


def clone_into(home: Path) -> Path:
    """From here on, `home` is the home of all that this process starts."""
    # The user's settings, such as mirrors, still hold. The image and the downloads are gone.
    for entry in Path.home().iterdir():
        if entry.name != ".cache":
            (home / entry.name).symlink_to(entry)
    os.environ["HOME"] = str(home)
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    clone = Path(tempfile.mkdtemp(dir=home))
    subprocess.run(["git", "clone", "--quiet", PROJECT, clone], check=True)
    return clone
