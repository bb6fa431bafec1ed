"""How one key, or one series, differs between two sides."""

import functools
import math
import statistics
from dataclasses import dataclass, field
from typing import NamedTuple

from ...model.metrics import HIGHER
from ...stats.precision import CLAIM_RISK, Contrast, Estimate
from ...stats.welch import FALSE_DISCOVERY_RATE, Test
from .. import formatting
from .sources import SampleRow, place_in_words

BETTER, WORSE, UNCHANGED, INCONCLUSIVE = "better", "worse", "unchanged", "inconclusive"
# By what tells a side's samples apart: the run and the repeat.
Values = dict[tuple[str, ...], float]


class Ruling(NamedTuple):
    """What the gate makes of a change. Its status is empty if no gate applies."""

    status: str = ""
    # What would tell, in words and as samples a side.
    remedy: str = ""
    needed: int | None = None
    # For adaptive runs instead, the testbed_precision that would tell.
    precision: float | None = None
    # For a key that passed although its interval reaches beyond the limit: how far it reaches, in percent.
    reach: float = 0


@dataclass
class Change:
    """The samples that both sides have of one key, or their scores in a whole series, and what is made of them."""

    keys: dict[str, str]
    metric: str
    unit: str
    better: str | None
    baseline: Values
    candidate: Values
    # A sample of the candidate for each key.
    examples: list[SampleRow]
    # The same of the baseline, where that is other points of the same run.
    counterparts: list[SampleRow]
    # Why the sides did not measure the same thing, if they did not.
    unlike: str = ""
    # For a series, the p of its shift among its keys.
    least_p: float = 0
    # The repeats of a side that is a lone run. If they are few, it has so many times the variance of the other runs.
    lone_repeats: int = 1
    roughness: float = 1
    # Of a side that is one adaptive run's point, the run's own estimate.
    estimates: tuple[Estimate | None, Estimate | None] = (None, None)
    # Whether both sides are of one run, which has measured them until it knew about this metric.
    raced: bool = False

    # The rest is filled in when it is judged.
    contrast: Contrast | None = None
    # The runs of a history that were taken out of `baseline`, and the values that then give the spread.
    odd_runs: list[tuple[str, ...]] = field(default_factory=list)
    spread: list[float] = field(default_factory=list)
    # It has left its level and come back more than once.
    erratic: bool = False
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
        """An estimate's own mean differs where it is of a pooled percentile."""
        base, other = self.estimates
        return (
            base.mean if base else statistics.fmean(self.baseline.values()),
            other.mean if other else statistics.fmean(self.candidate.values()),
        )

    @property
    def samples(self) -> int:
        """How many samples the smaller side has."""
        return min(len(self.baseline), len(self.candidate))

    @property
    def ratio(self) -> float | None:
        return self.means[1] / self.means[0] if self.means[0] else None

    @property
    def significant(self) -> bool:
        return self.q is not None and self.q <= FALSE_DISCOVERY_RATE and (self.is_shown or not self.raced)

    @property
    def is_shown(self) -> bool:
        """Whether a run would claim this difference, if it were the only one."""
        return self.test is not None and self.test.p <= CLAIM_RISK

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

    def loss(self, risk: float = 1) -> float:
        """By how many percent it is worse, at the better end of the interval that has this risk."""
        amount = self.means[1] - self.means[0]
        sign = math.copysign(1, amount) if self.better is None else -1 if self.better == HIGHER else 1
        if self.test:
            amount = self.test.difference(self.test.shift - sign * self.test.margin(risk))
        if not self.means[0]:
            return math.inf if sign * amount > 0 else 0
        return self.percent(sign * amount) or 0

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
