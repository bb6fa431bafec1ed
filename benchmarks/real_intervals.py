"""How often the intervals of an adaptive run hold the mean of ten such runs, with real fio and iperf on native hosts.

It takes about 40 minutes. Give it a folder to keep the runs in, and it goes on with those that are there.

tests/on-native-hosts '.venv/bin/python benchmarks/real_intervals.py'
"""

import csv
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import fmean, median, stdev

import yaml
from harness import seconds_of
from native import Lab
from native_run import NativeRun

SIZES = [f"{2**power}KiB" for power in range(10)]
SUITE = {
    "name": "real",
    # These are the times of the profile. As the suite's own they get no probes, which would take a third of each run.
    "timing": {"ramp": 1, "runtime": 2},
    "sweeps": {"size": {"x": "bs", "values": SIZES}},
    "series": {"fio": {"tool": "fio_local", "parameters": {"rw": "randread"}}, "iperf": {"tool": "iperf"}},
}
# Two shared cores are far too noisy for the usual 2%.
RUNS, CHOICES = 10, {"testbed_profile": "adaptive", "testbed_precision": 10, "testbed_budget": "280s"}


def held(rows: list[dict[str, str]], mean: float) -> list[bool]:
    return [bool(row["low"]) and float(row["low"]) <= mean <= float(row["high"]) for row in rows]


def report(name: str, points: list[list[dict[str, str]]]) -> None:
    """Takes each point's row from each run."""
    means = [[float(row["mean"]) for row in rows] for rows in points]
    hits = [hit for rows, own in zip(points, means, strict=True) for hit in held(rows, fmean(own))]
    rows = [row for some in points for row in some if row["low"]]
    width = median((float(row["high"]) - float(row["low"])) / 2 / float(row["mean"]) for row in rows)
    print(
        f"{name}: {sum(hits)} of {len(hits)} intervals held the mean of all runs, which is {fmean(hits):.1%}. Their "
        f"median was ±{width:.1%}, from {fmean(int(row['repeats']) for row in rows):.1f} repeats. The runs' means had "
        f"a standard deviation of {median(stdev(own) / fmean(own) for own in means):.1%}."
    )


def main(scratch: Path, results: Path) -> None:
    suite, points = scratch / "real.yml", defaultdict(list)
    suite.write_text(yaml.safe_dump(SUITE))
    with Lab(scratch) as lab:
        lab.add_pair()
        for number in range(1, RUNS + 1):
            run = NativeRun(lab, suite, results, f"run-{number}")
            if not (run.folder / "summary.csv").exists():
                print(f"Run {number} took {seconds_of(run.launch(**CHOICES)):.0f} s.", flush=True)
            for row in csv.DictReader((run.folder / "summary.csv").read_text().splitlines()):
                if row["metric"] == "bw_avg":
                    points[row["series"], row["x"]].append(row)
    for name in SUITE["series"]:
        report(name, [rows for (series, _), rows in points.items() if series == name])
    report("Both", list(points.values()))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        main(Path(directory), Path(sys.argv[1] if sys.argv[1:] else directory).absolute())
