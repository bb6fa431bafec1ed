"""Which factors of a screening matter, the best setting, and what that has gained in a run of its own."""

from collections.abc import Iterator
from typing import NamedTuple

from ...model.grouping import grouped
from ...model.metrics import HIGHER
from ...model.records import SETTING, Parameters, Point, Use
from ...results.folder import RunFolder
from ...stats.screening import Effect, effects
from .. import formatting
from ..claims import Side, between, interval_in_words
from ..measurements import Measurements, by_pair
from ..records import Effects, Row, Section, Shown, Table

BETTER, WORSE, NEGLIGIBLE, UNKNOWN = "better", "worse", "negligible", "cannot tell"
# The folder of the second run, within that of the screening.
CHECK = "check"
MIXED = " It is better for some points and worse for others, so it is left as found."
NOTE = "Each effect is that of the second value against the first. All of this page's intervals hold together with 95%."


class Response(NamedTuple):
    """One metric of one of the user's points, in each setting."""

    load: str
    metric: str
    points: dict[str, Point]


class Finding(NamedTuple):
    factor: str
    response: Response
    effect: Effect | None
    verdict: str


def _load(use: Use) -> str:
    return f"{use['base']} at {formatting.place(use['x_name'], use['x'])}"


def _responses(data: Measurements) -> Iterator[Response]:
    uses = ((use, point) for point in data.folder.plan["points"] for use in point["uses"] if "origin" not in use)
    for own in grouped(uses, lambda one: (one[0]["suite"], one[0]["sweep"], _load(one[0]))).values():
        points = {use["varied"][SETTING]: point for use, point in own}
        metrics = (name for name in data.main_metrics(list(points.values())) if data.meanings[name].better)
        yield from (Response(_load(own[0][0]), metric, points) for metric in metrics)


def _verdict(effect: Effect | None, margin: float, better: str | None) -> str:
    if effect and -margin < effect.low and effect.high < margin:
        return NEGLIGIBLE
    if not effect or effect.low <= 0 <= effect.high:
        return UNKNOWN
    return BETTER if (effect.percent > 0) == (better == HIGHER) else WORSE


class Screening:
    def __init__(self, data: Measurements) -> None:
        tuning = data.folder.manifest["settings"]["tuning"]
        self.data, self.factors, self.left_out = data, tuning["factors"], tuning["left_out"]
        self.margin, responses = tuning["margin"], list(_responses(data))
        self.findings = [
            one for response in responses for one in self._of(response, tuning["settings"], len(responses))
        ]

    def _of(self, response: Response, settings: dict[str, Parameters], responses: int) -> Iterator[Finding]:
        rows, values = [], []
        for name, point in response.points.items():
            measured = self.data.cell(point, response.metric).values
            rows += [[levels.index(settings[name][factor]) for factor, levels in self.factors.items()]] * len(measured)
            values += measured
        found = effects(rows, values, responses * len(self.factors))
        for at, factor in enumerate(self.factors):
            effect = found[at] if found else None
            yield Finding(
                factor, response, effect, _verdict(effect, self.margin, self.data.meanings[response.metric].better)
            )

    def _verdicts(self, factor: str) -> set[str]:
        return {one.verdict for one in self.findings if one.factor == factor}

    @property
    def best(self) -> Parameters:
        """A factor has a best value only if that is better for some point, and worse for none."""
        shown = {factor: self._verdicts(factor) & {BETTER, WORSE} for factor in self.factors}
        return {factor: self.factors[factor][BETTER in own] for factor, own in shown.items() if len(own) == 1}

    def _change(self, factor: str) -> str:
        return "{} from {} to {}".format(factor, *self.factors[factor])

    def _that_matter(self) -> Iterator[str]:
        shown = [(one, one.effect) for one in self.findings if one.effect and one.verdict in (BETTER, WORSE)]
        for (first, effect), *_ in grouped(
            sorted(shown, key=lambda one: -abs(one[1].percent)), lambda one: one[0].factor
        ).values():
            label = self.data.meanings[first.response.metric].label
            both = "" if first.factor in self.best else MIXED
            yield (
                f"Changing {self._change(first.factor)} makes the {label} of {first.response.load} {first.verdict}: "
                f"{effect.percent:+.1f}% ({effect.low:+.1f}% to {effect.high:+.1f}%).{both}"
            )

    def sentences(self) -> Iterator[str]:
        yield from list(self._that_matter()) or ["No factor is shown to matter."]
        rest = [factor for factor in self.factors if not self._verdicts(factor) & {BETTER, WORSE}]
        if small := [factor for factor in rest if self._verdicts(factor) == {NEGLIGIBLE}]:
            yield f"No difference worth having ({self.margin:g}% or more) comes from {formatting.listing(small)}."
        if open_ := [factor for factor in rest if factor not in small]:
            yield f"The data cannot tell whether {formatting.listing(open_)} would matter. More testbed_repeats may."
        yield from (f"{factor} is left out. {why}" for factor, why in self.left_out.items())

    def gains(self) -> Iterator[str]:
        """They are measured with fresh repeats, because the best of many settings owes some of its lead to luck."""
        check = RunFolder(self.data.folder.path / CHECK)
        if not self.best:
            return
        setting = formatting.listing(f"{name}={value}" for name, value in self.best.items())
        if (
            not (check.path / "manifest.json").exists()
            or check.manifest["settings"]["tuning"]["settings"]["tuned"] != self.best
        ):
            yield f"The best setting is {setting}. Its gain has not been measured yet."
            return
        yield f"The best setting is {setting}. It was measured anew against the hosts as they were."
        (data,) = by_pair(check)
        responses = list(_responses(data))
        for one in responses:
            meaning, (old, new) = (
                data.meanings[one.metric],
                (data.cell(one.points[name], one.metric) for name in ("found", "tuned")),
            )
            subject = f"{meaning.label} of {one.load}"
            found = between(
                Side(old, old.values), Side(new, new.values), len(responses), one.points["found"]["estimated_seconds"]
            )
            if not found:
                yield f"The {subject} has too few repeats to show a gain."
                continue
            amounts = " against ".join(formatting.amount(one.mean, meaning) for one in (new, old))
            evidence = f"({amounts}{interval_in_words(found)})"
            if found.is_shown:
                way = BETTER if (new.mean > old.mean) == (meaning.better == HIGHER) else WORSE
                yield f"With it, the {subject} is {way}: {100 * (new.mean / old.mean - 1):+.1f}% {evidence}."
            else:
                yield f"With it, no change of the {subject} is shown {evidence}."

    def sections(self) -> Iterator[Section]:
        for number, own in enumerate(grouped(self.findings, lambda one: one.response[:2]).values(), start=1):
            load, metric, _ = own[0].response
            label = self.data.meanings[metric].label
            title, known = (
                f"The {label} of {load}",
                [(one.factor, *one.effect, one.verdict) for one in own if one.effect],
            )
            rows = [Row(self._change(one.factor), "", "", [_shown(one.effect), Shown(one.verdict)]) for one in own]
            chart = (
                Effects(title, f"Change of the {label}, in %", known, self.margin, self.data.emulated)
                if known
                else None
            )
            yield Section(
                "tuning",
                title,
                [Table("Change of", ["Effect", "Verdict"], rows)],
                NOTE,
                chart,
                id=f"effects-{number:02}",
            )


def _shown(effect: Effect | None) -> Shown:
    if not effect:
        return Shown("too few settings have a number", gap=True)
    return Shown(f"{effect.percent:+.1f}%", f"{effect.low:+.1f}% to {effect.high:+.1f}%")
