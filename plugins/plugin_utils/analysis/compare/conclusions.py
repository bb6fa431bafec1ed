"""What came of a comparison, in the sentences that the terminal, the page and JUnit all carry."""

import math
import statistics
from collections import Counter

from ...stats.welch import Test, alpha_per_discovery, samples_to_show
from .. import formatting
from .changes import BETTER, INCONCLUSIVE, WORSE, Change
from .estimated import advice, precision_to_show
from .gate import PASSED
from .matching import Pairing
from .verdicts import Thresholds


def _open(pairing: Pairing) -> list[Change]:
    return [change for change in pairing.keys if change.verdict == INCONCLUSIVE and not change.changed]


def _shift_to_resolve(change: Change, test: Test, rules: Thresholds) -> float:
    """An open key is settled once its difference is significant, or one as large as the margin is ruled out."""
    margin, seen = test.shift_of(rules.margin / 100 * abs(change.means[0])), abs(test.shift)
    return min(margin, max(seen, margin - seen))


def _what_would_tell(pairing: Pairing, rules: Thresholds) -> str:
    if pairing.against_history:
        return ""
    alpha = alpha_per_discovery(sum(bool(change.test) for change in pairing.keys))
    tested = [(one, one.test) for one in _open(pairing) if one.test and one.means[0] and rules.margin]
    if not tested:
        return ""
    if sampled := [(one, test) for one, test in tested if one.contrast]:
        precisions = (precision_to_show(_shift_to_resolve(one, test, rules), one, alpha) or 0 for one, test in sampled)
        return f" {advice(statistics.median_high(precisions) or None)}"
    counts = [samples_to_show(_shift_to_resolve(one, test, rules), test, one.samples, alpha) for one, test in tested]
    count, kind = math.ceil(statistics.median(counts)), "runs" if pairing.runs_are_samples else "repeats"
    return f" About {count:,} {kind} a side would show a change of {rules.margin:g}% in half of the inconclusive keys."


def conclusion(pairing: Pairing, rules: Thresholds) -> str:
    found = Counter(change.verdict for change in pairing.keys if change.changed)
    series = Counter(change.verdict for change in pairing.series if change.changed)
    if not any(change.test for change in pairing.keys):
        more = "Give each side several runs." if pairing.runs_are_samples else "Measure with repeats."
        if not pairing.runs_are_samples and any(row.is_sampled for side in pairing.sides for row in side):
            more = "Resume the run that was stopped early."
        return f"Cannot test: a side has one sample of each key, so there are only ratios. {more}"
    if not (found or series):
        if any(change.within_run_noise for change in pairing.changes):
            return (
                f"Cannot tell: the sides differ, but by no more than two runs of one set-up may ({rules.margin:g}%). "
                "About five runs a side would tell."
            )
        if 2 * sum(bool(change.unlike) for change in pairing.keys) >= len(pairing.keys):
            return "Cannot tell: the sides were not under the same load."
        # Keys that a gate does not judge, such as CPU time, must not seem to contradict it.
        has_passed = {change.ruling.status for change in pairing.keys} - {""} == {PASSED}
        if 2 * len(_open(pairing)) > len(pairing.keys) and not has_passed:
            return f"Cannot tell: the samples vary too much.{_what_would_tell(pairing, rules)}"
        return f"No significant change{' in the keys that both sides have' if pairing.lost else ''}."

    def listed(counts: Counter[str], noun: str) -> list[str]:
        named = {WORSE: WORSE, BETTER: BETTER, INCONCLUSIVE: "changed in a direction that is not known"}
        plural = {"key": "keys", "series": "series"}[noun]
        return [f"{n} {noun if n == 1 else plural} {text}" for verdict, text in named.items() if (n := counts[verdict])]

    return f"{', '.join([*listed(found, 'key'), *listed(series, 'series')])}."


def doubts(pairing: Pairing) -> str:
    """What the conclusion does not cover."""
    open_ones, parts = _open(pairing), []
    untested = sum(not change.test for change in open_ones)
    if open_ones and untested < len(pairing.keys):
        of_them = f", {untested} of them with one sample on a side" if untested else ""
        parts.append(f"Inconclusive: {len(open_ones)} of {formatting.count(len(pairing.keys), 'key')}{of_them}.")
    if unlike := sum(bool(change.unlike) for change in pairing.keys):
        parts.append(f"In {unlike}, the sides were offered different rates. Give both the same with offered_iops.")
    lacking = Counter(gap.side for gap in pairing.lost)
    parts += (f"{side} has no number for {formatting.count(keys, 'key')}." for side, keys in lacking.items())
    odd = Counter(run for change in pairing.keys for (run,) in change.odd_runs)
    if named := [f"{run} in {formatting.count(keys, 'key')}" for run, keys in odd.most_common()]:
        parts.append(f"Left out of the history, as far from the other runs: {', '.join(named)}.")
    return " ".join(parts)


def caveat(pairing: Pairing, rules: Thresholds) -> str:
    """What the samples cannot show, whatever their values."""
    if not pairing.one_run_a_side:
        return ""
    return (
        "Each side is one run, and repeats within a run do not show what varies between runs. So a shift that may lie "
        f"within {rules.margin:g}% (compare_margin) is inconclusive. To judge those, compare several runs a side."
    )
