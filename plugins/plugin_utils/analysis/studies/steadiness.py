"""The evidence for steady state: each round's rate, with the window that SNIA's rule is applied to."""

from collections.abc import Iterator

from ...model.phases import GRID, PRECONDITION, ROUNDS
from ...model.suite import ProcedureRules
from ...results.procedures import SteadyStateRounds, rate_of
from ...results.steady_state import MOST_DRIFT, MOST_RANGE
from .. import formatting
from ..measurements import Measurements
from ..records import Rounds, RoundsPanel, Row, Section, Shown, Table
from ..styles import Style
from .procedures import ProcedureGroup

TITLES = {PRECONDITION: "preconditioning with writes", GRID: "the grid's heaviest load", ROUNDS: "the stream"}
COLUMNS = ["Rounds", "Mean", "Range", "Drift", "Verdict"]


def _panel_and_row(label: str, style: Style, rounds: SteadyStateRounds) -> tuple[RoundsPanel, Row]:
    rates, drawn, numbers = list(map(rate_of, rounds.results)), None, ["–"] * 3
    verdict = "steady" if rounds.steady else "NOT STEADY" if rounds.over else "unfinished"
    if window := rounds.window:
        band, line = ([window.mean * (1 + side * span / 2) for side in (-1, 1)] for span in (MOST_RANGE, window.drift))
        drawn = [len(rates) - window.size + 1, len(rates)], band, line
        numbers = [formatting.number(window.mean), f"{window.range:.1%}", f"{window.drift:+.1%}"]
    row = Row(label, "", style.color, list(map(Shown, [str(len(rates)), *numbers, verdict])))
    return RoundsPanel(label, verdict, style, rates, drawn), row


def _note(size: int) -> str:
    rule = (
        f"Steady: over the last {size} rounds, the range is at most {MOST_RANGE:.0%} of their mean (the grey band's "
        f"height), and the fitted line (dashed) rises or falls by at most {MOST_DRIFT:.0%} of it."
    )
    return rule + (f" SNIA's rule takes {ProcedureRules.window} rounds." if size != ProcedureRules.window else "")


def detail_sections(data: Measurements, group: ProcedureGroup) -> Iterator[Section]:
    for phase, context in TITLES.items():
        found = [
            (one, *_panel_and_row(data.with_repeat(one.label, repeat), one.style, phases[phase]))
            for one in group.all
            for repeat, phases in one.rounds.items()
            if phase in phases and phases[phase].results
        ]
        if found:
            procedures, panels, rows = zip(*found, strict=True)
            title, quantity = f"{group.name}: steady state of {context}", data.quantity("iops")
            table = Table(f"{quantity} in the window", COLUMNS, list(rows))
            note = _note(procedures[0].of_phase(phase)[0]["chain"]["window"])
            yield Section(group.suite, title, [table], note, Rounds(title, quantity, list(panels), data.emulated))
