"""Whether hosts are still the testbed on which a run was started."""

import re
from collections.abc import Iterator
from typing import Any

from ..module_utils.problem import Problem
from ..module_utils.rows import DIFFERS
from .inventory import Pair
from .storage import RunFolder
from .tool import HostFacts

# What a reboot or the run itself may change, with no effect on results.
INCIDENTAL = {
    "audit.settings",
    "bios.ddio",
    "ddio.how",
    "ddio.source",
    "ddio.state",
    "ddio.states",
    "ddio.trust",
    "link.gid_index",
    "pmem.device",
    "pmem.namespaces",
    "pmem.region",
    "system.memory",
    "fio.binary",
    "fio.sources",
}
# Some BIOSes list their clock among their attributes.
CLOCK = re.compile(r"bios\.attributes\..*(System|Rtc) ?(Date|Time)$", re.IGNORECASE)


def _differences(before: Any, after: Any, keys: tuple[str, ...]) -> Iterator[str]:
    path = ".".join(keys[1:])
    if keys[-1] == "guards" or path in INCIDENTAL or CLOCK.match(path) or before == after:
        return
    if isinstance(before, dict) and isinstance(after, dict):
        for key in {**before, **after}:
            yield from _differences(before.get(key), after.get(key), (*keys, key))
    else:
        yield f"{'.'.join(keys)} was {before!r} and is {after!r}"


def _with_drift(host: HostFacts) -> HostFacts:
    """Some settings show only in the audit, and points from before and after their mending must not be mixed."""
    found = host.get("audit", {}).get("settings", [])
    return {**host, "drift": sorted(row["setting"] for row in found if row["status"] == DIFFERS)}


def _switched_by_hand(name: str, before: HostFacts, after: HostFacts) -> bool:
    """That cannot be checked, but without a reboot it cannot be true."""
    old, new = before.get("ddio"), after.get("ddio")
    if not (old and new and new["source"] in ("declared", "bios")):
        return False
    was = old["state"] if old["source"] == "bios" else old["states"][0] if len(old["states"]) == 1 else new["state"]
    if was != new["state"] and before["system"]["guards"] == after["system"]["guards"]:
        raise Problem(
            f"DDIO is said to be {new['state']} now, but {name} has not rebooted since it was {was}.",
            "Switch DDIO in its BIOS and reboot it, or leave ddio_declared as it was.",
        )
    return bool(was != new["state"] and old["source"] != "bios")


def require_same_testbed(folder: RunFolder, pairs: list[Pair], hosts: dict[str, HostFacts]) -> list[str]:
    """Returns the differences that are excused: the one BIOS attribute of a host whose DDIO was switched by hand."""
    stored, differences, excused = folder.manifest, [], []
    if stored["pairs"] != pairs:
        differences.append(f"it has the pairs {', '.join(pair['name'] for pair in stored['pairs'])}")
    for name in hosts if stored["pairs"] == pairs else ():
        before = stored["hosts"].get(name, {})
        found = list(_differences(_with_drift(before), _with_drift(hosts[name]), (name,)))
        if _switched_by_hand(name, before, hosts[name]) and len(found) == 1 and ".bios.attributes." in found[0]:
            excused += found
        else:
            differences += found
    if differences:
        raise Problem(
            "\n  ".join([f"The run {folder.path.name} was started on another testbed:", *differences]),
            "Put that back, or choose another testbed_run.",
        )
    return excused
