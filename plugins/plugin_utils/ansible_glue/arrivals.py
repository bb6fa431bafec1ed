"""Lets Ansible's main process sleep until a task's result arrives, and not look for one all the time."""

import threading
from collections import deque
from typing import Any

# A worker that dies sends nothing, so there is still a look now and then.
LONGEST_WAIT_SECONDS = 0.2


class Arrivals(deque[Any]):
    """Stands in for the strategy's queue of results, to which another thread appends."""

    def __init__(self) -> None:
        super().__init__()
        self._arrived = threading.Event()

    def append(self, result: Any) -> None:
        super().append(result)
        self._arrived.set()

    def wait(self) -> None:
        self._arrived.clear()
        if not self:
            self._arrived.wait(LONGEST_WAIT_SECONDS)
