"""Nightly runs under the models of noise.py, and the gate's verdict on them, without the time to write runs."""

from statistics import fmean

from noise import DAY, SERIES
from noisy import BETWEEN_POINTS, RAMP, RUNTIME, rate

from plugins.plugin_utils.analysis.compare import gate
from plugins.plugin_utils.analysis.compare.matching import pairings_of
from plugins.plugin_utils.analysis.compare.samples import Samples
from plugins.plugin_utils.analysis.compare.sources import SampleRow, Source
from plugins.plugin_utils.analysis.compare.verdicts import Thresholds, judge

HISTORY, RULES, SOURCE = 10, Thresholds(fail_beyond=5), Source("simulated")


def _once(testbed, points, start):
    return [[rate(testbed, point, start + point * (RAMP + RUNTIME + BETWEEN_POINTS))] for point in range(points)]


METHODS = {"one repeat of 60 s": _once}


def nights(testbed, points, method, count):
    """Returns the repeats of each point in each night."""
    return [METHODS[method](testbed, points, night * DAY) for night in range(count)]


def gated(runs, factors):
    """Judges the last run against the others. `factors` maps points to what is left of their rates in it."""
    rows = []
    for night, run in enumerate(runs):
        is_last = night == len(runs) - 1
        for point, repeats in enumerate(run):
            cells = {"run": "tonight" if is_last else "history", "metric": "iops"}
            cells |= {"series": str(point // SERIES), "x": str(point)}
            value = fmean(repeats) * (factors.get(point, 1) if is_last else 1)
            rows.append(SampleRow(cells, value, SOURCE, str(night), repeats=dict(enumerate(repeats))))
    return gate.apply(judge(pairings_of(Samples(rows, [])), RULES), RULES)[0].partition(":")[0]
