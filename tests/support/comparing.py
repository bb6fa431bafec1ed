"""A comparison as compare.yml makes it, without Ansible."""

import csv
import io
from pathlib import Path

from plugins.plugin_utils.analysis.compare import gate
from plugins.plugin_utils.analysis.compare.matching import pairings_of
from plugins.plugin_utils.analysis.compare.samples import load_samples
from plugins.plugin_utils.analysis.compare.verdicts import Thresholds, judge
from plugins.plugin_utils.render.compare import document, exports


class Comparison:
    def __init__(self, given, by="run", baseline="", ignored=(), metrics=(), **rules):
        self.by, self.rules = by, Thresholds(**rules)
        given = given if isinstance(given, dict) else list(map(str, given))
        self.samples = load_samples(given, Path("/nowhere"), "auto", list(metrics), by, ignored)
        self.outcomes = judge(pairings_of(self.samples, by, baseline, ignored), self.rules)
        gate.apply(self.outcomes, self.rules)
        self.rows = list(csv.DictReader(io.StringIO(exports.as_csv(self.outcomes, self.rules))))
        self.conclusion = document.conclusion(self.outcomes[0], self.rules)

    def files(self):
        return document.contents(self.outcomes, self.samples, self.by, self.rules)

    def gate(self):
        if objection := gate.objection(self.outcomes, self.rules):
            raise objection
