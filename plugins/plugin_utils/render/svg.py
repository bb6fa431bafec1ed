"""What all charts share: their look, and their way into a file and a page."""

import contextlib
import html
import io
import re
import warnings
from collections.abc import Iterator
from typing import NamedTuple

import matplotlib.style
from markupsafe import Markup
from matplotlib.figure import Figure as Canvas

from ..analysis import formatting

# In inches.
WIDTH, TITLE_HEIGHT = 9.0, 0.4
# In every chart, and so the sign that a file may be replaced.
CREATOR = "rpma.testbed"
EMULATED = "EMULATED: these numbers say nothing about hardware."
SETTINGS = {
    # Text stays text: it can be searched and edited, and $ starts no formula.
    "svg.fonttype": "none",
    "text.parse_math": False,
    "font.sans-serif": ["DejaVu Sans"],
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#666666",
    "axes.axisbelow": True,
    "grid.color": "#e2e2e2",
    "lines.linewidth": 1.5,
    "lines.markersize": 5.5,
    "legend.frameon": False,
    "svg.hashsalt": "rpma.testbed",
}


class Chart(NamedTuple):
    svg: str
    height: float

    def inline(self, label: str) -> Markup:
        """Without the title, which the page has as a heading, and without the ids that all charts share."""
        body = re.sub(r'<g id="(?!title")[^"]*"', "<g", self.svg.partition("<svg")[2].partition(">")[2])
        body = re.sub(r'<g id="title">.*?</g>|<metadata>.*?</metadata>', "", body, flags=re.DOTALL)
        view = f"0 {72 * TITLE_HEIGHT:g} {72 * WIDTH:g} {72 * (self.height - TITLE_HEIGHT):g}"
        return Markup(f'<svg viewBox="{view}" role="img" aria-label="{html.escape(label)}">{body}')


def short(text: str, width: int) -> str:
    text = " ".join(formatting.printable(text).split())
    return text if len(text) <= width else f"{text[: width - 1]}…"


@contextlib.contextmanager
def drawing() -> Iterator[None]:
    """The user's own matplotlibrc has no say."""
    with matplotlib.style.context(["default", SETTINGS]), warnings.catch_warnings():
        # The viewer draws the text, with fonts of its own.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


def finish(canvas: Canvas, title: str) -> Chart:
    height = canvas.get_figheight()
    canvas.text(0.01, 1 - 0.27 / height, short(title, 100), fontsize=10.5, fontweight="bold", gid="title")
    text = io.StringIO()
    canvas.savefig(text, format="svg", metadata={"Date": None, "Creator": CREATOR})
    return Chart(formatting.printable(text.getvalue()), height)
