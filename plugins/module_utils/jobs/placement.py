"""Where a process may run and allocate, as the kernel reports it."""

import re
from typing import Dict, Optional

# Under /proc/PID.
FILES = ("status", "limits", "numa_maps")
FIELDS = {
    "cpus": r"^Cpus_allowed_list:\s*(\S+)",
    "memlock": r"^Max locked memory\s+(\S+)",
    "memory_policy": r"^[0-9a-f]{8,} (\S+)",
}


def parse(text: str) -> Dict[str, Optional[str]]:
    """Reads the placement from the joined text of FILES."""
    matches = {name: re.search(pattern, text, re.MULTILINE) for name, pattern in FIELDS.items()}
    return {name: match.group(1) if match else None for name, match in matches.items()}
