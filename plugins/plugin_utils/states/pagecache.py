"""Files on the target that are larger than its page cache."""

from ..model.records import TARGET
from .base import FixtureState


class PageCache(FixtureState):
    name = "pagecache"
    ends = (TARGET,)
    routine_messages = ("drop_caches: 3",)


STATE = PageCache()
