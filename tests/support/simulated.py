"""Runs under the profile adaptive on the testbed of noise.py, with a made-up clock and their results in memory.

The planner, the scheduler, the intervals and the answer are the product's own. Every point has the true mean 1.
"""

import copy
import math
import random
from datetime import UTC, datetime
from statistics import fmean

from made_up import SETTINGS, make_run
from noise import DAY, MODELS, SERIES, Testbed
from noisy import CLAIM

from plugins.plugin_utils.analysis.answers import answer_of
from plugins.plugin_utils.analysis.figures import figures_of, shown_figures
from plugins.plugin_utils.analysis.measurements import by_pair
from plugins.plugin_utils.model.grouping import grouped
from plugins.plugin_utils.model.sampling import pace_at, series_of
from plugins.plugin_utils.results.measurements import Measurement, measurements_of, without_replaced
from plugins.plugin_utils.run.loop import measurements, warning_of_noise
from plugins.plugin_utils.run.schedule import NO_LIMITS, Scheduler
from plugins.plugin_utils.run.stages import order_of, tally_for

OVERHEAD = 1.5


def _stamp(seconds):
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds")


class Question:
    """A plan, with one made-up result of each point, whose numbers each run replaces."""

    def __init__(self, path, suites, **choices):
        self.folder = make_run(path, suites, "adaptive", **choices)
        self.patterns = {one.point["id"]: one.result for one in measurements_of(self.folder)}
        self.folder.plan["sampling"]["repeats"] = SETTINGS["repeats"]
        # The points of a series get numbers that the testbed takes for one series.
        self.numbers = {
            point["id"]: SERIES * (number + place / len(series))
            for number, series in enumerate(grouped(self.folder.plan["points"], series_of).values())
            for place, point in enumerate(series)
        }

    def run(self, model, seed, **aim):
        return Run(self, model, seed).go_on(**aim)


class Run:
    def __init__(self, question, model, seed, factors=None):
        """`factors` has another true mean for some values of the variants or of testbed_vary."""
        self.question, self.factors, self.results, self.warnings = question, factors or {}, {}, []
        self.testbed = Testbed(MODELS.get(model, model), seed)
        self.folder = copy.copy(question.folder)
        self.folder.manifest = {**self.folder.manifest, "seed": seed}
        self.began = self.now = DAY * random.Random(seed).uniform(1, 100)

    def _measure(self, slot, _decided):
        point, number = self.folder.points[slot.point], self.question.numbers[slot.point]
        pace, started = pace_at(point, self.scheduler.sampled.pace_of(point)[0]), self.now
        rates = self.testbed.visit(number, started + OVERHEAD / 2, pace["ramp"] + pace["runtime"])[pace["ramp"] :]
        factor = math.prod(self.factors.get(value, 1) for value in point["uses"][0]["varied"].values())
        value = factor * fmean(rates) / self.testbed.true_mean(number)
        self.now += len(rates) + pace["ramp"] + OVERHEAD
        pattern = self.question.patterns[slot.point]
        rows = [{**row, "value": value} for row in pattern["metrics"] if self.folder.meanings[row["metric"]].main]
        return pattern | {"metrics": rows, "totals": [], "started": _stamp(started), "finished": _stamp(self.now)}

    def go_on(self, most=None, **aim):
        """Starts or resumes the run, and makes at most so many measurements."""
        folder = self.folder
        folder.plan = {**folder.plan, "sampling": folder.plan["sampling"] | aim}
        folder.manifest |= {"started": [_stamp(self.now)], "seconds_spent": self.seconds}
        (pair,) = folder.manifest["pairs"]
        self.scheduler = scheduler = Scheduler(folder.points, self.results, NO_LIMITS, clock=lambda: self.now)
        scheduler.start(dict.fromkeys([*self.results, *order_of(folder, pair)]), tally_for(folder, pair))
        while scheduler.begin_pass(may_span_repeats=True):
            for _ in measurements(scheduler, self._measure):
                if warning := warning_of_noise(scheduler):
                    self.warnings.append((self.seconds, warning))
                if len(self.results) == most:
                    return self
        return self

    @property
    def seconds(self):
        return self.now - self.began

    def data(self):
        (pair,), points = self.folder.pairs, self.folder.points
        made = [Measurement(pair, points[slot.point], slot.repeat, one) for slot, one in self.results.items()]
        return by_pair(self.folder, without_replaced(made))[0]


def intervals(data):
    """Returns the interval of each point's first main metric, as the report has it. It is None if there is none."""
    points = data.folder.plan["points"]
    firsts = (data.repeats(point)[0].result["metrics"][0] for point in points)
    cells = (data.cell(point, row["metric"], row["direction"]) for point, row in zip(points, firsts, strict=True))
    return [cell.summed_up.interval for cell in cells]


def claims(data, words=CLAIM):
    """Returns the sentences of the answer that have these words. By default, those that state a difference."""
    return list(filter(words.search, answer_of(data, shown_figures(data, figures_of(data)), {}).sentences))
