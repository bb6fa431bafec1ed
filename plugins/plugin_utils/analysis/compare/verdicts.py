"""From matched samples to verdicts."""

from typing import NamedTuple

from ...model.metrics import HIGHER
from ...stats.precision import CLAIM_RISK
from ...stats.welch import adjusted, alpha_per_discovery, of_contrast, welch_tests
from .changes import BETTER, UNCHANGED, WORSE, Change
from .estimated import contrast_of
from .lone_run import predict, set_odd_runs_aside
from .matching import Pairing
from .shift import series_of


class Thresholds(NamedTuple):
    # In percent of the baseline's mean. A key is unchanged if its interval is within the margin, or its change is
    # below the floor.
    margin: float = 5
    floor: float = 0.5
    fail_beyond: float | None = None
    # By metric, in lower case. It overrides what the samples say.
    better: dict[str, str] | None = None
    # The metrics that `fail_beyond` does not apply to.
    ungated: tuple[str, ...] = ()
    # Whether the gate passes over the keys that only the baseline has.
    allow_missing: bool = False
    # Whether the user has chosen the metrics. If not, a percentile may be too noisy for a nightly gate to judge.
    metrics_chosen: bool = False


def _judge(change: Change, rules: Thresholds, one_run_a_side: bool) -> None:
    test, size = change.test, change.change_percent
    change.suspect = not change.significant and abs(size or 0) > rules.margin
    if change.unlike:
        change.notes.append(change.unlike)
        return
    if test is None:
        change.notes.append("One sample on a side cannot be tested.")
        return
    if test.t is None:
        change.notes.append("Neither side's samples vary, so they are taken as rounded to 1 part in 64.")
    if change.raced and change.is_shown and not change.significant:
        change.notes.append("It differs if taken alone, but among so many keys one may do that by chance.")
    elif not change.significant:
        if max(-test.low, test.high) <= rules.margin / 100 * abs(change.means[0]):
            change.verdict = UNCHANGED
    elif size is not None and abs(size) < rules.floor:
        change.verdict = UNCHANGED
        change.notes.append(f"The change is below the floor of {rules.floor:g}%.")
    elif one_run_a_side and min(abs(test.low), abs(test.high)) <= rules.margin / 100 * abs(change.means[0]):
        change.within_run_noise = True
        change.notes.append(
            f"With one run a side, a shift that may lie within {rules.margin:g}% could be the runs' own."
        )
    elif change.better is None:
        change.notes.append("It changed, but it is not known whether higher or lower is better: set compare_better.")
    else:
        change.verdict = BETTER if (test.shift > 0) == (change.better == HIGHER) else WORSE


def _test(changes: list[Change], pairing: Pairing) -> None:
    if pairing.against_history or pairing.lone_baseline:
        predict(changes, pairing.lone_baseline)
    else:
        plain = [change for change in changes if not change.contrast]
        tests = welch_tests([([*one.baseline.values()], [*one.candidate.values()]) for one in plain])
        for change, test in zip(plain, tests, strict=True):
            change.test = test
    for change in changes:
        if change.contrast:
            change.test = of_contrast(change.contrast, change.means[0])
        change.test = change.test and change.test._replace(p=max(change.test.p, change.least_p))


def _correct(family: list[Change], any_dependence: bool) -> None:
    tested = [(change, change.test) for change in family if change.test]
    if not tested:
        return
    for (change, _), q in zip(tested, adjusted([test.p for _, test in tested], any_dependence), strict=True):
        change.q = q
    discoveries, alpha = sum(change.significant for change in family), alpha_per_discovery(len(tested), any_dependence)
    for change, test in tested:
        risk = alpha * (discoveries + (not change.significant))
        change.detectable = test.difference(test.margin(min(risk, CLAIM_RISK) if change.raced else risk))


def judge(pairings: list[Pairing], rules: Thresholds) -> list[Pairing]:
    """Adds their series to the pairings, and gives each key and series its verdict.

    False discoveries are controlled over the keys of all candidates together, and likewise over the series.
    """
    for pairing in pairings:
        for change in pairing.keys:
            change.better = (rules.better or {}).get(change.metric.casefold(), change.better)
            change.contrast = contrast_of(change)
            if pairing.against_history:
                set_odd_runs_aside(change)
        _test(pairing.keys, pairing)
        pairing.series.extend(series_of(pairing))
        _test(pairing.series, pairing)
    # What keys share from night to night moves them together, and that needs no allowance.
    any_dependence = not all(pairing.against_history for pairing in pairings)
    keys = [change for pairing in pairings for change in pairing.keys]
    _correct([change for change in keys if not change.raced], any_dependence)
    # A run stops as soon as these show a difference. To correct for its other metrics too would take that back.
    _correct([change for change in keys if change.raced], any_dependence=False)
    _correct([change for pairing in pairings for change in pairing.series], any_dependence)
    for pairing in pairings:
        for change in pairing.changes:
            _judge(change, rules, pairing.one_run_a_side)
    return pairings
