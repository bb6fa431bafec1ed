"""The CPUs' frequency policies and idle states."""

import re
from pathlib import Path
from typing import List, Tuple

from ..base.host import Host
from .numa_nodes import CPUS

NO_CPUFREQ = "no cpufreq driver: the firmware or a hypervisor decides"


def policies(host: Host) -> List[Path]:
    """Returns the cpufreq policies of the CPUs that are online. The others cannot be read."""
    return [path for path in host.glob(f"{CPUS}/cpufreq", "policy*") if host.read(path / "scaling_governor")]


def idle_states(host: Host) -> List[Tuple[str, Path]]:
    """C1-SKX, C1_ACPI and a guest's "haltpoll idle" are C1. C1E is not."""
    paths = host.glob(CPUS, "cpu[0-9]*/cpuidle/state*")
    names = [re.split(r"[-_ ]", host.read(path / "name"))[0].upper().replace("HALTPOLL", "C1") for path in paths]
    return [(name, path / "disable") for name, path in zip(names, paths)]
