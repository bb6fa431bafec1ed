"""Turns vendor-neutral BIOS settings into one vendor's attributes. No I/O."""

import re
from typing import Any, Dict, Iterable, List, NamedTuple, Optional

from ..base.problem import Problem

Attributes = Dict[str, Any]
Vendor = Dict[str, Any]
# Attributes whose values must reach no log and no result.
SECRET = re.compile(r"passw|passphrase|secret|chap", re.IGNORECASE)


class Translation(NamedTuple):
    attributes: Attributes
    # Those among them that the BIOS may refuse until the unlock attributes are in force.
    locked: List[str]
    # Settings that no attribute of this machine stands for.
    unmapped: List[str]
    # Settings whose attributes may appear once it is unlocked.
    hidden: List[str]


def neutral(value: Any) -> str:
    """YAML reads a bare on or off as a boolean."""
    words = {"true": "enabled", "on": "enabled", "false": "disabled", "off": "disabled"}
    return words.get(str(value).lower(), str(value).lower())


def choose_vendor(vendors: List[Vendor], name: str, manufacturer: str) -> Optional[Vendor]:
    for vendor in vendors:
        if vendor["name"] == name if name else re.search(vendor["manufacturer"], manufacturer, re.IGNORECASE):
            return vendor
    if name:
        known = ", ".join(sorted({vendor["name"] for vendor in vendors}))
        raise Problem(f"There is no bios_vendor {name!r}.", f"Choose from {known}, or add it to bios_vendor_files.")
    return None


def spelling(vendor: Vendor, name: str, current: Attributes) -> Optional[str]:
    """The attribute's name on this machine, if it has it. Some vendors add a suffix that varies by board."""
    pattern = re.compile(re.escape(name) + (vendor.get("suffix") or ""))
    matches = [name] if name in current else [other for other in current if pattern.fullmatch(other)]
    if len(matches) > 1:
        raise Problem(f"The BIOS attribute {name} could be {' or '.join(matches)}.", "Name one of them in bios_map.")
    return matches[0] if matches and current[matches[0]] is not None else None


def _typed(name: str, value: Any, like: Any) -> Any:
    """Redfish compares strictly by type."""
    if type(value) is type(like):
        return value
    if isinstance(value, bool) or isinstance(like, bool) or (isinstance(like, int) and not str(value).isdigit()):
        raise Problem(
            f"The BIOS attribute {name} is {like!r}, so it cannot be {value!r}.", "Write it as the BIOS does."
        )
    return type(like)(value)


def _spelled(vendor: Vendor, wanted: Attributes, current: Attributes) -> Optional[Attributes]:
    names = [spelling(vendor, name, current) for name in wanted]
    found = {name: _typed(name, value, current[name]) for name, value in zip(names, wanted.values()) if name}
    return None if None in names else found


def _choices(vendor: Vendor, setting: str) -> Dict[str, Attributes]:
    return {neutral(value): attributes for value, attributes in (vendor["settings"].get(setting) or {}).items()}


def reading(vendor: Vendor, setting: str, current: Attributes) -> Optional[str]:
    """The setting's neutral value, if the attributes show one."""
    for value, wanted in _choices(vendor, setting).items():
        spelled = _spelled(vendor, wanted, current)
        if spelled and all(current[name] == one for name, one in spelled.items()):
            return value
    return None


def names_of(vendor: Vendor, settings: Iterable[str]) -> List[str]:
    """Returns the attribute names as the vendor's file spells them."""
    return sorted({name for setting in settings for wanted in _choices(vendor, setting).values() for name in wanted})


def _raw(vendor: Vendor, raw: Attributes, current: Attributes) -> Attributes:
    for name in raw:
        if SECRET.search(name):
            raise Problem(f"bios_attributes has {name}, whose value would be logged.", "Set that one by hand.")
        if not spelling(vendor, name, current):
            raise Problem(f"This BIOS has no attribute {name}.", "Correct bios_attributes; audit.yml lists them all.")
    return _spelled(vendor, raw, current) or {}


def translate(vendor: Vendor, settings: Dict[str, str], raw: Attributes, current: Attributes) -> Translation:
    unlock = vendor.get("unlock") or {"attributes": {}, "settings": []}
    keys = {
        name: value
        for one in unlock["attributes"].items()
        for name, value in (_spelled(vendor, dict([one]), current) or {}).items()
    }
    unlocked = all(current[name] == value for name, value in keys.items())
    result = Translation({}, [], [], [])
    for setting, value in settings.items():
        choices = _choices(vendor, setting)
        spelled = _spelled(vendor, choices[value], current) if value in choices else None
        if spelled is not None:
            result.attributes.update(spelled)
            result.locked.extend(spelled if setting in unlock["settings"] else [])
        elif value in choices and setting in unlock["settings"] and not unlocked:
            result.hidden.append(setting)
        elif value not in choices or setting in (vendor.get("optional") or []):
            result.unmapped.append(setting)
        else:
            raise Problem(
                f"This BIOS lacks {' or '.join(choices[value])}, which {vendor['name']} has for {setting}.",
                f"Map {setting} to this board's attribute in bios_map, or set it to null in bios_settings.",
            )
    # Where the vendor's profile gives the wanted values already, it stays.
    if result.hidden or any(current[name] != result.attributes[name] for name in result.locked):
        unlocking_first = {**keys, **result.attributes}
        result.attributes.clear()
        result.attributes.update(unlocking_first)
    result.attributes.update(_raw(vendor, raw, current))
    return result
