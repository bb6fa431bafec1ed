"""The block devices of a plan, by the names that the inventory gives them."""

import re
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Any

from ...module_utils.base.ids import OWN_PMEM
from ...module_utils.base.problem import Problem
from ..inputs import variables
from ..model.host_facts import HostFacts

NAME = {"type": "string"}


def devices_of(host: str, hostvars: Mapping[str, Any]) -> dict[str, str]:
    """Returns each device's path by its name. In a list, a device is named after the last part of its path."""
    given = hostvars.get("testbed_devices", OWN_PMEM)
    if isinstance(given, Mapping):
        found = [(str(name), variables.text(path).strip()) for name, path in given.items()]
    else:
        paths = variables.names(given if isinstance(given, str | None) else list(given))
        found = [(PurePosixPath(path).name, path) for path in paths]
    for name, path in found:
        if not re.fullmatch(r"\w[\w.:+-]*", name) or not (path == OWN_PMEM or path.startswith("/dev/")):
            raise Problem(
                f"{host}'s testbed_devices has {path!r} under the name {name!r}.",
                f"Give a path in /dev, or {OWN_PMEM}, under a plain name: {{ssd: /dev/disk/by-id/nvme-...}}",
            )
    if len(dict(found)) < len(found):
        raise Problem(f"Two of {host}'s testbed_devices have the same name.", "Map a name of your own to each path.")
    return dict(found)


def lack(name: str, end: str, host: HostFacts) -> str | None:
    """Why the host cannot offer the device, if it cannot."""
    found = host["block"] or {}
    if name not in found:
        return f"The {end} has no device named {name} in its testbed_devices."
    if found[name] is None:
        return f"The {end} has no PMem region with labels, in which to make a block device. Set testbed_devices."
    return None
