"""Tests the keys of a comparison in which one side is a single run, and the other has several."""

from itertools import takewhile

from ...model.grouping import grouped
from ...model.metrics import LOWER
from ...stats.prediction import Night, odd_runs, prediction_tests
from .. import formatting
from .changes import Change

# So many runs in a row at a better level have set a new one.
NEW_LEVEL = 2


def set_odd_runs_aside(change: Change) -> None:
    """One bad night, or a regression that nobody has mended, must neither lower the level nor pass for noise."""
    runs, values = list(change.baseline), list(change.baseline.values())
    odd = odd_runs(values, change.better == LOWER)
    if not odd:
        return
    usual = {run: change.baseline[run] for place, run in enumerate(runs) if place not in odd}
    change.odd_runs = [runs[place] for place in odd]
    change.erratic = sum(place + 1 not in (*odd, len(runs)) for place in odd) > 1
    change.spread, typical = list(usual.values()), next(iter(usual.values()))

    def is_gain(run: tuple[str, ...]) -> bool:
        is_lower = change.baseline[run] < typical
        return run not in usual and change.better is not None and is_lower == (change.better == LOWER)

    gained = {run: change.baseline[run] for run in takewhile(is_gain, reversed(runs))}
    if len(gained) >= NEW_LEVEL:
        change.notes.append(f"It has improved, so only the latest {len(gained)} earlier runs give its level.")
        change.baseline, change.odd_runs = gained, [run for run in change.odd_runs if run not in gained]
    else:
        change.notes.append(f"Left out as far from the others: {formatting.count(len(odd), 'earlier run')}.")
        change.baseline = usual


def _night(change: Change, lone_is_baseline: bool) -> Night:
    lone, others = (change.baseline, change.candidate) if lone_is_baseline else (change.candidate, change.baseline)
    (value,) = lone.values()
    return Night(value, [*others.values()], change.spread or [*others.values()], change.roughness)


def predict(changes: list[Change], lone_is_baseline: bool) -> None:
    """Gives a test to each change of which the other side has two runs or more."""
    usable = (one for one in changes if max(len(one.baseline), len(one.candidate)) > 1)
    for some in grouped(usable, lambda one: one.metric).values():
        tests = prediction_tests([_night(one, lone_is_baseline) for one in some], lone_is_baseline)
        for change, test in zip(some, tests, strict=True):
            change.test = test
