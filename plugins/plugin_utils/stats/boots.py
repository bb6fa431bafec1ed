"""Samples from one boot share its luck, such as where memory and interrupts fell. They are not independent boots."""

import statistics
from collections.abc import Iterable


def by_boot(samples: Iterable[tuple[str, float]]) -> dict[str, float] | None:
    """Returns each boot's mean, or None if there was only one boot, which says nothing about other boots."""
    boots: dict[str, list[float]] = {}
    for boot, value in samples:
        boots.setdefault(boot, []).append(value)
    return {boot: statistics.fmean(values) for boot, values in boots.items()} if len(boots) > 1 else None
