"""The rule by which a sampled point is finished."""

import math
import statistics
from typing import NamedTuple

from ..model.records import Point
from ..model.sampling import LEAST_REPEATS, USUAL_PROBES, USUAL_REPEATS, Repeat, contests, most_repeats
from ..states.variants import BOOT
from ..stats.precision import Estimate, contrast
from ..stats.sampled import estimates_of
from ..stats.settling import can_probe
from .tally import Sampled

# Those of one point's main metrics, by direction and metric.
Estimates = dict[tuple[str, str], Estimate]


class Want(NamedTuple):
    """Where one point stands."""

    # The repeats that count, how many more it will probably take, and the most that it may have.
    made: int
    more: int
    limit: int
    # The time of one repeat.
    seconds: float
    estimates: Estimates
    # A side of a comparison does not, unless the user has set the precision.
    aims_at_precision: bool

    @property
    def margin(self) -> float:
        """The widest among its main metrics. It is infinite while there is no interval."""
        return max((one.margin() for one in self.estimates.values()), default=math.inf if self.made < 2 else 0)


def _decided(sampled: Sampled, estimates: dict[str, Estimates]) -> dict[str, bool]:
    """Says of each point that is in a contest whether all its differences are shown, or are shown to be small."""
    found: dict[str, bool] = {}
    for sides in filter(sampled.tally.closed.isdisjoint, contests(sampled.points.values())):
        base, rival = (estimates.get(side, {}) for side in sides)
        # Unlike the answer, this counts on no drift to cancel, so that one which does not has time to show itself.
        contrasts = [one for key in base.keys() & rival.keys() if (one := contrast(base[key], rival[key]))]
        is_known = all(one.is_shown or one.is_within(sampled.tally.aim["margin"]) for one in contrasts)
        # Sides that share no metric, such as a read and a write, have nothing to decide.
        if contrasts or not (base and rival):
            found |= {side: found.get(side, True) and bool(contrasts) and is_known for side in sides}
    return found


def _repeats_for_percentiles(point: Point, repeats: list[Repeat], limit: int) -> int:
    """A percentile that the limit does not allow for gets no time. The report then leaves it out."""
    each = statistics.fmean([one.operations for one in repeats] or [0])
    needed = [math.ceil(operations / each) for operations in point.get("operations", []) if each]
    return max((count for count in needed if count <= limit), default=0)


def _want(sampled: Sampled, point: Point, estimates: Estimates, decided: dict[str, bool]) -> Want:
    aim, repeats, is_decided = sampled.tally.aim, sampled.counted(point), decided.get(point["id"])
    seconds = statistics.median([one.seconds for one in repeats if not one.is_probe] or [sampled.usual_seconds(point)])
    sides = len(decided) if is_decided is False else math.inf
    count, limit = len(repeats), most_repeats(aim, seconds, BOOT in point["state"], sides)
    limit = count if point["id"] in sampled.tally.closed else limit
    aims_at_precision = is_decided is None or aim["is_precision_given"]
    needed = [aim["repeats"] or LEAST_REPEATS, _repeats_for_percentiles(point, repeats, limit)]
    if count < 2:
        needed.append(USUAL_REPEATS)
    if is_decided is False:
        needed.append(count + 1)
    if aims_at_precision:
        wide = (one for one in estimates.values() if one.margin() > aim["precision"])
        needed += (max(one.repeats_for(aim["precision"], limit), count + 1) for one in wide)
    return Want(count, max(min(max(needed), limit) - count, 0), limit, seconds, estimates, aims_at_precision)


def _for_probes(sampled: Sampled, series: list[Point], wants: dict[str, Want]) -> list[Point]:
    """A series whose points are all finished goes on with a few, until its probes have a verdict."""
    own, settling = [one for one in series if one["id"] not in sampled.tally.closed], sampled.settling(series[0])
    if any(wants[one["id"]].more for one in own):
        return []
    if sampled.has_just_slowed(series[0]):
        return [one for one in own if settling.pace < len(one["paces"])][:1]
    if not settling.wants_probes:
        return []
    able = [one for one in own if can_probe(one, settling.pace) and wants[one["id"]].made < wants[one["id"]].limit]
    return sorted(able, key=lambda one: not sampled.pace_of(one)[1])[:USUAL_PROBES]


def wants_of(sampled: Sampled) -> dict[str, Want]:
    """Returns one for each point. One that is closed is at its limit."""
    estimates: dict[str, Estimates] = {}
    counted = ((point, sampled.counted(point)) for point in sampled.points.values())
    for (name, direction, metric), estimate in estimates_of(counted).items():
        estimates.setdefault(name, {})[direction, metric] = estimate
    decided = _decided(sampled, estimates)
    wants = {name: _want(sampled, point, estimates.get(name, {}), decided) for name, point in sampled.points.items()}
    for point in (one for series in sampled.series.values() for one in _for_probes(sampled, series, wants)):
        wants[point["id"]] = wants[point["id"]]._replace(more=1)
    return wants
