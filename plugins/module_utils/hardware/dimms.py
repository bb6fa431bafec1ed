"""Which memory slots hold what, from `dmidecode --type 17`."""

import re
from typing import Any, Dict, List

from ..base.units import parse_size

DETAILS = {"type": "Type", "speed": "Speed", "part": "Part Number"}


def _slot(fields: Dict[str, str]) -> Dict[str, Any]:
    size = re.fullmatch(r"([1-9]\d*) ([kMGT])i?B", fields.get("Size", ""))
    slot = {"slot": " ".join(fields.get("Locator", "").split()), "kind": "empty", "bytes": 0}
    slot["bank"] = fields.get("Bank Locator", "")
    if not size:
        return slot
    # Optane's `Type` varies with dmidecode's age, and can be <OUT OF SPEC>.
    detail = fields.get("Type Detail", "")
    return {
        **slot,
        "kind": "PMem" if "Non-Volatile" in detail else "DRAM as cache" if "Cache DRAM" in detail else "DRAM",
        "bytes": parse_size("".join(size.groups()), "A module's size"),
        **{key: fields.get(name) for key, name in DETAILS.items()},
        "configured_speed": fields.get("Configured Memory Speed") or fields.get("Configured Clock Speed"),
    }


def parse(text: str) -> List[Dict[str, Any]]:
    blocks = re.split(r"^Memory Device\s*$", text, flags=re.MULTILINE)[1:]
    devices = [dict(re.findall(r"^\s+([^:\n]+): *(.*?)\s*$", block, re.MULTILINE)) for block in blocks]
    return [_slot(fields) for fields in devices if fields.get("Type") != "Flash"]
