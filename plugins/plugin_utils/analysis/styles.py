"""A series' colour and marker, the same in every figure."""

from collections import Counter
from typing import NamedTuple


class Style(NamedTuple):
    color: str
    marker: str


# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness, with grey for their yellow,
# which is lost on white. The markers keep the series apart in a black and white print.
PALETTE = {
    "blue": Style("#0072b2", "o"),
    "vermilion": Style("#d55e00", "s"),
    "green": Style("#009e73", "D"),
    "orange": Style("#e69f00", "P"),
    "purple": Style("#cc79a7", "X"),
    "sky": Style("#56b4e9", "p"),
    "black": Style("#000000", ">"),
    "gray": Style("#888888", "h"),
}
# For a curve that is not drawn.
PLAIN = PALETTE["black"]
# For the parts of a mixed load, which share its colour.
PART_MARKERS = {"read": "^", "write": "v", "backward": "^", "forward": "v"}


def styles_of(groups: list[list[str]], declared: dict[str, str]) -> dict[str, Style]:
    """A series without a colour of its own takes the one that is rarest among those that it is drawn with.

    `groups` has the series of each figure.
    """
    colors = dict(declared)
    for series in dict.fromkeys(name for group in groups for name in group):
        if series not in colors:
            neighbours = {name for group in groups if series in group for name in group}
            taken = Counter(colors[name] for name in neighbours if name in colors)
            colors[series] = min(PALETTE, key=lambda color: taken[color])
    return {series: PALETTE[color] for series, color in colors.items()}
