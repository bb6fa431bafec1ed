"""Draws changes with their intervals."""

from matplotlib.figure import Figure as Canvas

from ..report.styles import PALETTE
from ..report.svg import TITLE_HEIGHT, WIDTH, Chart, drawing, finish, short
from .verdicts import BETTER, WORSE, Change

MOST_ROWS = 24
# In inches.
ROW, BELOW, LABELS, VERDICTS = 0.22, 0.55, 4.4, 1.1
COLORS = {BETTER: PALETTE["blue"].color, WORSE: PALETTE["vermilion"].color}


def draw_intervals(changes: list[Change]) -> Chart | None:
    """Draws every key if there are few, and otherwise the largest changes."""
    shown = [change for change in changes if change.change_percent is not None]
    if len(shown) > MOST_ROWS:
        shown = sorted((one for one in shown if one.changed), key=lambda one: -abs(one.change_percent or 0))[:MOST_ROWS]
    if not shown:
        return None
    plot = ROW * (len(shown) + 1)
    height = TITLE_HEIGHT + plot + BELOW
    with drawing():
        canvas = Canvas((WIDTH, height))
        axes = canvas.add_axes((LABELS / WIDTH, BELOW / height, 1 - (LABELS + VERDICTS) / WIDTH, plot / height))
        axes.axvline(0, color="#666666", linewidth=0.8)
        for row, change in enumerate(shown):
            color, middle = COLORS.get(change.verdict, PALETTE["gray"].color), change.change_percent or 0
            width = change.percent(change.test.high - change.test.low) if change.test else None
            axes.errorbar(middle, row, xerr=width and width / 2, fmt="o", color=color, capsize=3, markersize=4)
            axes.text(1.02, row, change.verdict, color=color, va="center", transform=axes.get_yaxis_transform())
        axes.set_yticks(range(len(shown)), [short(f"{one.metric}: {one.name}".rstrip(": "), 64) for one in shown])
        axes.set_ylim(len(shown), -1)
        axes.set_xlabel("Change in % of the baseline, with its 95% interval")
        axes.grid(axis="x")
        return finish(canvas, "Changes")
