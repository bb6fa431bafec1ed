"""Writes a comparison's files, and says what came of it."""

from collections import Counter
from pathlib import Path

from ....module_utils.base.problem import Problem
from ...analysis import formatting
from ...analysis.compare import gate
from ...analysis.compare.conclusions import caveat, conclusion, doubts
from ...analysis.compare.samples import Samples
from ...analysis.compare.testbeds import testbeds_of
from ...analysis.compare.verdicts import BETTER, INCONCLUSIVE, UNCHANGED, WORSE, Comparison, Thresholds
from ...results.folder import write_whole
from ..pages import SIGNATURE, render
from . import exports
from .intervals import draw_intervals

PAGE = "comparison.html"
FILES = (PAGE, "comparison.csv", "comparison-series.csv", "comparison.xml", "changed.yml")
MOST_CHANGES_PRINTED = 15


def require_ours(folder: Path) -> None:
    """The page is written first, so whatever an earlier comparison left has it beside it."""
    if folder.exists() and not folder.is_dir():
        raise Problem(f"{folder} is not a folder.", "Choose another testbed_run.")
    there = [name for name in FILES if (folder / name).exists()]
    if there and not ((folder / PAGE).is_file() and SIGNATURE.encode() in (folder / PAGE).read_bytes()):
        raise Problem(
            f"{folder / there[0]} exists, and is not from an earlier comparison.", "Choose another testbed_run."
        )


def contents(outcomes: list[Comparison], samples: Samples, by: str, rules: Thresholds) -> dict[str, str]:
    parts = [
        {
            "outcome": outcome,
            "conclusion": conclusion(outcome, rules),
            "doubts": doubts(outcome),
            "caveat": caveat(outcome, rules),
            "counts": Counter(change.verdict for change in outcome.keys),
            "emulated": exports.is_emulated(outcome),
            "chart": draw_intervals(outcome.keys),
            "testbeds": testbeds_of(outcome.pairing, by),
        }
        for outcome in outcomes
    ]
    sources = formatting.distinct(row.source.name for row in samples.rows)
    page = render(
        "comparison.html.j2",
        parts=parts,
        by=by,
        rules=rules,
        samples=samples,
        sources=sources,
        unit=formatting.unit,
        gate=gate.summary(outcomes, rules),
        passed=not gate.objection(outcomes, rules),
    )
    tables = (exports.as_csv(outcomes, rules), exports.as_csv(outcomes, rules, of_series=True))
    return dict(
        zip(FILES, (page, *tables, exports.as_junit(outcomes, rules), exports.as_selection(outcomes)), strict=True)
    )


def refusal(problem: Problem) -> dict[str, str]:
    """Returns the files of a gate that could compare nothing, which replace those of an earlier pass."""
    page = render("no-comparison.html.j2", problem=problem, emulated=False)
    return dict(zip(FILES, (page, *exports.refusal(problem), exports.as_selection([])), strict=True))


def write_comparison(folder: Path, files: dict[str, str]) -> Path:
    require_ours(folder)
    for name, text in files.items():
        write_whole(folder / name, text)
    return folder / PAGE


def for_terminal(outcomes: list[Comparison], samples: Samples, rules: Thresholds) -> str:
    lines = samples.notes[:MOST_CHANGES_PRINTED]
    for outcome in outcomes:
        pairing, counts = outcome.pairing, Counter(change.verdict for change in outcome.keys)
        emulated = " (EMULATED)" if exports.is_emulated(outcome) else ""
        lines += ["", f"{pairing.candidate} against {pairing.baseline}{emulated}: {conclusion(outcome, rules)}"]
        lines += filter(None, [doubts(outcome), caveat(outcome, rules)])
        tested = any(change.test for change in outcome.keys)
        shown = [
            f"  {change.verdict}: {change.metric}, {kind}{change.name or 'all keys'}: {change.summary}"
            for kind, changes in (("series ", outcome.series), ("", outcome.keys))
            for change in sorted(changes, key=lambda one: (one.verdict != WORSE, not one.changed))
            if change.changed or change.within_run_noise or (change.suspect and not kind) or not tested
        ]
        lines += shown[:MOST_CHANGES_PRINTED]
        lines += [f"  ... and {len(shown) - MOST_CHANGES_PRINTED} more"] if len(shown) > MOST_CHANGES_PRINTED else []
        tally = ", ".join(f"{counts[verdict]} {verdict}" for verdict in (BETTER, WORSE, UNCHANGED, INCONCLUSIVE))
        lines += [*pairing.notes[:MOST_CHANGES_PRINTED], f"Keys: {tally}."]
    return formatting.printable("\n".join(lines))
