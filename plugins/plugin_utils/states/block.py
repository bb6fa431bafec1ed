"""A block device of the target, which the erase gate has just checked once more."""

from ..model.records import TARGET
from .base import FixtureState


class Block(FixtureState):
    name = "block"
    ends = (TARGET,)


STATE = Block()
