"""A host's swap areas, which a variant can switch off."""

import re
from typing import Any, Dict, List, Optional

from ..base.host import Host
from ..base.units import KIB
from ..settings import fixture, guards
from ..settings.reconciler import Reconciler
from ..settings.setting import Setting

SWAPS = "/proc/swaps"
# All that is in swap must be read back.
SWAPOFF_SECONDS = 3600


def areas(host: Host) -> List[Dict[str, Any]]:
    rows = (line.split() for line in host.read(SWAPS).splitlines()[1:])
    return [
        {
            "path": re.sub(r"\\(\d{3})", lambda code: chr(int(code.group(1), 8)), path),
            "bytes": KIB * int(size),
            "priority": int(priority),
        }
        for path, _, size, _, priority in rows
    ]


class Swap(Setting):
    """Its argument is the `path`. Its value is its priority, -1 for one that the kernel has chosen, or None for off."""

    kind = "Swap"
    title = "the swap area {path}"
    temporary = True
    remedy = "Check that the host has free memory for all that is in swap."

    def read(self) -> Optional[int]:
        return next((max(one["priority"], -1) for one in areas(self.host) if one["path"] == self.args["path"]), None)

    def write(self, value: Optional[int]) -> None:
        argv = ["swapoff"] if value is None else ["swapon", *([f"--priority={value}"] if value >= 0 else [])]
        self.host.run([*argv, self.args["path"]], self.remedy, timeout=SWAPOFF_SECONDS)


def apply(reconciler: Reconciler, is_wanted: bool) -> List[guards.Guard]:
    if is_wanted:
        fixture.take_away(reconciler, lambda entry: entry["kind"] == Swap.kind)
        return []
    # The journal is undone backwards, and the kernel prefers the area that was switched on first.
    for one in reversed(areas(reconciler.host)):
        reconciler.want(Swap(reconciler, path=one["path"]), None)
    return [guards.fixed("the list of swap areas", SWAPS, reconciler.host.read(SWAPS))]
