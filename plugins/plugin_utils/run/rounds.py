"""Chooses the further repeats of one pair's sampled points, a round at a time. It reaches no host, and knows no file.

A round gives one more repeat to each point that is not finished. It takes the host states one after another, and the
points of each in a random order.
"""

import math
import random
import statistics
from collections import Counter
from collections.abc import Iterable

from ..model.records import Point
from ..model.sampling import LEAST_REPEATS, PILOT_POINTS
from ..states.variants import VARIANT, variant_name
from .slots import Round, Slot, units_of
from .tally import Outlook, Sampled
from .wants import Want, wants_of

# Under a budget, a round takes this share of the time that is left, and the last one takes up to so many seconds.
ROUND_SHARE, LAST_ROUND_SECONDS = 1 / 3, 20


def _widest(units: list[list[Point]], wants: dict[str, Want], seconds_left: float) -> list[list[Point]]:
    """Returns the units with the widest intervals that fit into one round, in the order in which they were given."""
    room, chosen = max(seconds_left * ROUND_SHARE, min(seconds_left, LAST_ROUND_SECONDS)), set[str]()
    for unit in sorted(units, key=lambda unit: max(wants[one["id"]].margin for one in unit), reverse=True):
        seconds = sum(wants[one["id"]].seconds for one in unit)
        if seconds <= (room if chosen else seconds_left):
            chosen.add(unit[0]["id"])
            room -= seconds
    return [unit for unit in units if unit[0]["id"] in chosen]


def _open_units(sampled: Sampled) -> list[list[Point]]:
    return units_of(point for name, point in sampled.points.items() if name not in sampled.tally.closed)


def _once_more(sampled: Sampled, unit: list[Point]) -> list[Slot]:
    repeat = max(sampled.tally.last[one["id"]] for one in unit) + 1
    return [Slot(one["id"], repeat) for one in unit]


def _next_round(sampled: Sampled, wants: dict[str, Want], seconds_left: float) -> list[Slot]:
    """It is of the present group of states, or else of the next one that wants repeats."""
    tally = sampled.tally
    later = [unit for unit in _open_units(sampled) if any(wants[one["id"]].more for one in unit)]
    while later and tally.round.part <= len(tally.groups):
        part, number, states = tally.round.part, tally.round.number + 1, tally.groups[tally.round.part - 1]
        own, count = [unit for unit in later if unit[0]["state"] in states], len(later)
        later = [unit for unit in later if unit[0]["state"] not in states]
        random.Random(f"{tally.seed} {part} {number}").shuffle(own)
        # The later groups keep their share of a budget.
        if own and (own := own if seconds_left == math.inf else _widest(own, wants, seconds_left * len(own) / count)):
            tally.round = Round(part, number)
            own.sort(key=lambda unit: states.index(unit[0]["state"]), reverse=number % 2 == 0)
            return [slot for unit in own for slot in _once_more(sampled, unit)]
        tally.round = Round(part + 1, 1)
    return []


def _back_to_the_first_variant(sampled: Sampled, wants: dict[str, Want]) -> list[Slot]:
    """What a variant's own tasks change is not put back. So the first one, with the usual state, comes last."""
    tally, units = sampled.tally, _open_units(sampled)
    own = [point for unit in units for point in unit if wants[point["id"]].made]
    if not own or tally.aim["repeats"] or "tasks" not in own[0]["state"].get(VARIANT, {}):
        return []
    last = max(own, key=lambda point: max(one.began for one in sampled.counted(point)))
    if variant_name(last["state"]) == variant_name(own[0]["state"]):
        return []
    tally.round = Round(len(tally.groups) + 1, 1)
    return _once_more(sampled, next(unit for unit in units if own[0] in unit))


def _outlook(sampled: Sampled, wants: dict[str, Want], chosen: Counter[str], seconds_left: float) -> Outlook:
    margins = [want.margin for want in wants.values() if want.estimates]
    known = [want for want in wants.values() if want.estimates and want.made >= LEAST_REPEATS]
    reachable, usual = None, 0.0
    if known and len(known) >= min(PILOT_POINTS, sum(want.limit > 0 for want in wants.values())) / 2:
        aimed = (want for want in known if want.aims_at_precision)
        best = [max(one.margin_with(want.limit) for one in want.estimates.values()) for want in aimed]
        reachable = statistics.median_low(best) if best else None
        usual = statistics.fmean(want.made + want.more for want in known)
    # A point without an interval will probably take as many repeats as those that have one.
    more = {
        name: max(want.more if want.estimates else max(want.more, min(usual, want.limit) - want.made), chosen[name])
        - chosen[name]
        for name, want in wants.items()
    }
    seconds = sum(count * wants[name].seconds for name, count in more.items())
    probes = {name: max(min(want.limit - want.made, want.limit // 2), 0) for name, want in wants.items()}
    seconds = seconds + sampled.seconds_of_probes(probes) if chosen else 0
    spare = seconds_left - sum(chosen[name] * want.seconds for name, want in wants.items())
    share = min(max(spare, 0) / seconds, 1) if seconds else 0
    return Outlook(
        repeats=round(share * sum(more.values())),
        seconds=share * seconds,
        margin=statistics.median(margins) if margins else None,
        precise=sum(margin <= sampled.tally.aim["precision"] for margin in margins),
        reachable=reachable,
    )


def review(sampled: Sampled, left: Iterable[Slot], now: float) -> list[Slot]:
    """Brings the outlook up to date. If none of the chosen repeats is left, returns those of the next round."""
    tally, left = sampled.tally, list(left)
    tally.series.clear()
    seconds_left = math.inf if tally.deadline is None else max(tally.deadline - now, 0) / tally.turns
    wants = wants_of(sampled)
    slots = [] if left else _next_round(sampled, wants, seconds_left) or _back_to_the_first_variant(sampled, wants)
    tally.outlook = _outlook(sampled, wants, Counter(slot.point for slot in left or slots), seconds_left)
    return slots
