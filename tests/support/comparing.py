"""Comparisons and trends as their playbooks make them, without the time that Ansible takes to start."""

import csv
import io
import re
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import yaml
from playbook import PROJECT
from reading import Page

from plugins.action import compare, trend
from plugins.module_utils.base.problem import Problem
from plugins.plugin_utils.analysis.compare.comparison import comparison_of
from plugins.plugin_utils.analysis.compare.samples import load_samples, located
from plugins.plugin_utils.analysis.compare.verdicts import Thresholds
from plugins.plugin_utils.render.compare import document, exports
from plugins.plugin_utils.results.tidy import Reading

DEFAULTS = yaml.safe_load((PROJECT / "roles/compare/defaults/main.yml").read_text()) | {"testbed_series": []}


def write_csv(path, header, rows):
    with path.open("w") as stream:
        csv.writer(stream).writerows([header.split(","), *rows])
    return path


def _rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def _named(samples):
    return samples if isinstance(samples, dict) else list(map(str, samples))


class Comparison:
    """The record of a comparison, for which no file is written."""

    def __init__(self, given, by="run", baseline="", ignored=(), metrics=(), **rules):
        reading = Reading.of({"by": by, "ignore": [*ignored], "metrics": [*metrics], "decimal_mark": "auto"})
        samples = load_samples(located(_named(given), Path("/nowhere")), reading)
        self.record = comparison_of(samples, Thresholds(**rules), baseline)
        self.candidate, self.rows = self.record.candidates[0], _rows(exports.as_csv(self.record.candidates))
        self.conclusion, self.said = self.candidate.conclusion, document.for_terminal(self.record)

    def files(self):
        return document.contents(self.record)

    def gate(self):
        if self.record.objection:
            raise self.record.objection


def act(module, **arguments):
    """Runs an action without Ansible. Returns whether it failed, as an exit status, and what it said."""
    said, action = [], object.__new__(module.ActionModule)
    action.say, action._task = lambda text, *_: said.append(text), SimpleNamespace(check_mode=False)
    try:
        action.work(arguments, {})
    except Problem as problem:
        return 1, "\n".join([*said, problem.cause, f"Remedy: {problem.remedy}"])
    return 0, "\n".join(said)


def _act(module, folder, variables):
    """Gives an action its role's variables."""
    arguments = {re.sub("^(testbed_|compare_|trend_)+", "", name): one for name, one in (DEFAULTS | variables).items()}
    return act(module, **arguments | {"results_dir": folder.parent, "run": folder.name})


class Compared:
    """What a CI job would read of a comparison."""

    def __init__(self, results, samples, **variables):
        self.folder = results / "verdict"
        self.status, self.output = _act(compare, self.folder, variables | {"testbed_samples": _named(samples)})

    @property
    def rows(self):
        return _rows((self.folder / "comparison.csv").read_text())

    @property
    def page(self):
        return Page((self.folder / "comparison.html").read_text())

    @property
    def gate(self):
        """The gate's verdict, on which the exit status, the terminal, the page, JUnit and the CSV file must agree."""
        junit = ElementTree.parse(self.folder / "comparison.xml").getroot()
        verdict = "regressed" if int(junit.get("failures")) else "cannot tell" if int(junit.get("errors")) else "passed"
        in_csv = {row["gate"] for row in self.rows}
        assert next(one for one in ("regressed", "cannot tell", "passed") if one in in_csv) == verdict
        for text in (self.output, self.page.text):
            assert [one for one in ("PASSED:", "REGRESSED:", "CANNOT TELL:") if one in text] == [f"{verdict.upper()}:"]
        assert (self.status == 0) == (verdict == "passed"), self.output
        return verdict


def trend_in(results, samples=(), **variables):
    """Returns what the terminal and the page say of a trend, and the table's rows."""
    status, output = _act(trend, results / "trend", variables | {"testbed_samples": _named(samples)})
    if status:
        raise Problem(output)
    return (
        output,
        Page((results / "trend/trend.html").read_text()).text,
        _rows((results / "trend/trend.csv").read_text()),
    )


def marked(rows, column):
    """Returns the runs of a trend that have a percentage in this column, each with it."""
    return [(row["run"], round(float(row[column]))) for row in rows if row[column]]
