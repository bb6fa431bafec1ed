"""What a power cut costs on the guests, from one cut's end to the next, against the time that the target is down.

.venv/bin/python benchmarks/cut_cost.py [SERIES]
"""

import json
import statistics
import sys
import tempfile
from datetime import datetime
from pathlib import Path

from harness import judge, seconds_of
from playbook import launch

CUTS, MOST_RATIO = 3, 1.5
GUESTS = {"virtual_testbed_name": "test"}


def main(scratch: Path, series: str) -> int:
    chosen = {"testbed_series": series, "testbed_repeats": CUTS, "testbed_allow_power_cut": "target"}
    try:
        seconds_of(launch("playbooks/durability.yml", **GUESTS, **chosen, testbed_results_dir=scratch))
    finally:
        seconds_of(launch("playbooks/virtual_down.yml", **GUESTS))
    results = (json.loads(path.read_text()) for path in scratch.glob("*/points/*/*/*/result.json"))
    down = {datetime.fromisoformat(one["finished"]): one["cut"]["seconds_down"] for one in results if "cut" in one}
    cut, boot = (max(down) - min(down)).total_seconds() / (len(down) - 1), statistics.mean(down.values())
    return judge(
        {f"a cut takes {cut:.0f} s, {cut / boot:.2f} times the boot of {boot:.0f} s": cut <= MOST_RATIO * boot}
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        sys.exit(main(Path(directory), sys.argv[1] if sys.argv[1:] else "gpspm,gpspm-rt"))
