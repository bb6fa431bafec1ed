"""Carries the run loop's requests to its hosts, through Ansible's workers.

An action can reach only the host to which its task is delegated, and only a loop over items can change that host. So
each worker is a courier with a route: it visits one host for each item, and makes the calls that it is given there
until it is sent on. The run loop is a thread in one of these workers, and meets them all at a socket.
"""

import contextlib
import os
import queue
import threading
from collections.abc import Callable, Generator, Iterator, Mapping
from multiprocessing.connection import Client, Connection, Listener
from pathlib import Path
from typing import Any

from ...module_utils.base.problem import Problem, Unreachable
from ...module_utils.base.process import wait_until
from ..results.files import writing

Request = dict[str, Any]
Reply = dict[str, Any]
# How long Ansible may take to start a worker, or to bring it to its next item.
ARRIVAL_SECONDS = 120
# The socket goes with its process. This file stays, so that a courier can tell "no longer" from "not yet".
OPENED = "opened"


class Refused(Unreachable):
    """Trying again is of no use, and may get the control node banned."""


@contextlib.contextmanager
def _socket_in(folder: Path) -> Iterator[str]:
    """The path of a socket can have only 107 bytes, and that of Ansible's temporary folder may be longer."""
    descriptor = os.open(folder, os.O_DIRECTORY)
    try:
        yield f"/proc/self/fd/{descriptor}/socket"
    finally:
        os.close(descriptor)


def _requests(folder: Path, courier: str, host: str) -> Generator[tuple[Connection, Request, float], None, None]:
    # The loop hangs up to send a courier on, and is gone once the batch is over.
    with (
        contextlib.suppress(EOFError, ConnectionError, FileNotFoundError),
        _socket_in(folder) as address,
        Client(address) as loop,
    ):
        loop.send((courier, host))
        while True:
            request, patience = loop.recv()
            yield loop, request, patience


def visit(folder: Path, courier: str, host: str, call: Callable[[Request, float], Reply]) -> None:
    """The courier's part at one stop of its route. `folder` must be private, as whoever connects there is trusted."""
    if not wait_until((folder / OPENED).exists, ARRIVAL_SECONDS, 0.01):
        raise Problem(f"The run loop did not start within {ARRIVAL_SECONDS} s.", "Resume the run.")
    with contextlib.closing(_requests(folder, courier, host)) as requests:
        for loop, request, patience in requests:
            try:
                reply: Reply | Problem = call(request, patience)
            except Problem as problem:
                reply = problem
            with contextlib.suppress(ConnectionError):
                loop.send(reply)


class Couriers:
    """The loop's part. Several threads may use it at once, each with a courier of its own."""

    def __init__(self, folder: Path, routes: Mapping[str, list[str]]) -> None:
        self.routes = routes
        # Each courier says where it is. To count its stops would go wrong once Ansible has failed one of its items.
        self.arrivals = {courier: queue.SimpleQueue[tuple[str, Connection]]() for courier in routes}
        self.stops: dict[str, tuple[str, Connection]] = {}
        # Those that have left during a call, or never came. Each point would otherwise wait for them anew.
        self.dropped_out: set[str] = set()
        self.is_over, self.lock = False, threading.Lock()
        with writing(folder), contextlib.ExitStack() as opened:
            folder.mkdir(parents=True)
            listener = opened.enter_context(Listener(opened.enter_context(_socket_in(folder)), backlog=len(routes)))
            (folder / OPENED).touch()
            threading.Thread(target=self._admit, args=(listener, opened.pop_all()), daemon=True).start()

    def _admit(self, listener: Listener, opened: contextlib.ExitStack) -> None:
        with opened:
            for _ in range(sum(map(len, self.routes.values()))):
                connection = listener.accept()
                courier, host = connection.recv()
                with self.lock:
                    if self.is_over:
                        connection.close()
                    else:
                        self.arrivals[courier].put((host, connection))

    @contextlib.contextmanager
    def _relying_on(self, courier: str) -> Iterator[None]:
        cause, remedy = f"Ansible's worker for {courier} has dropped out of the point.", "Resume the run."
        if courier in self.dropped_out:
            raise Refused(cause, remedy)
        try:
            yield
        except (queue.Empty, EOFError, ConnectionError) as error:
            self.dropped_out.add(courier)
            raise Refused(cause, remedy) from error

    def bring(self, courier: str, host: str) -> Connection:
        """Sends a courier on until it is at that host."""
        with self._relying_on(courier):
            while courier not in self.stops or self.stops[courier][0] != host:
                if courier in self.stops:
                    self.stops.pop(courier)[1].close()
                self.stops[courier] = self.arrivals[courier].get(timeout=ARRIVAL_SECONDS)
        return self.stops[courier][1]

    def ask(self, courier: str, host: str, request: Request, patience: float) -> Reply:
        """A host that does not answer is waited for for `patience` seconds. Raises Problem for any failure."""
        connection = self.bring(courier, host)
        with self._relying_on(courier):
            connection.send((request, patience))
            reply: Reply | Problem = connection.recv()
        if isinstance(reply, Problem):
            raise reply
        return reply

    def dismiss(self) -> None:
        """Lets every courier go, also at each stop that is still ahead of it."""
        with self.lock:
            self.is_over = True
        for _, connection in self.stops.values():
            connection.close()
        for arrivals in self.arrivals.values():
            while not arrivals.empty():
                arrivals.get()[1].close()
