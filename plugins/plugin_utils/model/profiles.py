"""Profiles: how long and how thoroughly a suite is measured."""

from dataclasses import dataclass, replace
from typing import Any

from ...module_utils.base.problem import Problem
from ...module_utils.base.units import MIB, parse_seconds
from ..inputs.choices import unknown
from .suite import Suite

SHORTEST_RUNTIME, LONGEST_PART = 0.01, 86400


def point_seconds(given: Any, name: str) -> float:
    """The length of a part of a point."""
    seconds = parse_seconds(given, name)
    if not (SHORTEST_RUNTIME if name == "runtime" else 0) <= seconds <= LONGEST_PART:
        raise Problem(f"{name} is {given!r}.", "Give a runtime 10ms or more, and no part of a point more than 24h.")
    return seconds


def _cut(seconds: float, share: float) -> float:
    """To whole seconds, which every tool takes."""
    return seconds if share == 1 else min(seconds, max(int(seconds * share + 1e-9), 1))


@dataclass(frozen=True)
class Profile:
    ramp_seconds: float
    runtime_seconds: float
    bytes_per_thread: int
    # For tools that count operations instead of seconds. None leaves the suite's count.
    iterations: int | None
    # Whether a sweep is cut down to its `smoke` values.
    abridged: bool
    # If set, fio ends before its runtime once it has been steady for this long.
    steady_seconds: int | None = None
    # If set, how long the other tools run, at most.
    short_seconds: float | None = None
    # The share of their times that points keep, to fit a budget.
    share: float = 1

    @property
    def seconds(self) -> float:
        """How long a tool measures if it cannot end at a steady state."""
        return self.short_seconds or self.runtime_seconds

    def shortened(self, share: float) -> "Profile":
        """A budget needs times that are known beforehand, so no point ends early for being steady."""
        return replace(
            self,
            ramp_seconds=_cut(self.ramp_seconds, share),
            runtime_seconds=_cut(self.runtime_seconds, share),
            short_seconds=self.short_seconds and _cut(self.short_seconds, share),
            steady_seconds=None,
            share=share,
        )

    def of_suite(self, suite: Suite) -> "Profile":
        """Returns the profile with the suite's own times. An abridged one takes only its smoke_timing."""
        timing = suite.get("smoke_timing") if self.abridged else suite.get("timing")
        if not timing:
            return self
        ramp, runtime = point_seconds(timing.get("ramp", 0), "ramp"), point_seconds(timing["runtime"], "runtime")
        return replace(self, ramp_seconds=ramp, runtime_seconds=runtime, short_seconds=runtime).shortened(self.share)


PROFILES = {
    "full": Profile(ramp_seconds=15, runtime_seconds=60, bytes_per_thread=100 * MIB, iterations=None, abridged=False),
    "adaptive": Profile(
        ramp_seconds=3,
        runtime_seconds=30,
        bytes_per_thread=100 * MIB,
        iterations=None,
        abridged=False,
        steady_seconds=10,
        short_seconds=10,
    ),
    "smoke": Profile(ramp_seconds=0, runtime_seconds=1, bytes_per_thread=2 * MIB, iterations=200, abridged=True),
}


def find_profile(name: str) -> Profile:
    if name not in PROFILES:
        raise unknown("testbed_profile", name, PROFILES)
    return PROFILES[name]
