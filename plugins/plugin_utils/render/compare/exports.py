"""A comparison for programs: CSV, JUnit XML, and a selection for a new run."""

import json
import re
from typing import Any
from xml.etree import ElementTree

from ....module_utils.base.problem import Problem
from ...analysis.compare import gate
from ...analysis.compare.conclusions import caveat, conclusion, doubts
from ...analysis.compare.verdicts import INCONCLUSIVE, WORSE, Change, Comparison, Thresholds
from ...analysis.formatting import printable
from ...model import emulation
from ...results.csv_writer import as_text

STATISTICS = ("t", "df", "ci_low", "ci_high", "pct_low", "pct_high", "significant")
FURTHER = (
    *("verdict", "baseline", "candidate", "n_baseline", "n_candidate", "mean_baseline", "mean_candidate", "unit"),
    *("ratio", "detectable", "detectable_pct", "p", "q", "better", "emulated", "note"),
    *("gate", "repeats_needed"),
)
# Of a run's columns, those that are no keys there but say which point a row is about.
DESCRIBING = ("bs", "threads", "iodepth", "point")


def is_emulated(outcome: Comparison) -> bool:
    return any(emulation.is_emulated(row.cells) for side in outcome.pairing.sides for row in side)


def _cells(change: Change) -> dict[str, Any]:
    cells = {
        "significant": change.significant,
        "verdict": change.verdict,
        "n_baseline": len(change.baseline),
        "n_candidate": len(change.candidate),
        "ratio": change.ratio,
        "q": change.q,
        "better": change.better,
        "note": " ".join(filter(None, [*change.notes, change.ruling.remedy])),
        "gate": change.ruling.status,
        "repeats_needed": change.ruling.needed,
    }
    test = change.test
    if test:
        cells |= {"p": test.p, "detectable_pct": change.percent(change.detectable or 0)}
    if test and test.t is not None:
        cells |= {"t": test.t, "df": test.df}
    if test and change.significant:
        cells |= {"pct_low": change.percent(test.low), "pct_high": change.percent(test.high)}
    return cells


def _amounts(change: Change) -> dict[str, Any]:
    """In the metric's unit, which a series does not have."""
    interval = {"ci_low": change.test.low, "ci_high": change.test.high} if change.test else {}
    means = {"mean_baseline": change.means[0], "mean_candidate": change.means[1]}
    return {**interval, **means, "unit": change.unit, "detectable": change.detectable}


def _gap_cells(cause: str, remedy: str) -> dict[str, Any]:
    return {
        "significant": False,
        "verdict": INCONCLUSIVE,
        "gate": gate.CANNOT_TELL,
        "note": f"{cause} {remedy}".strip(),
    }


def as_csv(outcomes: list[Comparison], rules: Thresholds, of_series: bool = False) -> str:
    rows = []
    for outcome in outcomes:
        pairing = outcome.pairing
        shared = {"baseline": pairing.baseline, "candidate": pairing.candidate}
        if pairing.ours:
            shared["emulated"] = str(is_emulated(outcome)).lower()
        for change in outcome.series if of_series else outcome.keys:
            described = {name: change.examples[0].cells[name] for name in DESCRIBING if pairing.ours and not of_series}
            numbers = {**shared, **_cells(change), **({} if of_series else _amounts(change))}
            rows.append(({**change.keys, **described}, change.metric, numbers))
        for gap in [] if of_series else gate.gaps_of(outcome, rules):
            rows.append((gap.keys or {}, gap.metric, shared | _gap_cells(gap.cause, gap.remedy)))
    return _table(rows)


def _table(rows: list[tuple[dict[str, str], str, dict[str, Any]]]) -> str:
    """Each row has its keys, its metric and its numbers."""
    keys = list(dict.fromkeys(name for row in rows for name in row[0]))
    header = [f"key_{name}" if name in (*STATISTICS, *FURTHER) else name for name in keys]
    return as_text(
        [*header, "metric", *STATISTICS, *FURTHER],
        ([*map(own.get, keys), metric, *map(numbers.get, (*STATISTICS, *FURTHER))] for own, metric, numbers in rows),
    )


def _outcome_tag(change: Change, rules: Thresholds) -> str:
    if change.ruling.status:
        return {gate.PASSED: "system-out", gate.REGRESSED: "failure", gate.CANNOT_TELL: "error"}[change.ruling.status]
    if change.verdict == WORSE and rules.fail_beyond is None:
        return "failure"
    return "skipped" if change.verdict == INCONCLUSIVE else "system-out"


def _add_case(suite: ElementTree.Element, metric: str, name: str, tag: str, status: str, message: str) -> None:
    case = ElementTree.SubElement(suite, "testcase", classname=metric or "gate", name=name)
    if tag == "system-out":
        ElementTree.SubElement(case, tag).text = message
    elif status:
        ElementTree.SubElement(case, tag, type=status, message=f"{status}: {message}")
    else:
        ElementTree.SubElement(case, tag, message=message)


def as_junit(outcomes: list[Comparison], rules: Thresholds) -> str:
    """Under a gate, a regression is a failure, and what it cannot tell is an error.

    Without one, what is worse fails, and what is inconclusive is skipped.
    """
    root = ElementTree.Element("testsuites", name="rpma.testbed")
    for outcome in outcomes:
        title = f"{outcome.pairing.candidate} against {outcome.pairing.baseline}"
        if is_emulated(outcome):
            title += " (emulated)"
        suite = ElementTree.SubElement(root, "testsuite", name=title)
        for kind, changes in (("", outcome.keys), ("series: ", outcome.series)):
            for change in changes:
                summary = change.extent if change.ruling.status else change.summary
                message = " ".join([f"{change.verdict}: {summary}.", *change.notes, change.ruling.remedy]).strip()
                name, tag = kind + (change.name or "all"), _outcome_tag(change, rules)
                _add_case(suite, change.metric, name, tag, change.ruling.status, message)
        for gap in gate.gaps_of(outcome, rules):
            _add_case(suite, gap.metric, gap.name, "error", gate.CANNOT_TELL, f"{gap.cause} {gap.remedy}")
        said = (conclusion(outcome, rules), doubts(outcome), caveat(outcome, rules))
        ElementTree.SubElement(suite, "system-out").text = " ".join(filter(None, said))
    return _counted(root)


def refusal(problem: Problem) -> tuple[str, str, str]:
    """Returns the two CSV files and the JUnit file of a gate that could compare nothing."""
    root = ElementTree.Element("testsuites", name="rpma.testbed")
    suite = ElementTree.SubElement(root, "testsuite", name="comparison")
    _add_case(suite, "", "samples", "error", gate.CANNOT_TELL, f"{problem.cause} {problem.remedy}")
    return _table([({}, "", _gap_cells(problem.cause, problem.remedy))]), _table([]), _counted(root)


def _counted(root: ElementTree.Element) -> str:
    for element in (root, *root):
        for attribute, tag in (
            ("tests", "testcase"),
            ("failures", "failure"),
            ("errors", "error"),
            ("skipped", "skipped"),
        ):
            element.set(attribute, str(len(element.findall(f".//{tag}"))))
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{printable(ElementTree.tostring(root, encoding="unicode"))}\n'


def as_selection(outcomes: list[Comparison]) -> str:
    """Selects the points that changed, and all points of a series that shifted."""
    changes = [change for outcome in outcomes for change in (*outcome.keys, *outcome.series) if change.changed]
    examples = [
        example for change in changes for example in (*change.examples, *change.counterparts) if example.source.ours
    ]
    points = {one.cells["point"]: one for one in examples if re.fullmatch("[0-9a-f]+", one.cells["point"])}
    lines = ["---", "# The points that changed. A run measures only these with: -e @changed.yml"]
    if points:
        suites = [
            suite
            for source in dict.fromkeys(one.source for one in points.values())
            for suite in (source.folder.manifest["settings"]["suites"] if source.folder else [])
        ] or [one.cells["suite"] for one in points.values()]
        # Ansible would take {{ }} in another's results as code.
        lines += [
            "testbed_suites:",
            *(f"  - !unsafe {json.dumps(suite, ensure_ascii=False)}" for suite in dict.fromkeys(suites)),
        ]
        lines.append(f"testbed_profile: !unsafe {json.dumps(examples[0].cells['profile'])}")
        folder = next((one.source.folder for one in points.values() if one.source.folder), None)
        choices = folder.manifest["settings"]["choices"] if folder else {}
        # These make points that the suites lack.
        lines += [f"testbed_{name}: !unsafe {json.dumps(choices[name])}" for name in ("x", "vary") if name in choices]
    lines.append(f"testbed_points: {json.dumps(list(points))}")
    return "\n".join(lines) + "\n"
