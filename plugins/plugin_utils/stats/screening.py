"""The effects of factors that were switched together, by least squares on the logarithms of what was measured."""

import math
from typing import NamedTuple

import numpy as np

from .means import quantile

# That any of a screening's intervals misses. The rest of 5% is kept in hand for noise that is not normal.
RISK = 0.03
LEAST_FREEDOM = 3
# As a share of the mean. Measurements that agree better than this do so by rounding.
LEAST_SCATTER = 0.001


class Effect(NamedTuple):
    """The change from a factor's first value to its second, in percent."""

    percent: float
    low: float
    high: float


def effects(rows: list[list[int]], values: list[float], intervals: int) -> list[Effect] | None:
    """`rows` have each measurement's levels, 0 or 1. The risk is divided among `intervals`.

    What pairs of factors do together counts as noise. Returns None if too few measurements are left to tell.
    """
    matrix = np.array([[1, *row] for row in rows], dtype=float)
    if not rows or min(values) <= 0:
        return None
    freedom = len(rows) - matrix.shape[1]
    if freedom < LEAST_FREEDOM or np.linalg.matrix_rank(matrix) < matrix.shape[1]:
        return None
    shifts, (squares,), *_ = np.linalg.lstsq(matrix, np.log(values), rcond=None)
    scatter = max(math.sqrt(squares / freedom), LEAST_SCATTER)
    margins = quantile(freedom, RISK / intervals) * scatter * np.sqrt(np.diag(np.linalg.inv(matrix.T @ matrix)))
    return [
        Effect(*(100 * math.expm1(log) for log in (shift, shift - margin, shift + margin)))
        for shift, margin in zip(shifts[1:], margins[1:], strict=True)
    ]
