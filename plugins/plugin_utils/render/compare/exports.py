"""A comparison for programs: CSV, JUnit XML, and a selection for a new run."""

import json
from typing import Any

from ....module_utils.base.problem import Problem
from ...analysis.compare import gate
from ...analysis.compare.changes import INCONCLUSIVE, WORSE, Change
from ...analysis.compare.comparison import Candidate, Comparison
from ...analysis.compare.matching import Gap
from ...analysis.compare.verdicts import Thresholds
from ...analysis.formatting import printable
from ...results import junit
from ...results.csv_writer import as_text

# These follow the keys.
COLUMNS = (
    *("metric", "t", "df", "ci_low", "ci_high", "pct_low", "pct_high", "significant"),
    *("verdict", "baseline", "candidate", "n_baseline", "n_candidate", "mean_baseline", "mean_candidate", "unit"),
    *("ratio", "detectable", "detectable_pct", "p", "q", "better", "emulated", "note"),
    *("gate", "repeats_needed", "precision_needed"),
)
# Of a run's columns, those that are no keys there but say which point a row is about.
DESCRIBING = ("bs", "threads", "iodepth", "point")
# Its keys, and its cells in COLUMNS.
Row = tuple[dict[str, str], dict[str, Any]]


def _cells(change: Change) -> dict[str, Any]:
    cells = {
        "metric": change.metric,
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
        "precision_needed": change.ruling.precision,
    }
    if test := change.test:
        cells |= {"p": test.p, "detectable_pct": change.percent(change.detectable or 0)}
        if test.t is not None:
            cells |= {"t": test.t, "df": test.df}
        if change.significant:
            cells |= {"pct_low": change.percent(test.low), "pct_high": change.percent(test.high)}
    return cells


def _amounts(change: Change) -> dict[str, Any]:
    """In the metric's unit, which a series does not have."""
    interval = {"ci_low": change.test.low, "ci_high": change.test.high} if change.test else {}
    means = {"mean_baseline": change.means[0], "mean_candidate": change.means[1]}
    return {**interval, **means, "unit": change.unit, "detectable": change.detectable}


def _gap_cells(gap: Gap) -> dict[str, Any]:
    note = f"{gap.cause} {gap.remedy}".strip()
    return {"metric": gap.metric, "significant": False, "verdict": INCONCLUSIVE, "gate": gate.CANNOT_TELL, "note": note}


def as_csv(candidates: list[Candidate], of_series: bool = False) -> str:
    rows: list[Row] = []
    for one in candidates:
        ours = one.pairing.ours
        sides = {"baseline": one.pairing.baseline, "candidate": one.pairing.candidate}
        shared = sides | {"emulated": one.emulated if ours else None}
        if of_series:
            rows += ((change.keys, shared | _cells(change)) for change in one.pairing.series)
            continue
        for change in one.pairing.keys:
            described = {name: change.examples[0].cells[name] for name in DESCRIBING if ours}
            rows.append((change.keys | described, shared | _cells(change) | _amounts(change)))
        rows += ((gap.keys or {}, shared | _gap_cells(gap)) for gap in one.gaps)
    return _table(rows)


def _table(rows: list[Row]) -> str:
    names = list(dict.fromkeys(name for keys, _ in rows for name in keys))
    header = [f"key_{name}" if name in COLUMNS else name for name in names]
    return as_text([*header, *COLUMNS], ([*map(keys.get, names), *map(cells.get, COLUMNS)] for keys, cells in rows))


def _case(change: Change, name: str, rules: Thresholds) -> junit.Case:
    """Under a gate, a regression is a failure, and what it cannot tell is an error.

    Without one, what is worse fails, and what is inconclusive is skipped.
    """
    if status := change.ruling.status:
        outcome = {gate.PASSED: junit.PASSED, gate.REGRESSED: junit.FAILURE, gate.CANNOT_TELL: junit.ERROR}[status]
    elif change.verdict == WORSE and rules.fail_beyond is None:
        outcome = junit.FAILURE
    else:
        outcome = junit.SKIPPED if change.verdict == INCONCLUSIVE else junit.PASSED
    summary = f"{change.verdict}: {change.extent if status else change.summary}."
    message = " ".join([summary, *change.notes, change.ruling.remedy]).strip()
    return junit.Case(change.metric, name, outcome, message, status)


def _gap_case(gap: Gap) -> junit.Case:
    return junit.Case(gap.metric or "gate", gap.name, junit.ERROR, f"{gap.cause} {gap.remedy}", gate.CANNOT_TELL)


def _suite(candidate: Candidate, rules: Thresholds) -> junit.Suite:
    cases = [_case(one, one.name or "all", rules) for one in candidate.pairing.keys]
    cases += (_case(one, f"series: {one.name or 'all'}", rules) for one in candidate.pairing.series)
    cases += map(_gap_case, candidate.gaps)
    title = f"{candidate.pairing.candidate} against {candidate.pairing.baseline}"
    remarks = " ".join(filter(None, (candidate.conclusion, candidate.doubts, candidate.caveat)))
    return junit.Suite(f"{title} (emulated)" if candidate.emulated else title, cases, remarks)


def as_junit(comparison: Comparison) -> str:
    return printable(junit.as_xml("rpma.testbed", (_suite(one, comparison.rules) for one in comparison.candidates)))


def refusal(problem: Problem) -> tuple[str, str, str]:
    """Returns the two CSV files and the JUnit file of a gate that could compare nothing."""
    gap = Gap("samples", problem.cause, problem.remedy)
    verdict = printable(junit.as_xml("rpma.testbed", [junit.Suite("comparison", [_gap_case(gap)])]))
    return _table([({}, _gap_cells(gap))]), _table([]), verdict


def as_selection(selection: dict[str, Any]) -> str:
    """Ansible would take {{ }} in another's results as code, so their texts are marked as unsafe."""
    lines = ["---", "# The points that changed. A run measures only these with: -e @changed.yml"]
    if selection:
        lines.append("testbed_suites:")
        lines += (f"  - !unsafe {json.dumps(suite, ensure_ascii=False)}" for suite in selection["suites"])
    others = (name for name in selection if name not in ("suites", "points", "precision"))
    lines += (f"testbed_{name}: !unsafe {json.dumps(selection[name])}" for name in others)
    if "precision" in selection:
        lines.append(f"testbed_precision: {selection['precision']:g}")
    lines.append(f"testbed_points: {json.dumps(selection.get('points', []))}")
    return "\n".join(lines) + "\n"
