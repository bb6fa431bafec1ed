"""Runs under the models of noise.py, and comparisons of them, without the time that it takes to write runs."""

import random
from datetime import UTC, datetime
from statistics import fmean

from noise import DAY, SERIES
from noisy import BETWEEN_POINTS, RAMP, RUNTIME, rate

from plugins.plugin_utils.analysis.compare import gate
from plugins.plugin_utils.analysis.compare.matching import pairings_of
from plugins.plugin_utils.analysis.compare.samples import Samples
from plugins.plugin_utils.analysis.compare.sources import RUN_COLUMNS, SampleRow, Source
from plugins.plugin_utils.analysis.compare.verdicts import Thresholds, judge
from plugins.plugin_utils.stats.precision import Repeats, estimates

HISTORY, RULES, SOURCE = 10, Thresholds(fail_beyond=5), Source("simulated")


def once(testbed, points, start):
    """Returns the repeats of each point."""
    times = (start + point * (RAMP + RUNTIME + BETWEEN_POINTS) for point in range(points))
    return [Repeats([rate(testbed, point, time)], [time]) for point, time in enumerate(times)]


def adaptive(testbed, points, start, precision=2):
    """Short repeats in shuffled rounds, until the product's own interval is narrow enough."""
    found, chance, left = [Repeats([], []) for _ in range(points)], random.Random(start), list(range(points))
    for count in range(1, round(24 * (2 / precision) ** 2) + 1):
        for point in chance.sample(left, len(left)):
            found[point].values.append(rate(testbed, point, start, 1, 2))
            found[point].times.append(start)
            start += 4.5
        # Estimates are slow, so the few points that go on for long are looked at less often.
        if left and count >= 3 and (count <= 8 or not count % 4):
            known = estimates(dict(enumerate(found)))
            left = [point for point in left if 100 * known[point].margin() > precision]
    return found


def nights(testbed, points, method, count):
    return [method(testbed, points, night * DAY) for night in range(count)]


def gated(runs, factors):
    """Judges the last run against the others. `factors` maps points to what is left of their rates in it."""
    rows = []
    for night, run in enumerate(runs):
        is_last = night == len(runs) - 1
        for point, (values, _) in enumerate(run):
            cells = {"run": "tonight" if is_last else "history", "metric": "iops"}
            cells |= {"series": str(point // SERIES), "x": str(point)}
            value = fmean(values) * (factors.get(point, 1) if is_last else 1)
            rows.append(SampleRow(cells, value, SOURCE, str(night), repeats=dict(enumerate(values))))
    return gate.apply(judge(pairings_of(Samples(rows, [])), RULES), RULES)[0].partition(":")[0]


def cells_of(name, run, factors=None):
    """Yields the rows that results.csv would have of an adaptive run."""
    for point, repeats in enumerate(run):
        for number, (value, time) in enumerate(zip(*repeats, strict=True), 1):
            cells = dict.fromkeys(RUN_COLUMNS, "") | {"run": name, "pair": "a--b", "profile": "adaptive", "pace": "0"}
            cells |= {"series": f"s{point // SERIES}", "x_name": "threads", "x": str(point), "point": f"{point:x}"}
            cells |= {"repeat": str(number), "started": datetime.fromtimestamp(time, UTC).isoformat()}
            yield cells | {"metric": "bw_avg", "unit": "Gb/s", "value": value * (factors or {}).get(point, 1)}
