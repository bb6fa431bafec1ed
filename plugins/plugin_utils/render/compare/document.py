"""Writes a comparison's files, and says what came of it."""

from pathlib import Path

from ....module_utils.base.problem import Problem
from ...analysis import formatting
from ...analysis.compare.comparison import Comparison
from ...analysis.compare.verdicts import BETTER, INCONCLUSIVE, UNCHANGED, WORSE
from ...results.folder import write_whole
from ..charts import charts_of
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


def contents(comparison: Comparison) -> dict[str, str]:
    candidates = comparison.candidates
    page = render(
        "comparison.html.j2",
        **comparison._asdict(),
        intervals=[draw_intervals(one.keys) for one in candidates],
        charts=charts_of(figure for one in candidates for testbeds in one.testbeds for figure in testbeds.figures),
        unit=formatting.unit,
    )
    tables = (exports.as_csv(candidates), exports.as_csv(candidates, of_series=True))
    files = (page, *tables, exports.as_junit(comparison), exports.as_selection(comparison.selection))
    return dict(zip(FILES, files, strict=True))


def refusal(problem: Problem) -> dict[str, str]:
    """Returns the files of a gate that could compare nothing, which replace those of an earlier pass."""
    page = render("no-comparison.html.j2", problem=problem, emulated=False)
    return dict(zip(FILES, (page, *exports.refusal(problem), exports.as_selection({})), strict=True))


def write_comparison(folder: Path, files: dict[str, str]) -> Path:
    require_ours(folder)
    for name, text in files.items():
        write_whole(folder / name, text)
    return folder / PAGE


def for_terminal(comparison: Comparison) -> str:
    lines = comparison.notes[:MOST_CHANGES_PRINTED]
    for candidate in comparison.candidates:
        pairing, counts = candidate.pairing, candidate.counts
        emulated = " (EMULATED)" if candidate.emulated else ""
        lines += ["", f"{pairing.candidate} against {pairing.baseline}{emulated}: {candidate.conclusion}"]
        lines += filter(None, [candidate.doubts, candidate.caveat])
        tested = any(change.test for change in candidate.keys)
        shown = [
            f"  {change.verdict}: {change.metric}, {kind}{change.name or 'all keys'}: {change.summary}"
            for kind, changes in (("series ", candidate.series), ("", candidate.keys))
            for change in sorted(changes, key=lambda one: (one.verdict != WORSE, not one.changed))
            if change.changed or change.within_run_noise or (change.suspect and not kind) or not tested
        ]
        lines += shown[:MOST_CHANGES_PRINTED]
        lines += [f"  ... and {len(shown) - MOST_CHANGES_PRINTED} more"] if len(shown) > MOST_CHANGES_PRINTED else []
        tally = ", ".join(f"{counts[verdict]} {verdict}" for verdict in (BETTER, WORSE, UNCHANGED, INCONCLUSIVE))
        lines += [*pairing.notes[:MOST_CHANGES_PRINTED], f"Keys: {tally}."]
    return formatting.printable("\n".join(lines))
