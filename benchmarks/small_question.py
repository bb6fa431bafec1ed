"""What a short run takes beside its points alone, on VMs that are provisioned already. It starts those of `make run`.

.venv/bin/python benchmarks/small_question.py
"""

import json
import sys
import tempfile
from pathlib import Path

from harness import judge, measuring_seconds, seconds_of
from native_run import write_suite
from playbook import launch

POINTS, POINT_SECONDS = 9, 10
MOST_RATIO = 1.2
# Writes to PMem take every role, and the preflight.
SERIES = {"apm": {"tool": "fio", "parameters": {"method": "apm", "memory": "pmem", "rw": "write"}}}


def main(scratch: Path) -> int:
    suite = write_suite(scratch / "nine.yml", POINT_SECONDS, [256 << shift for shift in range(POINTS)], "bs", SERIES)
    chosen = {"testbed_suites": [suite], "testbed_profile": "full", "testbed_results_dir": scratch}
    seconds_of(launch("playbooks/provision.yml", **chosen))
    whole = seconds_of(launch("site.yml", **chosen, testbed_run="run", testbed_attempts=1))
    span = measuring_seconds([json.loads(file.read_text()) for file in scratch.glob("run/points/*/*/1/result.json")])
    print(f"site.yml: {whole:.0f} s, and its {POINTS} points {span:.0f} s: {whole / span:.2f} times")
    return judge({f"the command within {MOST_RATIO} times its points": whole <= MOST_RATIO * span})


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        sys.exit(main(Path(directory)))
