"""The program that times loads and stores, compiled on the target."""

from ..model.records import TARGET
from .base import FixtureState


class CacheProbe(FixtureState):
    name, role = "cache_probe", "memory"
    ends = (TARGET,)
    settles_slowly = False


STATE = CacheProbe()
