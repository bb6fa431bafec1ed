"""What the profile adaptive has reached on one pair: each sampled point's estimates, and each series' pace."""

from collections.abc import Iterable

from ..model.grouping import grouped
from ..model.records import Plan, Point
from ..model.sampling import Repeat, is_sampled, repeat_of, series_of
from ..results.measurements import Measurement
from .precision import Estimate, Repeats, estimates
from .settling import long_enough, settling_of

# A point's id, a direction and a metric.
Key = tuple[str, str, str]


def estimates_of(points: Iterable[tuple[Point, list[Repeat]]]) -> dict[Key, Estimate]:
    """Takes each point with its repeats. The scheduler and the report both ask here, so that they agree."""
    pools: dict[tuple[str, str], dict[Key, Repeats]] = {}
    for point, repeats in points:
        for one in repeats:
            for (direction, metric), value in one.values.items():
                pool = pools.setdefault((point["tool"], metric), {})
                found = pool.setdefault((point["id"], direction, metric), Repeats([], []))
                found.values.append(value)
                found.times.append(one.began)
    return {key: found for pool in pools.values() for key, found in estimates(pool).items()}


class Sampling:
    """It takes the measurements that have numbers. It is empty if none is of a sampled point."""

    def __init__(self, plan: Plan, measured: list[Measurement]) -> None:
        by_point = grouped((one for one in measured if is_sampled(one.point)), lambda one: one.point["id"])
        repeats = {point: [repeat_of(one.result) for one in own] for point, own in by_point.items()}
        self.points = grouped(filter(is_sampled, plan["points"]), series_of) if repeats else {}
        self.series = {
            name: settling_of([(one, repeats.get(one["id"], [])) for one in points], plan["sampling"]["precision"])
            for name, points in self.points.items()
            if any(one["id"] in repeats for one in points)
        }
        # The points of a slow series that still count repeats from before that was known.
        self.too_short = {
            point["id"]
            for name, series in self.series.items()
            for point in self.points[name]
            if (own := repeats.get(point["id"])) and long_enough(point, own, series.pace) != own
        }
        self.estimates = estimates_of((own[0].point, repeats[point]) for point, own in by_point.items())
