"""The files and devices that a user's job file names, which the erase gate has just checked."""

from .base import FixtureState


class JobPaths(FixtureState):
    name = "job_paths"


STATE = JobPaths()
