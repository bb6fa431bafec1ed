"""What `make check` and a fresh `make test` take, in a clone of what is committed. It needs a quiet machine.

.venv/bin/python benchmarks/make_targets.py
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from harness import PROJECT, judge

TRIES = 3
MOST_CHECK_SECONDS, MOST_TEST_MINUTES = 60, 25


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


def main(home: Path) -> int:
    # The user's settings, such as mirrors, still hold. The image and the downloads are gone.
    for entry in Path.home().iterdir():
        if entry.name != ".cache":
            (home / entry.name).symlink_to(entry)
    os.environ["HOME"] = str(home)
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    clone = Path(tempfile.mkdtemp(dir=home))
    subprocess.run(["git", "clone", "--quiet", PROJECT, clone], check=True)

    test = time_of("make test", clone)
    print(f"make test, fresh: {test}; with no core ever idle: {test.cpu / len(os.sched_getaffinity(0)):.0f} s")
    checks = [time_of("make check", clone) for _ in range(TRIES)]
    print("make check:", *checks, sep="\n  ")
    plain = time_of(". .venv/bin/activate && ansible-lint && pytest", clone)
    print(f"plain ansible-lint, and then plain pytest: {plain}")
    check = statistics.median(one.wall for one in checks)
    return judge(
        {
            f"make check in {MOST_CHECK_SECONDS} s": check <= MOST_CHECK_SECONDS,
            f"make test in {MOST_TEST_MINUTES} min": test.wall <= 60 * MOST_TEST_MINUTES,
        }
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        sys.exit(main(Path(directory)))
