"""The supervisors on one pair's hosts, for one batch of points.

The first initiator's courier goes back and forth between the target and its own host, and each further initiator has
its own. If Ansible has a fork to spare, the target's courier watches the servers: it keeps one call open for the
whole batch, and if a server fails, it goes and ends the clients. They would otherwise wait until their deadlines.
"""

import contextlib
import threading
import time
from collections.abc import Callable
from typing import Literal

from ...module_utils.base import digest
from ...module_utils.base.problem import Problem, Unreachable
from ...module_utils.base.process import wait_until
from ..model.host_facts import boot_id
from ..model.records import INITIATOR, Pair, hosts_at
from ..states.registry import SWITCHED
from . import controller, folder_lock
from .attempt import Bench
from .couriers import Couriers, Refused, Reply, Request

# Shows the user a line.
Tell = Callable[[str, Literal["news", "warning", "error"]], None]
POLL_SECONDS = 2
# A server may fail as its client disconnects, and that client has a result to print.
CLIENT_EXIT_SECONDS = 5


def routes_of(pair: Pair, points: int, is_watched: bool) -> dict[str, list[str]]:
    """Returns the hosts that each host's courier visits. The first goes to and fro for each point, and at the end."""
    leader, target, initiators = pair["initiator"], pair["target"], hosts_at(pair, INITIATOR)
    routes = {host: [host] for host in initiators}
    if target != leader:
        routes[leader] = [target, leader] * (points + 1)
    if is_watched and target != leader:
        routes[target] = [target, *initiators]
    return routes


class Supervisors:
    """As a context, it watches the servers, and at its end tells the hosts that no point follows for now."""

    def __init__(self, bench: Bench, couriers: Couriers, has_fixtures: bool, tell: Tell) -> None:
        self.bench, self.couriers, self.reconnect = bench, couriers, bench.reconnect
        self.has_fixtures, self.tell = has_fixtures, tell
        self.leader, self.target = bench.pair["initiator"], bench.pair["target"]
        self.controller, self.lease = controller.controller(), controller.lease_id()
        is_watched = self.target != self.leader and self.target in couriers.routes
        self.watch = threading.Thread(target=self._watch) if is_watched else None
        self.watcher = digest.of_data(self.target)
        # The jobs of the servers whose clients may be running.
        self.serving: list[str] = []
        self.is_over = self.has_stopped_clients = self.has_lost_a_host = False

    def __enter__(self) -> None:
        if self.watch:
            self.watch.start()

    def __exit__(self, fault: object, *_: object) -> None:
        """What follows a batch, such as the user's tasks or a slower pair, may take any time."""
        self.is_over = True
        # A watch also ends by itself, and a host that is lost has been waited for already.
        patience = self.reconnect if self.has_fixtures and not (fault or self.has_lost_a_host) else 0
        for host in [self.target, self.leader] if self.has_fixtures else [self.target] if self.watch else []:
            request = {"verb": "rest", "watcher": self.watcher, "silence": self._silence(host, 0)}
            # The next task on a lost host reports it.
            with contextlib.suppress(Unreachable):
                self.couriers.ask(self.leader, host, request, patience)
        if self.watch:
            self.watch.join()

    def ask(self, host: str, request: Request) -> Reply:
        if request["verb"] in ("serve", "collect"):
            jobs = [one["job"] for one in (request, *request.get("beside", []))]
            self.serving = jobs if request["verb"] == "serve" else []
        request = request | {
            "owner": self._owner(host),
            "lease": self.lease,
            "watcher": self.watcher if self.watch and self.watch.is_alive() else None,
            "silence": self._silence(host, request.get("deadline", 0)),
        }
        try:
            return self._when_guards_hold(host, request)
        except Unreachable:
            self.has_lost_a_host = True
            raise
        finally:
            folder_lock.require_ours(self.bench.folder.path)

    def reach(self, initiator: str) -> None:
        self.couriers.bring(initiator, initiator)

    def _owner(self, host: str) -> dict[str, object]:
        # Two hosts of the inventory can be one machine, whose pairs run at once.
        return {"controller": self.controller, "host": host}

    def _silence(self, host: str, deadline: float) -> float | None:
        """How long after a job's deadline a living run may stay away from its host. Only fixtures depend on it."""
        if not self.has_fixtures:
            return None
        # After a client, the run may also wait for the target, check the data there and start the next server.
        return self.reconnect if host == self.target else 2 * self.reconnect + deadline

    def _when_guards_hold(self, host: str, request: Request) -> Reply:
        """A link that is down may come back. Meanwhile every point would fail at once."""
        courier, since = self.leader if host == self.target else host, None
        while changes := (reply := self.couriers.ask(courier, host, request, self.reconnect)).get("changed_under_us"):
            if any(what in changes for what in self._permanent_guards()):
                raise Problem(f"Before the point, {changes}.")
            if since is None:
                since = time.monotonic()
                self.tell(f"On {host}, {changes}. Waiting for up to {self.reconnect:g} s.", "warning")
            if time.monotonic() - since >= self.reconnect:
                raise Unreachable(f"The host has changed under the run: {changes}.", "Resume the run with site.yml.")
            time.sleep(POLL_SECONDS)
        return reply

    def _permanent_guards(self) -> set[str]:
        """A fixture or a variant that has gone does not come back by itself, so there is no use in waiting for it."""
        lasting = {name for name, kind in SWITCHED.items() if not kind.temporary}
        entered = self.bench.entered.values()
        found = (one for states in entered for name, one in states.items() if one and name not in lasting)
        return {guard["what"] for one in found for guard in one.get("guards", [])}

    def _watch(self) -> None:
        try:
            jobs = self._await_failure()
            if jobs is not None:
                self.has_stopped_clients = True
                for host in hosts_at(self.bench.pair, INITIATOR):
                    self.couriers.ask(self.target, host, {"verb": "stop", "job": jobs, "owner": self._owner(host)}, 0)
        except Problem as problem:
            self.tell(f"On {self.target}, a server's failure may go unnoticed: {problem}", "warning")

    def _has_clients_left(self, server: str) -> bool:
        return not wait_until(lambda: self.is_over or server not in self.serving, CLIENT_EXIT_SECONDS)

    def _await_failure(self) -> str | None:
        """Returns what the names of the clients begin with that have lost their server, or None at the batch's end."""
        boot, failed = boot_id(self.bench.folder.manifest["hosts"][self.target]), None
        request = {"verb": "watch", "owner": self._owner(self.target), "watcher": self.watcher, "boot_id": boot}
        while not self.is_over:
            try:
                reply = self.couriers.ask(self.target, self.target, request | {"job": failed}, 0)
            except Refused:
                raise
            except Unreachable:
                # The loop meets the same fault, and reports it.
                time.sleep(POLL_SECONDS)
                continue
            if reply.get("rebooted"):
                return ""
            if reply["failed_job"]:
                failed = str(reply["failed_job"])
                if self._has_clients_left(failed):
                    return failed.removesuffix("-server")
        return None
