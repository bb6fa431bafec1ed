"""What sampling does to a result, and how often a point's margin holds the mean of a long run. Both use real fio.

tests/on-native-hosts '.venv/bin/python benchmarks/timelines.py'
"""

import statistics
import sys
import tempfile
from pathlib import Path

from harness import cost_of, judge
from native import Lab
from native_run import NativeRun, write_suite

from plugins.plugin_utils.timeline import pace
from plugins.plugin_utils.timeline.counters import Timeline

# A round trip over TCP keeps a CPU busy on each host, so a sampler that disturbed either would show.
ECHO = {"echo": {"tool": "fio_echo"}}
POINT_SECONDS, BLOCKS = 10, 3
LONG_SECONDS, SHORT_SECONDS, LEAST_COVERAGE = 300, (10, 30), 0.9


def rates(run: NativeRun) -> list[float]:
    return [float(row["value"]) for row in run.rows() if row["metric"] == "iops"]


def effect_of_sampling(lab: Lab, scratch: Path) -> bool:
    suite, found = write_suite(scratch / "short.yml", POINT_SECONDS, [4096], "bs", ECHO), {True: [], False: []}
    for number, sampled in enumerate([True, False, False, True] * BLOCKS):
        run = NativeRun(lab, suite, scratch, f"short{number}")
        cost_of(run.launch(testbed_timeline=sampled))
        found[sampled] += rates(run)
    shift = statistics.fmean(found[True]) / statistics.fmean(found[False]) - 1
    spread = statistics.stdev(found[False]) / statistics.fmean(found[False])
    print(
        f"Sampling moves the rate by {shift:+.1%}. The standard deviation of repeats without it is {spread:.1%}.",
        flush=True,
    )
    return abs(shift) < spread


def coverage(lab: Lab, scratch: Path) -> dict[int, float]:
    """Each stretch of one long point stands for a short point."""
    run = NativeRun(lab, write_suite(scratch / "long.yml", LONG_SECONDS, [4096], "bs", ECHO), scratch, "long")
    cost_of(run.launch())
    traffic = Timeline(next(run.folder.rglob("timeline.client.csv")).read_text()).traffic()
    intervals = traffic.within(*run.all_results()[0]["timeline"]["window"])
    whole, held = statistics.fmean(one.rate for one in intervals), {}
    for seconds in SHORT_SECONDS:
        stretches = [intervals[start : start + seconds] for start in range(len(intervals) - seconds + 1)]
        found = [(statistics.fmean(one.rate for one in some), pace.margin(some)) for some in stretches]
        held[seconds] = statistics.fmean(abs(mean - whole) <= margin * mean for mean, margin in found)
        typical = statistics.median(margin for _, margin in found)
        print(
            f"{len(found)} overlapping stretches of {seconds} s: {held[seconds]:.0%} hold the mean, with a median "
            f"margin of {typical:.1%}."
        )
    return held


def main(scratch: Path) -> int:
    with Lab(scratch) as lab:
        lab.add_pair()
        goals = {"sampling moves a result by less than its repeats differ": effect_of_sampling(lab, scratch)}
        for seconds, share in coverage(lab, scratch).items():
            goals[f"the margin of {seconds} s holds the long mean {LEAST_COVERAGE:.0%} of the time"] = (
                share >= LEAST_COVERAGE
            )
    return judge(goals)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        sys.exit(main(Path(directory)))
