"""The SSH keys through which librpmem starts rpmemd on the target."""

from .base import FixtureState


class RpmemKeys(FixtureState):
    name = "rpmem"
    settles_slowly = False


STATE = RpmemKeys()
