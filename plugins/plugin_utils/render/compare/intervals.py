"""Draws changes with their intervals."""

from matplotlib.figure import Figure as Canvas

from ...analysis.compare.changes import BETTER, WORSE, Change
from ...analysis.styles import PALETTE
from ..svg import TITLE_HEIGHT, WIDTH, Chart, drawing, finish, short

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
            axes.plot(middle, row, "o", color=color, markersize=4)
            if change.test:
                ends = [change.percent(end) or 0 for end in (change.test.low, change.test.high)]
                axes.plot(ends, [row, row], "|-", color=color, markersize=6)
            axes.text(1.02, row, change.verdict, color=color, va="center", transform=axes.get_yaxis_transform())
        axes.set_yticks(range(len(shown)), [short(f"{one.metric}: {one.name}".rstrip(": "), 64) for one in shown])
        axes.set_ylim(len(shown), -1)
        # The interval of two repeats can be many times the baseline, and would flatten all the others.
        axes.set_xlim(right=min(axes.get_xlim()[1], 100 + 2 * max(abs(one.change_percent or 0) for one in shown)))
        axes.set_xlim(left=max(axes.get_xlim()[0], min(-100, *(1.1 * (one.change_percent or 0) for one in shown))))
        axes.set_xlabel("Change in % of the baseline, with its 95% interval")
        axes.grid(axis="x")
        return finish(canvas, "Changes")
