"""What the repeats of a point say together. summary.csv and all of the report take their means and intervals here."""

import math
import statistics
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from ...module_utils.base.problem import Problem
from ..model.grouping import grouped
from ..model.metrics import percentile_of, samples_needed
from ..model.records import Histogram
from ..model.sampling import is_sampled
from ..results.combine import of_direction
from ..results.folder import RunFolder
from ..results.measurements import Measurement
from ..results.samples import Sample, by_repeats
from ..stats.means import Interval, interval_of_mean
from ..stats.percentiles import Pool
from ..stats.precision import Estimate, Repeats, estimates
from ..stats.sampled import Sampling


class Summary(NamedTuple):
    """One metric of one point, in one direction."""

    # For a percentile with histograms, it is that of all the repeats' operations.
    mean: float
    interval: Interval | None = None
    # It is set where a test of the repeats' own values would mislead: for a sampled point, and a pooled percentile.
    estimate: Estimate | None = None
    is_sampled: bool = False
    # Of a percentile, the operations that it rests on, if the tool counts them. Unless pooled, the least of a repeat.
    operations: int | None = None


def plain(values: list[float]) -> Summary:
    """Student's interval holds for repeats whose number was fixed beforehand."""
    if len(values) < 2:
        return Summary(values[0] if values else math.nan)
    return Summary(statistics.fmean(values), interval_of_mean(values))


def plain_estimate(values: list[float]) -> Estimate:
    mean, count = statistics.fmean(values), len(values)
    return Estimate(mean, statistics.stdev(values) / math.sqrt(count) / (abs(mean) or 1), count - 1, 0, count)


def over_boots(estimate: Estimate, means: list[float]) -> Estimate:
    """Takes each boot's mean. Repeats of one boot share its luck, which would be taken for the effect of their side."""
    if not 1 < len(means) < estimate.repeats:
        return estimate
    boots = plain_estimate(means)
    return estimate._replace(error=max(estimate.error, boots.error), df=boots.df)


def is_few(metric: str, operations: float | None) -> bool:
    return operations is not None and operations < samples_needed(metric)


def _key(repeats: Sequence[Sample]) -> tuple[object, ...]:
    return repeats[0].point["id"], repeats[0].part, repeats[0].metric, *((one.repeat, one.direction) for one in repeats)


class Summaries:
    """Those of one pair. It takes the measurements that have numbers, and their samples."""

    def __init__(self, folder: RunFolder, measured: list[Measurement], samples: list[Sample]) -> None:
        self._folder = folder
        # The files that were needed and could not be read, as the cause for each point.
        self.unreadable: dict[str, str] = {}
        self._measured = grouped(measured, lambda one: one.point["id"])
        poolable = (one for one in samples if one.few is not None and not one.part and percentile_of(one.metric))
        self._percentiles = grouped(poolable, lambda one: one.point["id"])
        self._known: dict[tuple[object, ...], Summary] = {}
        self.sampling = Sampling(folder.plan, measured)

    def of(self, repeats: list[Sample]) -> Summary:
        """Takes the samples that differ only in their repeat."""
        point, key = repeats[0].point["id"], _key(repeats)
        if repeats[0].few is not None and len(repeats) > 1 and point in self._percentiles:
            self._pool(point)
        if key not in self._known:
            self._known[key] = self._of_own_values(repeats)
        return self._known[key]

    def leaves_out(self, metric: str, operations: float | None) -> bool:
        """Whether a percentile gets no number. In a run whose times were fixed beforehand, it is only marked."""
        return is_few(metric, operations) and "sampling" in self._folder.plan

    def histograms(self, point: str) -> dict[int, dict[str, Histogram]]:
        """Reads them by repeat and direction. They are too large to keep for all points."""
        found = {}
        for one in self._measured.get(point, []):
            try:
                found[one.repeat] = one.histograms(self._folder)
            except Problem as problem:
                self.unreadable[point] = problem.cause
        return found

    def _of_own_values(self, repeats: list[Sample]) -> Summary:
        counts = [one.operations for one in repeats if one.operations is not None]
        first, found = repeats[0], plain([one.value for one in repeats])._replace(operations=min(counts, default=None))
        if first.point["id"] in self.sampling.too_short:
            return found._replace(interval=None)
        if not (is_sampled(first.point) and found.interval):
            return found
        estimate = self.sampling.estimates.get((first.point["id"], first.direction, first.metric))
        if first.part or not estimate or estimate.repeats != len(repeats):
            # The scheduler has no estimate of these numbers, such as one initiator's. So they are a pool of their own.
            times = [datetime.fromisoformat(one.columns["started"]).timestamp() for one in repeats]
            estimate = estimates({"": Repeats([one.value for one in repeats], times)})[""]
        return found._replace(interval=estimate.interval, estimate=estimate, is_sampled=True)

    def _pool(self, point: str) -> None:
        """Works out all of a point's percentiles, so that its histograms are read once."""
        stored, pools = self.histograms(point), dict[tuple[object, ...], Pool]()
        for repeats in by_repeats(self._percentiles.pop(point)):
            own = [of_direction(stored.get(one.repeat, {}), one.direction) for one in repeats]
            if len(own) > 1 and all(own):
                place = repeats[0].direction, *(one.repeat for one in repeats)
                pool = pools[place] = pools.get(place) or Pool(own)
                found = self._of_own_values(repeats)
                level = percentile_of(repeats[0].metric) or 0
                estimate, interval = pool.percentile(
                    level, found.estimate or plain_estimate([one.value for one in repeats])
                )
                found = found._replace(mean=estimate.mean, operations=pool.operations)
                self._known[_key(repeats)] = (
                    found._replace(interval=interval, estimate=estimate) if found.interval else found
                )
