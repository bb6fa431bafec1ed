"""Where each host's monotonic clock stands against the control node's, so that clients can start together."""

import math
import time
from collections.abc import Callable
from typing import NamedTuple

from ..model.records import Clock

# A reading this close is not tried again. Otherwise the best of a few counts.
GOOD_ENOUGH, MOST_READINGS = 0.02, 3
# Quartz drifts by up to 0.1 ms a second, so an offset is measured anew after this time without a reading.
HOLDS_SECONDS, DRIFT = 120, 1e-4


class Offset(NamedTuple):
    """How far a host's clock was ahead of ours, at least and at most, at the moment `at`."""

    least: float
    most: float
    at: float

    def later(self, at: float) -> "Offset":
        drift = DRIFT * (at - self.at)
        return Offset(self.least - drift, self.most + drift, at)

    def narrowed(self, earliest: float, theirs: float) -> "Offset":
        """The host's clock has shown `theirs` at some moment between `earliest` and now."""
        least, most, now = self.later(time.monotonic())
        return Offset(max(least, theirs - now), min(most, theirs - earliest), now)


class Clocks:
    """They last for a batch, which a reboot ends."""

    def __init__(self) -> None:
        self.known: dict[str, Offset] = {}

    def of(self, host: str, read: Callable[[], float], seconds: float) -> Clock:
        """Returns the host's clock, with the uncertainty that it will have after `seconds`."""
        now, offset = time.monotonic(), self.known.get(host)
        if not offset or now - offset.at > HOLDS_SECONDS:
            offset = Offset(-math.inf, math.inf, now)
            for _ in range(MOST_READINGS):
                offset = offset.narrowed(time.monotonic(), read())
                if offset.most - offset.least < 2 * GOOD_ENOUGH:
                    break
            self.known[host] = offset
        least, most, _ = offset.later(max(now, offset.at) + seconds)
        return {"offset": round((least + most) / 2, 4), "uncertainty": round(abs(most - least) / 2 + 1e-4, 4)}

    def note(self, host: str, asked: float, theirs: float, held: float) -> None:
        """Takes the reading that ends a client's call, so that the next point needs no call for it.

        The call was made at `asked`, and the host had been at it for `held` seconds when its clock showed `theirs`.
        """
        if earlier := self.known.pop(host, None):
            offset = earlier.narrowed(asked + held * (1 - DRIFT), theirs)
            # Readings contradict each other if one of the machines has slept.
            if offset.least <= offset.most:
                self.known[host] = offset


def common_start(clocks: list[Clock]) -> float:
    """Returns a moment on the control node's clock by which a request can have reached all these hosts."""
    slowest = max(clock["uncertainty"] for clock in clocks)
    # That takes the time of a call or two, and each host has its counters to read.
    return time.monotonic() + (4 * slowest + 0.1 + 0.01 * len(clocks) if clocks[1:] else 0)
