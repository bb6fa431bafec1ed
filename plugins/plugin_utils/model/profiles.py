"""Profiles: how long and how thoroughly a suite is measured."""

from dataclasses import dataclass, replace
from typing import Any

from ...module_utils.base.problem import Problem
from ...module_utils.base.units import MIB, parse_seconds
from ..inputs.choices import unknown
from .suite import Suite

SHORTEST_RUNTIME, LONGEST_PART = 0.01, 86400
# Flows start a moment apart, and must overlap for nearly all of their measured time.
LEAST_TOGETHER = 8


def point_seconds(given: Any, name: str) -> float:
    """The length of a part of a point."""
    seconds = parse_seconds(given, name)
    if not (SHORTEST_RUNTIME if name == "runtime" else 0) <= seconds <= LONGEST_PART:
        raise Problem(f"{name} is {given!r}.", "Give a runtime 10ms or more, and no part of a point more than 24h.")
    return seconds


@dataclass(frozen=True)
class Profile:
    ramp_seconds: float
    runtime_seconds: float
    bytes_per_thread: int
    # For tools that count operations instead of seconds. None leaves the suite's count.
    iterations: int | None = None
    # Whether a sweep is cut down to its `smoke` values.
    abridged: bool = False
    # Whether points are repeated until they are precise, and the ramps and runtimes that they try before the above.
    samples: bool = False
    shortcuts: tuple[tuple[float, float], ...] = ()
    # Only a shortcut has this. It is the runtime that it stands in for.
    whole_seconds: float | None = None

    @property
    def seconds(self) -> float:
        """How long a tool measures that has no ramp of its own."""
        return self.ramp_seconds + self.runtime_seconds if self.whole_seconds else self.runtime_seconds

    @property
    def unhurried_seconds(self) -> float:
        """The time to allow for work that cannot be told how long to run."""
        return self.whole_seconds or self.runtime_seconds

    def paces(self) -> list["Profile"]:
        """Returns the profiles of a sampled point's repeats, from the shortest to the longest."""
        shorter = (replace(self, ramp_seconds=ramp, runtime_seconds=runtime) for ramp, runtime in self.shortcuts)
        return [*(replace(one, whole_seconds=self.runtime_seconds) for one in shorter), self]

    def for_several_rails(self) -> "Profile":
        return replace(self, runtime_seconds=max(self.runtime_seconds, LEAST_TOGETHER))

    def overrules(self, suite: Suite) -> bool:
        """Whether the suite leaves its times and its repeats to this profile."""
        return bool(self.samples or self.whole_seconds) and suite.get("adaptive", False)

    def of_suite(self, suite: Suite) -> "Profile":
        """Returns the profile with the suite's own times. An abridged one takes only its smoke_timing."""
        timing = suite.get("smoke_timing") if self.abridged else suite.get("timing")
        if not timing or self.overrules(suite):
            return self
        ramp, runtime = point_seconds(timing.get("ramp", 0), "ramp"), point_seconds(timing["runtime"], "runtime")
        return replace(self, ramp_seconds=ramp, runtime_seconds=runtime, shortcuts=())


_FULL = Profile(ramp_seconds=15, runtime_seconds=60, bytes_per_thread=100 * MIB)
PROFILES = {
    "adaptive": replace(_FULL, samples=True, shortcuts=((1, 2), (15, 3), (30, 3))),
    "full": _FULL,
    # make tune measures each setting this briefly, and takes the error from all settings together.
    "screening": replace(_FULL, ramp_seconds=3, runtime_seconds=3, whole_seconds=_FULL.runtime_seconds),
    "smoke": Profile(ramp_seconds=0, runtime_seconds=1, bytes_per_thread=2 * MIB, iterations=200, abridged=True),
}


def find_profile(name: str) -> Profile:
    if name not in PROFILES:
        raise unknown("testbed_profile", name, PROFILES)
    return PROFILES[name]
