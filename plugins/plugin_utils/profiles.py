"""Profiles: how long and how thoroughly a suite is measured."""

from dataclasses import dataclass

from ..module_utils.units import MIB
from .choices import unknown


@dataclass(frozen=True)
class Profile:
    ramp_seconds: int
    runtime_seconds: int
    bytes_per_thread: int
    # For tools that count operations instead of seconds. None leaves the suite's count.
    iterations: int | None
    # Whether a sweep is cut down to its `smoke` values.
    abridged: bool


PROFILES = {
    "full": Profile(ramp_seconds=15, runtime_seconds=60, bytes_per_thread=100 * MIB, iterations=None, abridged=False),
    "smoke": Profile(ramp_seconds=0, runtime_seconds=1, bytes_per_thread=2 * MIB, iterations=200, abridged=True),
}


def find_profile(name: str) -> Profile:
    if name not in PROFILES:
        raise unknown("testbed_profile", name, PROFILES)
    return PROFILES[name]
