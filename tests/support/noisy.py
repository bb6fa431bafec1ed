"""Opening answers and trends under the models of noise.py, without the time that it takes to write runs."""

import re
from itertools import accumulate
from statistics import fmean

from noise import DAY, MODELS, Testbed

from plugins.plugin_utils.analysis.answers import answer_of
from plugins.plugin_utils.analysis.figures import figures_of, shown_figures
from plugins.plugin_utils.analysis.measurements import by_pair
from plugins.plugin_utils.analysis.trend.tracks import Track, followed
from plugins.plugin_utils.model.metrics import LOWER, Meaning
from plugins.plugin_utils.model.phases import OFFERED

RAMP, RUNTIME, BETWEEN_POINTS = 15, 60, 2
CLAIM = re.compile(r"\b(above|below) that|has first doubled|the worst\.")


def rate(testbed, point, time, ramp=RAMP, runtime=RUNTIME):
    """One measurement of a point whose true mean is 1."""
    return fmean(testbed.visit(point, time, ramp + runtime)[ramp:]) / testbed.true_mean(point)


class _Quoted(dict):
    """Marks of no findings, which keep the points that an answer has asked about."""

    def get(self, key, default=None):
        return self.setdefault(key, default)


class Answers:
    """A stored run, whose numbers are drawn anew for each answer. Its points follow each other as planned."""

    def __init__(self, folder):
        (self.data,) = by_pair(folder)
        self.figures, quoted = shown_figures(self.data, figures_of(self.data)), _Quoted()
        answer_of(self.data, self.figures, quoted)
        self.cells = [
            (figure.meaning.better == LOWER, curve.series, cell)
            for figure in self.figures
            for curve in figure.curves
            for x, cell in curve.cells.items()
            # The best and the worst are chosen from all series at one x.
            if figure.x_name == OFFERED
            or any((one.cells[x].point,) in quoted for one in figure.curves if x in one.cells)
        ]
        points = folder.plan["points"]
        self.numbers = {point["id"]: number for number, point in enumerate(points)}
        self.times = [
            (int(one.get("ramp", RAMP)), max(int(one.get("runtime", RUNTIME)), 1))
            for one in (point["parameters"] for point in points)
        ]
        self.starts = [0, *accumulate(ramp + runtime + BETWEEN_POINTS for ramp, runtime in self.times)]

    def sentences(self, model, seed, faster=None):
        """`faster` maps series to the factor by which they truly are."""
        testbed, rates = Testbed(MODELS[model], seed), {}
        for is_time, series, cell in self.cells:
            number, cell.summary = self.numbers[cell.point], None
            for repeat in cell.by_repeat:
                if (number, repeat) not in rates:
                    time = repeat * self.starts[-1] + self.starts[number]
                    rates[number, repeat] = rate(testbed, number, time, *self.times[number])
                value = rates[number, repeat] * (faster or {}).get(series, 1)
                cell.by_repeat[repeat] = 1 / value if is_time else value
        return answer_of(self.data, self.figures, {}).sentences

    def share_of_claims(self, model, seeds, faster=None):
        return fmean(any(map(CLAIM.search, self.sentences(model, seed, faster))) for seed in seeds)


def history(model, seed, runs, tracks, apart=DAY):
    """The values of each track, with one repeat in each run."""
    testbed, length = Testbed(MODELS[model], seed), RAMP + RUNTIME + BETWEEN_POINTS
    return [[rate(testbed, point, run * apart + point * length) for run in range(runs)] for point in range(tracks)]


def courses(values):
    meaning = Meaning("rate", "", None)
    return [one.course for one in followed(Track("", {"metric": "rate"}, meaning, values=own) for own in values)]


def with_step(values, factor=0.95):
    """The first track steps in the middle."""
    first, *others = values
    return [[value * (factor if run >= len(first) // 2 else 1) for run, value in enumerate(first)], *others]
