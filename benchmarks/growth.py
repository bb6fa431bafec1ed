"""How the cost per point and the control node's memory grow with the plan, and what resuming a finished run takes.

tests/on-native-hosts '.venv/bin/python benchmarks/growth.py'
"""

import sys
import tempfile
from pathlib import Path

from harness import cost_of, judge, measuring_seconds
from native import Lab
from native_run import NativeRun, write_suite

SIZES, POINT_SECONDS = (372, 3720), 0.05
MOST_GROWTH, MOST_MEGABYTES, MOST_RESUME_SECONDS = 0.1, 500, 10


def main(scratch: Path) -> int:
    runs, each, megabytes = [], [], []
    with Lab(scratch) as lab:
        lab.add_pair()
        for size in SIZES:
            # All are in one stage, which is the worst case.
            series = {"tcp": {"tool": "iperf", "parameters": {"rate_mbps": 10}}}
            suite = write_suite(scratch / f"of{size}.yml", POINT_SECONDS, range(1000, 1000 + size), "bs", series)
            runs.append(NativeRun(lab, suite, scratch, str(size)))
            cost = cost_of(runs[-1].launch())
            measuring = measuring_seconds(runs[-1].all_results())
            each.append(measuring / size - POINT_SECONDS)
            megabytes.append(cost.megabytes)
            once = f"and once {cost.seconds - measuring:.0f} s"
            print(f"{size} points: {each[-1]:.3f} s a point, {once}; {cost.megabytes:.0f} MB", flush=True)
        resuming = cost_of(runs[0].launch()).seconds
        checks = cost_of(runs[0].launch(playbook="benchmarks/host_checks.yml")).seconds
    print(f"Resuming {SIZES[0]} finished points: {resuming:.1f} s; the host checks alone: {checks:.1f} s")
    return judge(
        {
            f"the cost per point grows by under {MOST_GROWTH:.0%}": each[1] < (1 + MOST_GROWTH) * each[0],
            f"under {MOST_MEGABYTES} MB": max(megabytes) < MOST_MEGABYTES,
            f"resuming in {MOST_RESUME_SECONDS} s plus the host checks": resuming < MOST_RESUME_SECONDS + checks,
        }
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        sys.exit(main(Path(directory)))
