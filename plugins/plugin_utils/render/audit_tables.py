"""The hosts' rows of setting, wanted and found, as a user reads them."""

import textwrap
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import Any

from ...module_utils.base.units import show_size
from ...module_utils.builds.fio_check import LINKS
from ...module_utils.settings import setting_rows
from ..model.host_facts import SettingRow
from .terminal import table

WIDEST_CELL = 44


def _wrapped(cells: Sequence[str]) -> Iterator[tuple[str, ...]]:
    columns = [textwrap.wrap(cell, WIDEST_CELL, break_on_hyphens=False, break_long_words=False) for cell in cells]
    return zip_longest(*columns, fillvalue="")


def settings_table(found: list[SettingRow], wanted: str = "wanted") -> str:
    columns = ("role", "setting", "wanted", "found", "status", "remedy")
    heading = [wanted if column == "wanted" else column for column in columns]
    rows = ({**row, "role": f"{row['role']}, rail {row['rail']}"} if "rail" in row else dict(row) for row in found)
    return table([heading, *(line for row in rows for line in _wrapped([str(row[column]) for column in columns]))])


def sentence(row: SettingRow) -> str:
    """For an error, which is read line by line and may be searched for."""
    rail = f"rail {row['rail']}: " if "rail" in row else ""
    if row["setting"] == setting_rows.WHOLE_RAIL or (row["status"], row["setting"]) == (
        setting_rows.FAULT,
        row["role"],
    ):
        return f"{rail}{row['found']} {row['remedy']}"
    return f"{rail}{row['setting']}: {row['status']}. It is {row['found']}, not {row['wanted']}. {row['remedy']}"


def _tally(values: list[str]) -> str:
    return ", ".join(f"{count} x {value}" for value, count in Counter(values).items())


def unmanaged_table(facts: Mapping[str, Any]) -> str:
    """What no role sets, but an update may change. The JSON has it in full."""
    system, adapter, bios = (facts.get(key) or {} for key in ("system", "adapter", "bios"))
    links = [one["link"] for one in facts.get("rails", [facts]) if one.get("link")]

    def of_links(name: str) -> str:
        values = [link[name] for link in links if link.get(name)]
        return _tally(values) if links[1:] else "".join(values)

    slots = [
        f"{show_size(one['bytes'])} {one['kind']}" if one["bytes"] else "empty" for one in system.get("dimms") or []
    ]
    binaries = {f"our {name}": facts[name]["sha256"] for name in LINKS if facts.get(name)} | system.get("binaries", {})
    found = {
        "BIOS version": system.get("platform", {}).get("bios_version"),
        "BIOS attributes": bios.get("attributes") and f"{len(bios['attributes'])} read, by {bios['source']}",
        "microcode": system.get("cpu", {}).get("microcode"),
        "kernel": system.get("kernel"),
        "mitigations": _tally([text.partition(":")[0] for text in system.get("mitigations", {}).values()]),
        "IOMMU": system.get("iommu"),
        "memory slots": _tally(slots),
        "PMem firmware": _tally([one.get("FWVersion", "?") for one in (facts.get("optane") or {}).get("modules", [])]),
        "NIC firmware": of_links("firmware"),
        "NIC options": adapter.get("firmware_options") and f"{len(adapter['firmware_options'])} read",
        "FEC": of_links("fec"),
        **{f"{name} sha256": digest for name, digest in binaries.items()},
    }
    return table([("not managed", "found"), *((name, value or "not reported") for name, value in found.items())])
