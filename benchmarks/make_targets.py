"""What `make check` and a fresh `make test` take, in a clone of what is committed. It needs a quiet machine.

.venv/bin/python benchmarks/make_targets.py
"""

import os
import statistics
import sys
import tempfile
from pathlib import Path

from fresh_clone import clone_into, time_of
from harness import judge

TRIES = 3
MOST_CHECK_SECONDS, MOST_TEST_MINUTES = 60, 25


def main(home: Path) -> int:
    clone = clone_into(home)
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
