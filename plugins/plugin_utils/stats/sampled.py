"""What the profile adaptive has reached on one pair: each sampled point's estimates, and each series' pace."""

from datetime import datetime
from typing import NamedTuple

from ..model.grouping import grouped
from ..model.records import Point
from ..results.measurements import Measurement
from .precision import Estimate, Repeats, estimates

# A point's id, a direction and a metric.
Key = tuple[str, str, str]


class Settling(NamedTuple):
    """Of one series."""

    # The index of the pace that it needs.
    pace: int
    # Whether its probes have shown that this pace is long enough.
    is_checked: bool
    repeats: list[Measurement]


def _estimates(measured: list[Measurement]) -> dict[Key, Estimate]:
    pools: dict[str, dict[Key, Repeats]] = {}
    for one in measured:
        for row in (*one.result["metrics"], *one.result.get("totals", [])):
            if not row.get("part"):
                key = one.point["id"], row["direction"], row["metric"]
                own = pools.setdefault(row["metric"], {}).setdefault(key, Repeats([], []))
                own.values.append(row["value"])
                own.times.append(datetime.fromisoformat(one.result["started"]).timestamp())
    return {key: found for pool in pools.values() for key, found in estimates(pool).items()}


def _settling(repeats: list[Measurement]) -> Settling:
    pace = max((one.result.get("pace", 0) for one in repeats if not one.result.get("probe")), default=0)
    is_longest = all(pace >= len(one.point["paces"]) - 1 for one in repeats)
    return Settling(pace, is_longest or any(one.result.get("pace", 0) > pace for one in repeats), repeats)


def is_sampled(point: Point) -> bool:
    return "paces" in point


class Sampling:
    """It takes the measurements that have numbers. It is empty if none is of a sampled point."""

    def __init__(self, measured: list[Measurement]) -> None:
        sampled = [one for one in measured if is_sampled(one.point)]
        by_series = grouped(sampled, lambda one: "{suite}/{series}".format_map(one.point["uses"][0]))
        self.series = {name: _settling(some) for name, some in by_series.items()}
        # The points of a slow series that were measured only before that was known.
        self.too_short = {
            point
            for series in self.series.values()
            for point, own in grouped(series.repeats, lambda one: one.point["id"]).items()
            if all(one.result.get("pace", 0) < series.pace for one in own)
        }
        self.estimates = _estimates(sampled)
