"""Where each host's monotonic clock stands against the control node's, so that clients can start together."""

import time
from collections.abc import Callable

from ..model.records import Clock

# A reading this close is not tried again. Otherwise the best of a few counts.
GOOD_ENOUGH, MOST_READINGS = 0.02, 3
# Quartz drifts by up to 0.1 ms a second, so an offset is measured anew after this time.
HOLDS_SECONDS, DRIFT = 120, 1e-4


def measure_clock(read: Callable[[], float]) -> Clock:
    """The host read its clock at some moment during the call, and each call narrows that down."""
    least, most = -float("inf"), float("inf")
    for _ in range(MOST_READINGS):
        before, theirs, after = time.monotonic(), read(), time.monotonic()
        least, most = max(least, theirs - after), min(most, theirs - before)
        if most - least < 2 * GOOD_ENOUGH:
            break
    return {"offset": round((least + most) / 2, 4), "uncertainty": round(abs(most - least) / 2 + 1e-4, 4)}


class Clocks:
    """They last for a batch, which a reboot ends."""

    def __init__(self) -> None:
        self.known: dict[str, tuple[float, Clock]] = {}

    def of(self, host: str, read: Callable[[], float], seconds: float) -> Clock:
        """Returns the host's clock, with the uncertainty that it will have after `seconds`."""
        if host not in self.known or time.monotonic() - self.known[host][0] > HOLDS_SECONDS:
            self.known[host] = time.monotonic(), measure_clock(read)
        since, clock = self.known[host]
        aged = DRIFT * (time.monotonic() - since + seconds)
        return {"offset": clock["offset"], "uncertainty": round(clock["uncertainty"] + aged, 4)}


def common_start(clocks: list[Clock]) -> float:
    """Returns a moment on the control node's clock by which a request can have reached all these hosts."""
    slowest = max(clock["uncertainty"] for clock in clocks)
    # That takes the time of a call or two, and the first initiator's courier must come back from the target.
    return time.monotonic() + (4 * slowest + 0.1 + 0.01 * len(clocks) if clocks[1:] else 0)
