"""Finds the steps in a series of runs' means, against the noise between those runs."""

import math
import statistics
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import scipy

FALSE_ALARMS = 0.05
MOST_STEPS = 5
# The noise is judged by the runs that the levels leave over.
LEAST_FREEDOM = 3
FEWEST_RUNS = LEAST_FREEDOM + 2
# Runs that agree to the last digit were rounded, and a smaller step is of no use to anyone.
LEAST_NOISE, LEAST_STEP = 0.001, 0.01


class LevelChange(NamedTuple):
    # The first run of the new level.
    place: int
    before: float
    after: float


def _best_cuts(values: list[float], most: int) -> list[list[int]]:
    """For each number of steps up to `most`, the places that leave the least squared error around the levels."""
    count = len(values)
    sums, squares = (np.concatenate([[0], np.cumsum(np.array(values) ** power)]) for power in (1, 2))
    lengths = np.arange(count + 1) - np.arange(count + 1)[:, None]
    errors = squares - squares[:, None] - (sums - sums[:, None]) ** 2 / np.maximum(lengths, 1)
    errors[lengths <= 0] = math.inf
    best, cuts, found = errors[0], [list[int]() for _ in range(count + 1)], []
    for _ in range(most):
        totals = best[:, None] + errors
        best, cuts = totals.min(axis=0), [[*cuts[start], int(start)] for start in totals.argmin(axis=0)]
        found.append(cuts[count])
    return found


def _is_beyond_noise(logs: list[float], cuts: list[int], alpha: float) -> bool:
    levels = [logs[start:end] for start, end in pairwise([0, *cuts, len(logs)])]
    freedom = len(logs) - len(levels)
    means = list(map(statistics.fmean, levels))
    squares = sum((log - mean) ** 2 for level, mean in zip(levels, means, strict=True) for log in level)
    noise = max(math.sqrt(squares / freedom), LEAST_NOISE)
    # The places were chosen as the best of many, and each further step gives more to choose from.
    needed = -float(scipy.special.stdtrit(freedom, alpha / 2 / (len(logs) - 1) / 2 ** len(cuts)))
    return all(
        abs(statistics.fmean(new) - statistics.fmean(old))
        > max(needed * noise * math.sqrt(1 / len(old) + 1 / len(new)), LEAST_STEP)
        for old, new in pairwise(levels)
    )


def can_tell(values: list[float]) -> bool:
    return len(values) >= FEWEST_RUNS and min(values) > 0


def steps_in(values: list[float], series: int = 1) -> list[LevelChange]:
    """Among as many series as are looked at, noise alone shows a step in about one of twenty looks."""
    if not can_tell(values):
        return []
    logs = [math.log(value / values[0]) for value in values]
    candidates = _best_cuts(logs, min(len(values) - 1 - LEAST_FREEDOM, MOST_STEPS))
    cuts = next((one for one in reversed(candidates) if _is_beyond_noise(logs, one, FALSE_ALARMS / series)), [])
    levels = [statistics.fmean(values[start:end]) for start, end in pairwise([0, *cuts, len(values)])]
    return [LevelChange(place, *around) for place, around in zip(cuts, pairwise(levels), strict=True)]
