"""From matched samples to verdicts."""

import functools
import math
import statistics
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from ...model.grouping import grouped
from ...model.metrics import HIGHER
from ...stats.welch import FALSE_DISCOVERY_RATE, Test, adjusted, alpha_per_discovery, welch_tests
from .. import formatting
from .matching import Match, Pairing
from .shift import as_series
from .sources import place_in_words

BETTER, WORSE, UNCHANGED, INCONCLUSIVE = "better", "worse", "unchanged", "inconclusive"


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


class Ruling(NamedTuple):
    """What the gate makes of a change. Its status is empty if no gate applies."""

    status: str = ""
    # What would tell, in words and as samples a side.
    remedy: str = ""
    needed: int | None = None


@dataclass
class Change(Match):
    """What is made of a match."""

    test: Test | None = None
    q: float | None = None
    # The least difference of the means that would be significant, among the other tests as they are.
    detectable: float | None = None
    verdict: str = INCONCLUSIVE
    ruling: Ruling = field(default_factory=Ruling)
    # No change was shown, yet the means are further apart than the margin.
    suspect: bool = False
    # It is significant, but two runs of one set-up could differ by as much.
    within_run_noise: bool = False
    notes: list[str] = field(default_factory=list)

    @functools.cached_property
    def means(self) -> tuple[float, float]:
        return statistics.fmean(self.baseline.values()), statistics.fmean(self.candidate.values())

    @property
    def samples(self) -> int:
        """How many samples the smaller side has."""
        return min(len(self.baseline), len(self.candidate))

    @property
    def ratio(self) -> float | None:
        return self.means[1] / self.means[0] if self.means[0] else None

    @property
    def significant(self) -> bool:
        return self.q is not None and self.q <= FALSE_DISCOVERY_RATE

    @property
    def changed(self) -> bool:
        return self.significant and self.verdict != UNCHANGED and not (self.within_run_noise or self.unlike)

    def percent(self, amount: float) -> float | None:
        return 100 * amount / abs(self.means[0]) if self.means[0] else None

    @property
    def change_percent(self) -> float | None:
        return self.percent(self.means[1] - self.means[0])

    @property
    def worsening(self) -> tuple[float, float]:
        """The least and the most by which it may be worse, in percent. Without a direction, either way may be worse."""
        # A few far samples can put the difference of the means outside an interval of logarithms.
        amounts = [self.means[1] - self.means[0], *((self.test.low, self.test.high) if self.test else ())]
        signs = (1, -1) if self.better is None else (-1,) if self.better == HIGHER else (1,)
        worse = [sign * amount for sign in signs for amount in amounts]
        if not self.means[0]:
            return math.inf if min(worse) > 0 else 0, math.inf if max(worse) > 0 else 0
        return self.percent(min(worse)) or 0, self.percent(max(worse)) or 0

    @property
    def name(self) -> str:
        keys = dict(self.keys)
        if not self.examples[0].source.ours:
            return ", ".join(f"{name}={value}" for name, value in keys.items() if value)
        x_name, x = keys.pop("x_name", ""), keys.pop("x", "")
        place = place_in_words(x_name, x) if x else ""
        return ", ".join(filter(None, [*(value for name, value in keys.items() if name != "suite"), place]))

    @property
    def summary(self) -> str:
        if self.test is None:
            return f"{'' if self.ratio is None else f'ratio {formatting.number(self.ratio)}; '}cannot test"
        if not self.significant:
            return "no significant change" + (f"; ratio {formatting.number(self.ratio or 0)}" if self.suspect else "")
        return self.extent

    @property
    def extent(self) -> str:
        """The interval, significant or not."""
        if self.test is None:
            return self.summary
        ends = [self.percent(end) for end in (self.test.low, self.test.high)]
        if ends[0] is None or ends[1] is None:
            return f"{formatting.signed(self.test.low)} to {formatting.signed(self.test.high)} {self.unit}".strip()
        return f"{ends[0]:+.2f}% to {ends[1]:+.2f}%"


class Outcome(NamedTuple):
    pairing: Pairing
    keys: list[Change]
    series: list[Change]


def _judge(change: Change, rules: Thresholds, one_run_a_side: bool) -> None:
    change.better = (rules.better or {}).get(change.metric.casefold(), change.better)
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
    if not change.significant:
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


def _series_columns(pairing: Pairing) -> list[str]:
    """Without a column `series`, a series is what differs only in keys that are numbers."""
    if pairing.ours:
        return [name for name in pairing.columns if name not in ("sweep", "x_name", "x")]
    if "series" in pairing.columns:
        return [name for name in pairing.columns if name in ("pair", "suite", "series", "direction")]
    texts = [name for name in pairing.columns if not all(one.keys[name][:1].isdecimal() for one in pairing.matches)]
    return texts if len(texts) < len(pairing.columns) else []


def _series(pairing: Pairing) -> Iterator[Match]:
    columns, alike = _series_columns(pairing), (one for one in pairing.matches if not one.unlike)
    for key, group in grouped(alike, lambda one: (*(one.keys[name] for name in columns), one.unit, one.metric)).items():
        if series := as_series(dict(zip(columns, key, strict=False)), group):
            yield series


def _changes(matches: Iterable[Match]) -> list[Change]:
    return [Change(**vars(match)) for match in matches]


def _test(family: list[Change]) -> None:
    tests = welch_tests([([*one.baseline.values()], [*one.candidate.values()]) for one in family])
    for change, test in zip(family, tests, strict=True):
        change.test = test and test._replace(p=max(test.p, change.least_p))
    tested = [(change, change.test) for change in family if change.test]
    if not tested:
        return
    for (change, _), q in zip(tested, adjusted([test.p for _, test in tested]), strict=True):
        change.q = q
    discoveries, alpha = sum(change.significant for change in family), alpha_per_discovery(len(tested))
    for change, test in tested:
        change.detectable = test.difference(test.margin(alpha * (discoveries + (not change.significant))))


def judge(pairings: list[Pairing], rules: Thresholds) -> list[Outcome]:
    """False discoveries are controlled over the keys of all candidates together, and likewise over the series."""
    outcomes = [Outcome(one, _changes(one.matches), _changes(_series(one))) for one in pairings]
    _test([change for outcome in outcomes for change in outcome.keys])
    _test([change for outcome in outcomes for change in outcome.series])
    for outcome in outcomes:
        for change in (*outcome.keys, *outcome.series):
            _judge(change, rules, outcome.pairing.one_run_a_side)
    return outcomes
