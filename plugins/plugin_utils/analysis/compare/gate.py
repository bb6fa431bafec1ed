"""The gate `compare_fail_beyond`. It passes only if a regression beyond its limit is ruled out for every key.

One run against a history cannot show that of many keys at once: among them, some are low on every night. So there,
a key also passes if it is within the limit and within its noise, and a regression of twice the limit is ruled out.
"""

import math

from ....module_utils.base.problem import Problem
from ...model.metrics import HIGHER, samples_needed
from ...stats.welch import Test, samples_to_show
from .. import formatting
from .changes import Change, Ruling
from .estimated import advice, precision_to_show
from .matching import Gap, Pairing
from .verdicts import Thresholds

PASSED, REGRESSED, CANNOT_TELL = "passed", "regressed", "cannot tell"
# What to start with where the spread is not known.
FIRST_TRY = 5
# Few users can afford more samples than this.
MANY = 50
# With the advised repeats, the chance that noise still leaves some key open is half of this.
STILL_OPEN = 0.2
MOST_NAMED = 5
# Against a history, so many times the limit must be ruled out.
REACH = 2
STEADIER = "Measure with a tighter testbed_precision or more repeats, or raise the limit."


def _distance(change: Change, test: Test, limit: float) -> float:
    """Unless a change was shown, the truth may be that there is none, and the limit must be told from that."""
    rises = test.shift > 0 if change.better is None else change.better != HIGHER
    bound = test.shift_of((limit if rises else -limit) / 100 * abs(change.means[0]))
    return abs(bound - (test.shift if change.significant else 0))


def _what_would_tell(change: Change, test: Test, limit: float, keys: int, noun: str) -> Ruling:
    distance, alphas = _distance(change, test, limit), (0.05, STILL_OPEN / keys)
    if distance <= 1e-6:
        return Ruling(CANNOT_TELL, f"No number of {noun} would tell. Raise the limit, or choose other compare_metrics.")
    if change.contrast:
        precision = precision_to_show(distance, change, *alphas)
        return Ruling(CANNOT_TELL, advice(precision), precision=precision)
    needed = samples_to_show(distance, test, change.samples, *alphas)
    otherwise = " Or raise the limit, or choose steadier metrics with compare_metrics." if needed > MANY else ""
    if needed > MANY and change.samples < FIRST_TRY:
        otherwise = f" But {change.samples} may overstate the spread, so try {FIRST_TRY} first.{otherwise}"
    return Ruling(CANNOT_TELL, f"About {needed:,} {noun} a side would tell.{otherwise}", needed)


def _against_history(change: Change, limit: float, keys: int, rules: Thresholds) -> Ruling:
    """Takes a change whose interval reaches beyond the limit."""
    reach = change.worsening[1]
    if change.significant and change.loss() > 0:
        # The worst of many keys looks worse than it is, the more so if it is one start, which may have had a slow mode.
        if change.loss(max(1 / keys, 0.05 if change.lone_repeats > 1 else 0.01)) <= limit:
            return Ruling(CANNOT_TELL, "It is worse than noise explains, perhaps beyond the limit. Measure it again.")
        if change.erratic:
            return Ruling(CANNOT_TELL, "It has left its level and come back several times before. Measure it again.")
        return Ruling(REGRESSED)
    if change.loss() <= limit and reach <= REACH * limit:
        return Ruling(PASSED, reach=reach)
    is_tail = not rules.metrics_chosen and change.examples[0].source.ours and samples_needed(change.metric)
    if is_tail and reach - change.loss() > limit:
        return Ruling(remedy="It varies too much between runs for the gate. To insist, name it in compare_metrics.")
    if len(change.spread or change.baseline) < FIRST_TRY:
        return Ruling(CANNOT_TELL, f"Few earlier runs give a wide interval. It takes about {FIRST_TRY}, and better 10.")
    return Ruling(CANNOT_TELL, f"Measure it again. If this happens often, it varies too much between runs. {STEADIER}")


def _ruling(change: Change, pairing: Pairing, limit: float, keys: int, rules: Thresholds) -> Ruling:
    noun = "runs" if pairing.runs_are_samples else "repeats"
    if change.unlike:
        return Ruling(CANNOT_TELL, "Give both sides the same rate, with offered_iops in place of offered.")
    if change.test is None and change.examples[0].is_sampled and not pairing.runs_are_samples:
        return Ruling(CANNOT_TELL, "One repeat has no spread. Resume the run that was stopped early.")
    if change.test is None:
        sides = "earlier runs" if pairing.against_history else f"{noun} a side"
        return Ruling(CANNOT_TELL, f"One sample has no spread. Start with {FIRST_TRY} {sides}.", FIRST_TRY)
    least, most = change.worsening
    if most <= limit:
        return Ruling(PASSED)
    if change.changed and change.better is None:
        example = f"{{{change.metric}: lower}}"
        return Ruling(CANNOT_TELL, f"Say whether higher or lower is better with compare_better, as in {example}.")
    if pairing.against_history:
        return _against_history(change, limit, keys, rules)
    if least > limit and change.within_run_noise:
        return Ruling(CANNOT_TELL, f"Two runs may differ by as much. About {FIRST_TRY} runs a side would tell.")
    if least > limit and change.significant:
        return Ruling(REGRESSED)
    return _what_would_tell(change, change.test, limit, keys, noun)


def _give_rulings(pairings: list[Pairing], limit: float, rules: Thresholds) -> None:
    """Gives each key its ruling, and each series that has regressed.

    All keys must pass, so a true regression slips through only if its own interval misses it. That needs no correction
    for the number of keys.
    """
    keys = sum(len(pairing.keys) for pairing in pairings)
    for pairing in pairings:
        for change in (one for one in pairing.keys if one.metric not in rules.ungated):
            change.ruling = _ruling(change, pairing, limit, keys, rules)
        for change in (one for one in pairing.series if one.metric not in rules.ungated):
            if (ruling := _ruling(change, pairing, limit, keys, rules)).status == REGRESSED:
                change.ruling = ruling


def gaps_of(pairing: Pairing, rules: Thresholds) -> list[Gap]:
    """Returns what the gate would have to judge, and has no samples of."""
    if rules.fail_beyond is None:
        return []
    lost = [] if rules.allow_missing else [gap for gap in pairing.lost if gap.metric not in rules.ungated]
    return [*pairing.failed, *lost]


def _with(status: str, pairings: list[Pairing]) -> list[Change]:
    return [one for pairing in pairings for one in pairing.changes if one.ruling.status == status]


def _named(change: Change) -> str:
    return f"{change.metric}, {change.name or 'all keys'}: {change.extent}"


def _objection(pairings: list[Pairing], rules: Thresholds) -> Problem | None:
    """Returns why the gate does not pass."""
    limit = f"beyond {rules.fail_beyond:g}%"
    if regressions := _with(REGRESSED, pairings):
        worst = max(regressions, key=lambda change: change.worsening[0])
        return Problem(
            f"REGRESSED: {formatting.count(len(regressions), 'regression')} {limit}. "
            f"The largest is in {_named(worst)}.",
            "Read comparison.html. To confirm it, measure again with the selection in changed.yml.",
        )
    gaps = [gap for pairing in pairings for gap in gaps_of(pairing, rules)]
    open_ones = sorted(_with(CANNOT_TELL, pairings), key=lambda change: -change.worsening[1])
    if not (gaps or open_ones):
        if _with(PASSED, pairings):
            return None
        metrics = formatting.listing(change.metric for pairing in pairings for change in pairing.keys)
        return Problem(f"CANNOT TELL: the sides share only {metrics}.", "To judge that, name it in compare_metrics.")
    causes = [*(gap.cause for gap in gaps[:MOST_NAMED]), *(f"{_named(one)}." for one in open_ones[:MOST_NAMED])]
    more = len(gaps) + len(open_ones) - len(causes)
    # The most repeats that any key needs are enough for the others.
    rulings = [change.ruling for change in open_ones]
    most = sorted((one for one in rulings if one.needed), key=lambda one: one.needed or 0)[-1:]
    most += sorted((one for one in rulings if one.precision), key=lambda one: one.precision or 0)[:1]
    kept = (one for one in rulings if one in most or not (one.needed or one.precision))
    remedies = [*(gap.remedy for gap in gaps), *(one.remedy for one in kept)]
    return Problem(
        "\n  ".join([f"CANNOT TELL: a regression {limit} is not ruled out.", *causes])
        + (f"\n  ... and {more:,} more" if more else ""),
        " ".join(list(dict.fromkeys(remedies))[:MOST_NAMED]),
    )


def _what_passed(pairings: list[Pairing], limit: float) -> str:
    """Says no more than was shown."""
    passed = _with(PASSED, pairings)
    reaches = [change.ruling.reach for change in passed if change.ruling.reach]
    text = f"a regression beyond {limit:g}% is ruled out in {formatting.count(len(passed), 'key')}."
    if reaches:
        text = (
            f"no judged key is more than {limit:g}% worse than its history. A regression beyond that is ruled out in "
            f"{len(passed) - len(reaches):,} of {formatting.count(len(passed), 'key')}, "
            f"and one beyond {math.ceil(10 * max(reaches)) / 10:g}% in all."
        )
    if noisy := [one for pairing in pairings for one in pairing.keys if one.ruling.remedy and not one.ruling.status]:
        metrics = formatting.listing(change.metric for change in noisy)
        text += f" Not judged, for varying too much between runs: {formatting.count(len(noisy), 'key')} of {metrics}."
    return text


def apply(pairings: list[Pairing], rules: Thresholds) -> tuple[str, Problem | None]:
    """Returns the gate's verdict in words, and the same as a problem if it does not pass. No gate has no verdict."""
    if rules.fail_beyond is None:
        return "", None
    _give_rulings(pairings, rules.fail_beyond, rules)
    if problem := _objection(pairings, rules):
        return f"{problem.cause}\n{problem.remedy}", problem
    return f"PASSED: {_what_passed(pairings, rules.fail_beyond)}", None
