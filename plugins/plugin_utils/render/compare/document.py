"""Makes a comparison's files, and says what came of it."""

from ....module_utils.base.problem import Problem
from ...analysis import formatting
from ...analysis.compare.changes import BETTER, INCONCLUSIVE, UNCHANGED, WORSE
from ...analysis.compare.comparison import Comparison
from ..charts import charts_of
from ..pages import render
from . import exports
from .intervals import draw_intervals

FILES = ("comparison.html", "comparison.csv", "comparison-series.csv", "comparison.xml", "changed.yml")
MOST_CHANGES_PRINTED = 15


def contents(comparison: Comparison) -> dict[str, str]:
    candidates = comparison.candidates
    page = render(
        "comparison.html.j2",
        **comparison._asdict(),
        intervals=[draw_intervals(one.pairing.keys) for one in candidates],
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


def for_terminal(comparison: Comparison) -> str:
    lines = comparison.notes[:MOST_CHANGES_PRINTED]
    for candidate in comparison.candidates:
        pairing, counts = candidate.pairing, candidate.counts
        emulated = " (EMULATED)" if candidate.emulated else ""
        lines += ["", f"{pairing.candidate} against {pairing.baseline}{emulated}: {candidate.conclusion}"]
        lines += filter(None, [candidate.doubts, candidate.caveat])
        tested = any(change.test for change in pairing.keys)
        shown = [
            f"  {change.verdict}: {change.metric}, {kind}{change.name or 'all keys'}: {change.summary}"
            for kind, changes in (("series ", pairing.series), ("", pairing.keys))
            for change in sorted(changes, key=lambda one: (one.verdict != WORSE, not one.changed))
            if change.changed or change.within_run_noise or (change.suspect and not kind) or not tested
        ]
        lines += shown[:MOST_CHANGES_PRINTED]
        lines += [f"  ... and {len(shown) - MOST_CHANGES_PRINTED} more"] if len(shown) > MOST_CHANGES_PRINTED else []
        tally = ", ".join(f"{counts[verdict]} {verdict}" for verdict in (BETTER, WORSE, UNCHANGED, INCONCLUSIVE))
        lines += [*pairing.notes[:MOST_CHANGES_PRINTED], f"Keys: {tally}."]
    return formatting.printable("\n".join(lines))
