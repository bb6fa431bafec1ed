"""How the time and the memory of a capture grow with its requests, which come as blkparse prints them.

.venv/bin/python benchmarks/capture.py [REQUESTS_OF_THE_LARGE_CAPTURE]
"""

import random
import sys
import tempfile
import time
from pathlib import Path

from harness import Cost, cost_of, judge
from playbook import launch

REQUESTS, FACTOR, MOST_GROWTH = 10_000_000, 10, 1.1
LINE = "259,0    1 {:8} {:15.9f}   697  {}   {} {} + {} [fio]\n"


def capture(scratch: Path, requests: int) -> tuple[Cost, float]:
    """Returns the cost of make capture, and the seconds in which Python merely splits the same lines into words."""
    trace, chance = scratch / "trace", random.Random(1)
    with trace.open("w") as stream:
        for number in range(requests):
            request = chance.choice("RW"), 8 * chance.randrange(10**8), 8 << chance.randrange(6)
            stream.write(LINE.format(number, number / 2000, "Q", *request))
            stream.write(LINE.format(number, number / 2000 + 0.0004, "C", *request))
    start = time.monotonic()
    with trace.open() as stream:
        sum(len(line.split()) for line in stream)
    splitting, files = time.monotonic() - start, {"capture_input": trace, "capture_output": scratch / f"{requests}.csv"}
    return cost_of(launch("playbooks/capture.yml", **files)), splitting


def main(scratch: Path, requests: int) -> int:
    (small, _), (large, splitting) = (capture(scratch, count) for count in (requests // FACTOR, requests))
    print(f"{requests:,} requests take {large.seconds:.1f} s, {large.seconds / splitting:.1f} times the splitting")
    time_ratio, memory_ratio = large.seconds / small.seconds, large.megabytes / small.megabytes
    return judge(
        {
            f"{FACTOR} times the requests take {time_ratio:.1f} times as long": time_ratio <= FACTOR * MOST_GROWTH,
            f"and {memory_ratio:.2f} times the memory, {large.megabytes:.0f} MB": memory_ratio <= MOST_GROWTH,
        }
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        sys.exit(main(Path(directory), int(sys.argv[1]) if sys.argv[1:] else REQUESTS))
