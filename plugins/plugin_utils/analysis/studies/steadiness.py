"""The evidence for steady state: each round's rate, with the window that SNIA's rule is applied to."""

from collections.abc import Iterator

from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.ticker import MaxNLocator

from ...model.phases import GRID, PRECONDITION, ROUNDS
from ...plan.procedures import ProcedureRules
from ...render.charts import EMULATED
from ...render.sections import DetailSection
from ...render.svg import TITLE_HEIGHT, WIDTH, Chart, drawing, finish, short
from ...render.tables import Row, Shown, Table
from ...results.chains import SteadyStateRounds, rate_of
from ...results.steady_state import MOST_DRIFT, MOST_RANGE
from .. import formatting
from ..measurements import Measurements
from .procedures import ChainGroup, MeasuredChain

TITLES = {PRECONDITION: "preconditioning with writes", GRID: "the grid's heaviest load", ROUNDS: "the stream"}
# In inches.
PANEL_HEIGHT, FOOT = 1.9, 0.2
ACROSS = 2
# A chain's rounds in one repeat, with their label.
Panel = tuple[str, MeasuredChain, SteadyStateRounds]


def _verdict(rounds: SteadyStateRounds) -> str:
    return "steady" if rounds.steady else "NOT STEADY" if rounds.over else "unfinished"


def _panel(axes: Axes, label: str, chain: MeasuredChain, rounds: SteadyStateRounds) -> None:
    rates, window = list(map(rate_of, rounds.results)), rounds.window
    axes.plot(range(1, len(rates) + 1), rates, color=chain.style.color, marker=chain.style.marker)
    if window:
        ends, half = [len(rates) - window.size + 1, len(rates)], window.mean * MOST_RANGE / 2
        axes.fill_between(ends, window.mean - half, window.mean + half, color="#dddddd", linewidth=0)
        axes.plot(ends, [window.mean * (1 + side * window.drift / 2) for side in (-1, 1)], "--", color="#222222")
    axes.set_title(f"{short(label, 40)}: {_verdict(rounds)}", loc="left", fontsize=9)
    axes.set(
        xlabel="Round", ylabel=formatting.quantity("iops"), xlim=(0.5, len(rates) + 0.5), ylim=(0, 1.2 * max(rates))
    )
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.yaxis.set_major_formatter(lambda value, _: f"{value:,.0f}" if value >= 10 else f"{value:g}")
    axes.grid(axis="y")


def _chart(title: str, panels: list[Panel], emulated: bool) -> Chart:
    rows = -(-len(panels) // ACROSS)
    height = TITLE_HEIGHT + rows * PANEL_HEIGHT + FOOT
    with drawing():
        canvas = Canvas((WIDTH, height))
        for index, panel in enumerate(panels):
            row, column = divmod(index, ACROSS)
            left, bottom = column * WIDTH / ACROSS + 0.95, FOOT + (rows - 1 - row) * PANEL_HEIGHT + 0.45
            size = ((WIDTH / ACROSS - 1.1) / WIDTH, (PANEL_HEIGHT - 0.75) / height)
            _panel(canvas.add_axes((left / WIDTH, bottom / height, *size)), *panel)
        canvas.text(0.95 / WIDTH, 0.06 / height, (EMULATED if emulated else ""), fontsize=8, color="#8a3b00")
        return finish(canvas, title)


def _row(label: str, chain: MeasuredChain, rounds: SteadyStateRounds) -> Row:
    window = rounds.window
    found = [formatting.number(window.mean), f"{window.range:.1%}", f"{window.drift:+.1%}"] if window else ["–"] * 3
    return Row(label, "", chain.style.color, list(map(Shown, [str(len(rounds.results)), *found, _verdict(rounds)])))


def _note(size: int) -> str:
    rule = (
        f"Steady: over the last {size} rounds, the range is at most {MOST_RANGE:.0%} of their mean (the grey band's "
        f"height), and the fitted line (dashed) rises or falls by at most {MOST_DRIFT:.0%} of it."
    )
    return rule + (f" SNIA's rule takes {ProcedureRules.window} rounds." if size != ProcedureRules.window else "")


def detail_sections(data: Measurements, group: ChainGroup) -> Iterator[DetailSection]:
    several = len(data.folder.repeats) > 1
    for phase, context in TITLES.items():
        panels = [
            (chain.label + (f", repeat {repeat}" if several else ""), chain, phases[phase])
            for chain in group.all
            for repeat, phases in chain.rounds.items()
            if phase in phases and phases[phase].results
        ]
        if panels:
            title = f"{group.name}: steady state of {context}"
            columns = ["Rounds", "Mean", "Range", "Drift", "Verdict"]
            table = Table(f"{formatting.quantity('iops')} in the window", columns, [_row(*panel) for panel in panels])
            note = _note(panels[0][1].of_phase(phase)[0]["chain"]["window"])
            yield DetailSection(group.suite, title, [table], note, _chart(title, panels, data.emulated))
