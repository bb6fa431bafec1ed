"""Keeps a second run out of a run's folder. No process of ours lives as long as a playbook, so a file names it."""

import contextlib
import fcntl
import json
import os
from collections.abc import Iterator
from pathlib import Path

from ...module_utils.base.problem import Problem
from ..results.files import write_whole, writing
from . import controller

NAME = ".lock"


class TakenOver(Problem):
    """Nothing more may be written to the folder, not even a failure."""


@contextlib.contextmanager
def _alone(folder: Path) -> Iterator[None]:
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        # NFS locks only what is open for writing.
        descriptor = os.open(folder / f"{NAME}.turn", os.O_WRONLY | os.O_CREAT, 0o666)
    try:
        with writing(folder):
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def _holder(folder: Path) -> controller.Claim | None:
    try:
        held = json.loads((folder / NAME).read_bytes())
        return controller.Claim(id=held["id"], owner=held["owner"], purpose="a run", controller=held["controller"])
    except FileNotFoundError:
        return None
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise Problem(
            f"{folder / NAME} cannot be read: {error}.", "Remove it, if no run is using the folder."
        ) from error


def require_free(folder: Path, take_over: str) -> None:
    held = _holder(folder)
    if held and held["id"] != controller.lease_id() and not controller.may_replace(held, take_over):
        raise Problem(
            f"The run in {folder} is going on, started by {held['owner']}.",
            f"Wait, or choose another testbed_run. If it is dead, take over with -e lease_take_over={held['id']}.",
        )


def is_held(folder: Path) -> bool:
    """Whether another playbook has the run. One on another machine cannot be seen to be dead."""
    held = _holder(folder)
    return bool(held and held["id"] != controller.lease_id() and not controller.is_dead(held["controller"]))


def require_ours(folder: Path) -> None:
    """A control node that slept may wake to find its run resumed by another."""
    held = _holder(folder)
    if not held or held["id"] != controller.lease_id():
        raise TakenOver(f"Another playbook has taken over the run in {folder}.", "Leave the run to that one.")


def take(folder: Path, take_over: str) -> None:
    with _alone(folder):
        require_free(folder, take_over)
        write_whole(folder / NAME, json.dumps(controller.claim("", "a run")))


def release(folder: Path) -> None:
    with _alone(folder):
        held = _holder(folder)
        if held and held["id"] == controller.lease_id():
            (folder / NAME).unlink()
