"""A file system on the target, for the files that fio's server maps."""

from ..model.records import TARGET
from .base import FixtureState


class DaxFiles(FixtureState):
    name = "dax_files"
    ends = (TARGET,)
    settles_slowly = False


STATE = DaxFiles()
