"""The kinds of ceiling that can bound a point."""

from typing import Final

from .phases import OFFERED, OFFERED_IOPS
from .records import INITIATORS, RAIL, Parameters

LINK: Final = "link"
PCIE: Final = "pcie"
ROUND_TRIP: Final = "round trip"
MEDIUM: Final = "medium"
OFFER: Final = "offered"
UNEXPLAINED: Final = "unexplained"
CPUS = {"initiator": "initiator cpu", "target": "target cpu"}
# The part of a run's folder with the points that only measure ceilings.
CEILINGS = "ceilings"


def has_one_in_flight(parameters: Parameters) -> bool:
    """Whether each operation follows the last at once, and no other runs beside it."""
    is_limited = parameters.keys() & {OFFERED, OFFERED_IOPS, "rate_iops"}
    counts = (parameters.get(name, 1) for name in ("threads", "iodepth", INITIATORS))
    return not is_limited and parameters.get(RAIL) != "all" and set(counts) == {1}
