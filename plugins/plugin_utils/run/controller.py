"""Identifies this playbook to the hosts and folders that it holds, and tells whether another one is dead."""

import functools
import getpass
import multiprocessing
import os
import signal
import socket
import threading
import time
from pathlib import Path
from typing import TypedDict, cast

from ...module_utils.base import digest
from ...module_utils.base.host import Host
from ...module_utils.base.process import Process


class Controller(TypedDict):
    """Identifies one ansible-playbook process on one machine."""

    machine: str
    boot: str
    # The namespace in which its process id holds.
    processes: str
    # Its process id and start time.
    process: list[int | str]


class Claim(TypedDict):
    id: str
    owner: str
    purpose: str
    controller: Controller


def _whereabouts() -> dict[str, str]:
    """Containers share their machine's boot id, and not its process ids."""
    host = Host()
    installation = host.read("/etc/machine-id")
    return {
        "machine": installation and digest.of_data([installation, socket.gethostname()]),
        "boot": host.boot_id(),
        "processes": str(Path("/proc/self/ns/pid").readlink()),
    }


def controller() -> Controller:
    """The ansible-playbook process, of which every action's worker is a child."""
    return cast(Controller, {**_whereabouts(), "process": list(Process.of(os.getppid()))})


def is_dead(other: object) -> bool:
    """Nothing can be said of one that ran elsewhere, or that another version has described in its own way."""
    here = _whereabouts()
    if not isinstance(other, dict) or other.keys() != {*here, "process"}:
        return False
    if other["boot"] != here["boot"]:
        return bool(here["machine"]) and other["machine"] == here["machine"]
    return other["processes"] == here["processes"] and not Process(*other["process"]).alive()


def exit_if_orphaned() -> None:
    """A worker outlives `kill -9` of Ansible, and would go on measuring and writing beside the next run."""
    parent = multiprocessing.parent_process()
    if parent and os.getppid() != parent.pid:
        # Where a worker leads a process group, that also has the ssh for which it waits.
        if os.getpgrp() == os.getpid():
            os.killpg(0, signal.SIGKILL)
        os._exit(1)


@functools.cache
def end_workers_with_ansible() -> None:
    """Has each worker that Ansible's main process forks from now on end once that process has gone.

    In any task, also the user's, a worker may wait for a host or for Mitogen's broker, which would be for ever.
    """
    main = os.getpid()

    def watch() -> None:
        while True:
            time.sleep(1)
            exit_if_orphaned()

    def start_watch() -> None:
        if os.getppid() == main:
            threading.Thread(target=watch, daemon=True).start()

    os.register_at_fork(after_in_child=start_watch)


def lease_id() -> str:
    return digest.of_data(controller())


def claim(owner: str, purpose: str) -> Claim:
    owner = owner or f"{getpass.getuser()}@{socket.gethostname()}"
    return {"id": lease_id(), "owner": owner, "purpose": purpose, "controller": controller()}


def may_replace(held: Claim, take_over: str) -> bool:
    return is_dead(held["controller"]) or held["id"] in take_over.split(",")
