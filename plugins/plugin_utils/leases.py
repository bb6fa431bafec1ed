"""The control node's side of a host's lease."""

import getpass
import os
import socket
from typing import Any

from ..module_utils import digest
from ..module_utils.process import Process


def controller() -> Process:
    """The ansible-playbook process, of which every action's worker is a child."""
    return Process.of(os.getppid())


def lease_id() -> str:
    return digest.of_data(controller())


def claim(owner: str, purpose: str) -> dict[str, Any]:
    owner = owner or f"{getpass.getuser()}@{socket.gethostname()}"
    return {"id": lease_id(), "owner": owner, "purpose": purpose, "controller": list(controller())}
