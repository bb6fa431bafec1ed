"""The time that the profile adaptive saves, and its error against full, beside that of full against itself.

It is real fio on a file in memory, which says nothing about how soon PMem settles.

tests/on-native-hosts '.venv/bin/python benchmarks/adaptive.py'
"""

import statistics
import sys
import tempfile
from collections import Counter
from pathlib import Path

import yaml
from harness import cost_of, judge, measuring_seconds
from native import Lab
from native_run import NativeRun

SUITE = {
    "name": "local",
    "sweeps": {"size": {"x": "bs", "values": ["4KiB", "256KiB"]}},
    "series": {rw: {"tool": "fio_local", "parameters": {"rw": rw}} for rw in ("randread", "randwrite")},
}
METRICS, MOST_SHARE = ("lat_avg", "bw_avg", "lat_pctl_99", "lat_pctl_99.9"), 0.25
# The reference stands between the two that are held against it.
RUNS = {"adaptive": "adaptive", "reference": "full", "full again": "full"}


def main(scratch: Path) -> int:
    suite, values, seconds = scratch / "local.yml", {}, {}
    suite.write_text(yaml.safe_dump(SUITE))
    with Lab(scratch) as lab:
        lab.add_pair()
        for name, profile in RUNS.items():
            run = NativeRun(lab, suite, scratch, name)
            cost_of(run.launch(testbed_profile=profile))
            values[name] = {(row["metric"], row["series"], row["x"]): float(row["value"]) for row in run.rows()}
            seconds[name] = measuring_seconds(run.all_results())
            endings = Counter(result["ending"] for result in run.all_results())
            print(f"{name}: {seconds[name]:.0f} s, ended by {dict(endings)}", flush=True)
    reference = values.pop("reference")
    for metric in METRICS:
        for name, found in values.items():
            errors = [abs(found[key] / value - 1) for key, value in reference.items() if key[0] == metric]
            print(f"{metric}, {name}: off by {statistics.median(errors):.1%} in the median, {max(errors):.1%} at most")
    share = seconds["adaptive"] / seconds["reference"]
    print(f"adaptive takes {share:.0%} of full's time")
    return judge({f"at most {MOST_SHARE:.0%} of full's time": share <= MOST_SHARE})


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        sys.exit(main(Path(directory)))
