"""A comparison for programs: CSV, JUnit XML, and a selection for a new run."""

import json
from typing import Any
from xml.etree import ElementTree

from ....module_utils.base.problem import Problem
from ...analysis.compare import gate
from ...analysis.compare.comparison import Candidate, Comparison
from ...analysis.compare.verdicts import INCONCLUSIVE, WORSE, Change, Thresholds
from ...analysis.formatting import printable
from ...results.csv_writer import as_text

STATISTICS = ("t", "df", "ci_low", "ci_high", "pct_low", "pct_high", "significant")
FURTHER = (
    *("verdict", "baseline", "candidate", "n_baseline", "n_candidate", "mean_baseline", "mean_candidate", "unit"),
    *("ratio", "detectable", "detectable_pct", "p", "q", "better", "emulated", "note"),
    *("gate", "repeats_needed"),
)
# Of a run's columns, those that are no keys there but say which point a row is about.
DESCRIBING = ("bs", "threads", "iodepth", "point")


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


def as_csv(candidates: list[Candidate], of_series: bool = False) -> str:
    rows = []
    for candidate in candidates:
        pairing = candidate.pairing
        shared = {"baseline": pairing.baseline, "candidate": pairing.candidate}
        if pairing.ours:
            shared["emulated"] = str(candidate.emulated).lower()
        for change in candidate.series if of_series else candidate.keys:
            described = {name: change.examples[0].cells[name] for name in DESCRIBING if pairing.ours and not of_series}
            numbers = {**shared, **_cells(change), **({} if of_series else _amounts(change))}
            rows.append(({**change.keys, **described}, change.metric, numbers))
        for gap in [] if of_series else candidate.gaps:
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


def as_junit(comparison: Comparison) -> str:
    """Under a gate, a regression is a failure, and what it cannot tell is an error.

    Without one, what is worse fails, and what is inconclusive is skipped.
    """
    root = ElementTree.Element("testsuites", name="rpma.testbed")
    for candidate in comparison.candidates:
        title = f"{candidate.pairing.candidate} against {candidate.pairing.baseline}"
        if candidate.emulated:
            title += " (emulated)"
        suite = ElementTree.SubElement(root, "testsuite", name=title)
        for kind, changes in (("", candidate.keys), ("series: ", candidate.series)):
            for change in changes:
                summary = change.extent if change.ruling.status else change.summary
                message = " ".join([f"{change.verdict}: {summary}.", *change.notes, change.ruling.remedy]).strip()
                name, tag = kind + (change.name or "all"), _outcome_tag(change, comparison.rules)
                _add_case(suite, change.metric, name, tag, change.ruling.status, message)
        for gap in candidate.gaps:
            _add_case(suite, gap.metric, gap.name, "error", gate.CANNOT_TELL, f"{gap.cause} {gap.remedy}")
        said = (candidate.conclusion, candidate.doubts, candidate.caveat)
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


def as_selection(selection: dict[str, Any]) -> str:
    """Ansible would take {{ }} in another's results as code, so their texts are marked as unsafe."""
    lines = ["---", "# The points that changed. A run measures only these with: -e @changed.yml"]
    if selection:
        lines.append("testbed_suites:")
        lines += (f"  - !unsafe {json.dumps(suite, ensure_ascii=False)}" for suite in selection["suites"])
    others = (name for name in selection if name not in ("suites", "points"))
    lines += (f"testbed_{name}: !unsafe {json.dumps(selection[name])}" for name in others)
    lines.append(f"testbed_points: {json.dumps(selection.get('points', []))}")
    return "\n".join(lines) + "\n"
