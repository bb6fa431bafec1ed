"""Tests the points of adaptive runs by the runs' own estimates, which allow for stopping early and for drift."""

import math
import statistics
from collections.abc import Sequence

from ...stats.means import quantile
from ...stats.precision import Contrast, contrast
from ..summaries import plain_estimate
from .changes import Change
from .sources import meaning_of

# A precision is worth resuming for if it is at most this share of the present one.
TIGHTER = 0.8
# In percent. Beyond this, an interval is mostly the drift that a whole run shares.
TIGHTEST = 0.7


def contrast_of(change: Change) -> Contrast | None:
    """Returns None unless a side has an estimate, and both have two repeats and a mean above zero."""
    if not any(change.estimates) or change.samples < 2:
        return None
    base, other = change.estimates
    return contrast(
        base or plain_estimate([*change.baseline.values()]), other or plain_estimate([*change.candidate.values()])
    )


def shared_by(contrasts: Sequence[Contrast]) -> Contrast:
    """Returns the mean shift of several keys. Their scatter averages out, but a drift that they share does not."""
    variance = sum(one.error**2 for one in contrasts)
    return Contrast(
        shift=statistics.fmean(one.shift for one in contrasts),
        error=math.sqrt(variance) / len(contrasts),
        df=variance**2 / sum(one.error**4 / one.df for one in contrasts),
        unseen=statistics.fmean(one.unseen for one in contrasts),
    )


def _aimed_at(change: Change) -> float:
    """A run stops by its main metrics. Another, such as a percentile, narrows only in step with those."""
    source = change.examples[0].source
    sampling = source.folder and source.folder.plan.get("sampling")
    return sampling["precision"] if sampling and not meaning_of(change.examples).main else math.inf


def precision_to_show(shift: float, change: Change, *alphas: float) -> float | None:
    """Returns about which testbed_precision would put a shift beyond the margins of these alphas, added up.

    It is always tighter than what the point has reached. Returns None if one run cannot reach it.
    """
    needed = shift / math.sqrt(2) * quantile(math.inf) / sum(quantile(math.inf, alpha) for alpha in alphas)
    reached = max((one.margin() for one in change.estimates if one), default=needed)
    share = min(needed / reached, TIGHTER)
    percent = math.floor(1000 * share * min(reached, _aimed_at(change))) / 10
    return percent if percent >= TIGHTEST else None


def advice(precision: float | None) -> str:
    if precision is None:
        return "No precision of one run would tell. Compare several runs a side, or choose steadier compare_metrics."
    return f"Resume each adaptive run with testbed_precision={precision:g}, which adds repeats."
