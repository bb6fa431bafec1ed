"""Bins for a histogram's chart and table."""

import numpy as np

from ..analysis.figures import Figure
from ..analysis.measurements import Cell
from ..model.metrics import LATENCIES


def _distribution(cell: Cell) -> tuple[list[float], list[int]]:
    """Returns values and their weights: those of the operations if the cell has them, and otherwise the repeats."""
    if cell.histogram:
        return list(cell.histogram), list(cell.histogram.values())
    return cell.values, [1] * len(cell.values)


def bin_edges(figure: Figure, bins: int) -> list[float]:
    cells = [cell for curve in figure.curves for cell in (*curve.cells.values(), *curve.beside.values())]
    values = [value for cell in cells for value in _distribution(cell)[0]]
    least, most = 0.99 * min(values), 1.01 * max(values) or 1
    spacing = np.geomspace if figure.metric == LATENCIES and least else np.linspace
    return [float(edge) for edge in spacing(least, most, bins + 1)]


def shares(cell: Cell, edges: list[float]) -> list[float]:
    """Returns the percentage that falls in each bin."""
    values, weights = _distribution(cell)
    return [100 * float(count) / sum(weights) for count in np.histogram(values, edges, weights=weights)[0]]
