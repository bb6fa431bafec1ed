"""Samples from one boot share its luck, such as where memory and interrupts fell. They are not independent boots."""

from collections.abc import Iterable

from .means import means_by


def by_boot(samples: Iterable[tuple[str, float]]) -> dict[str, float] | None:
    """Returns each boot's mean, or None if there was only one boot, which says nothing about other boots."""
    means = means_by(samples)
    return means if len(means) > 1 else None
