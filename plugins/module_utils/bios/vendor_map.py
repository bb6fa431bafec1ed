"""Turns vendor-neutral BIOS settings into one vendor's attributes. No I/O."""

import re
from typing import Any, Collection, Dict, Iterable, List, NamedTuple, Optional

from ..base.problem import Problem
from .registry import Attributes, Registry

Vendor = Dict[str, Any]
# Attributes whose values must reach no log and no result.
SECRET = re.compile(r"passw|passphrase|secret|chap", re.IGNORECASE)
SWITCH_WORDS = (("Enabled", "Disabled"), ("Enable", "Disable"))


class Translation(NamedTuple):
    attributes: Attributes
    # Settings for which the vendor's file knows no attribute of this machine.
    unmapped: List[str]
    # Settings whose attributes may appear once it is unlocked.
    hidden: List[str]
    # Default settings that this platform does not have.
    absent: List[str]


def neutral(value: Any) -> str:
    """YAML reads a bare on or off as a boolean."""
    words = {"true": "enabled", "on": "enabled", "false": "disabled", "off": "disabled"}
    return words.get(str(value).lower(), str(value).lower())


def fitting_vendors(vendors: List[Vendor], name: str, manufacturer: str) -> List[Vendor]:
    if not name:
        return [vendor for vendor in vendors if re.search(vendor["manufacturer"], manufacturer, re.IGNORECASE)]
    known = sorted({vendor["name"] for vendor in vendors})
    if name not in known:
        remedy = f"Choose from {', '.join(known)}, or add it to bios_vendor_files."
        raise Problem(f"There is no bios_vendor {name!r}.", remedy)
    return [vendor for vendor in vendors if vendor["name"] == name]


def _plain(text: str) -> str:
    """Boards of one vendor differ in punctuation and case."""
    return re.sub(r"[\W_]", "", text).lower()


def _matches(vendor: Vendor, name: str, names: Collection[str]) -> List[str]:
    if name in names:
        return [name]
    suffix = re.compile(f"(?:{vendor.get('suffix') or ''})$")
    return [other for other in names if _plain(suffix.sub("", other, count=1)) == _plain(name)]


def spelling(vendor: Vendor, name: str, current: Attributes) -> Optional[str]:
    """The attribute's name on this machine, if it has it. Some vendors add a suffix that varies by board."""
    matches = _matches(vendor, name, current)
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


def _in_the_boards_words(name: str, value: Any, board: Registry) -> Any:
    """Some boards say Disable for Disabled. The registry tells, or else this attribute's value, or the others'."""
    value, own = _typed(name, value, board.current[name]), board.current[name]
    if not isinstance(value, str):
        return value
    examples = [own] if any(own in words for words in SWITCH_WORDS) else list(board.current.values())
    usual = max(SWITCH_WORDS, key=lambda words: sum(one in words for one in examples))
    known = board.allowed(name) or (usual if any(one in usual for one in examples) else ())
    alike = {_plain(value)}.union(*(map(_plain, pair) for pair in zip(*SWITCH_WORDS) if value in pair))
    return value if value in known else next((one for one in known if _plain(str(one)) in alike), value)


def _spelled(vendor: Vendor, wanted: Attributes, board: Registry) -> Optional[Attributes]:
    names = [spelling(vendor, name, board.current) for name in wanted]
    if None in names:
        return None
    return {name: _in_the_boards_words(name, value, board) for name, value in zip(names, wanted.values()) if name}


def _choices(vendor: Vendor, setting: str) -> Dict[str, List[Attributes]]:
    """For each value, the alternative sets of attributes."""
    given = vendor["settings"].get(setting) or {}
    return {neutral(value): one if isinstance(one, list) else [one] for value, one in given.items()}


def _first_present(vendor: Vendor, alternatives: List[Attributes], board: Registry) -> Optional[Attributes]:
    return next((found for found in (_spelled(vendor, one, board) for one in alternatives) if found is not None), None)


def reading(vendor: Vendor, setting: str, board: Registry) -> Optional[str]:
    """The setting's neutral value, if the attributes show one."""
    for value, alternatives in _choices(vendor, setting).items():
        spelled = _first_present(vendor, alternatives, board)
        if spelled and all(board.current[name] == one for name, one in spelled.items()):
            return value
    return None


def names_of(vendor: Vendor, settings: Iterable[str]) -> List[str]:
    """Returns the attribute names as the vendor's file spells them."""
    choices = (choice for setting in settings for choice in _choices(vendor, setting).values())
    return sorted({name for alternatives in choices for wanted in alternatives for name in wanted})


def _raw(vendor: Vendor, raw: Attributes, board: Registry) -> Attributes:
    for name in raw:
        if SECRET.search(name):
            raise Problem(f"bios_attributes has {name}, whose value would be logged.", "Set that one by hand.")
        if not spelling(vendor, name, board.current):
            raise Problem(f"This BIOS has no attribute {name}.", "Correct bios_attributes; audit.yml lists them all.")
    return _spelled(vendor, raw, board) or {}


def _may_appear(vendor: Vendor, setting: str, alternatives: List[Attributes], board: Registry) -> bool:
    unlock = vendor.get("unlock") or {}
    if setting not in unlock.get("settings", []) or unlock.get("hides") is False:
        return False
    return not board.names or any(all(_matches(vendor, name, board.names) for name in one) for one in alternatives)


def translate(
    vendor: Vendor, settings: Dict[str, str], chosen: Collection[str], raw: Attributes, board: Registry
) -> Translation:
    """`chosen` has the settings that the user asked for. It is an error if the board lacks one of those."""
    unlock, current = vendor.get("unlock") or {"attributes": {}, "settings": []}, board.current
    keys = {
        name: value
        for one in unlock["attributes"].items()
        for name, value in (_spelled(vendor, dict([one]), board) or {}).items()
    }
    unlocked = all(current[name] == value for name, value in keys.items())
    result = Translation({}, [], [], [])
    # The attributes that the BIOS may refuse until the unlock attributes are in force.
    locked: List[str] = []
    for setting, value in settings.items():
        alternatives = _choices(vendor, setting).get(value, [])
        spelled = _first_present(vendor, alternatives, board)
        if spelled is not None:
            result.attributes.update(spelled)
            locked.extend(spelled if setting in unlock["settings"] else [])
        elif alternatives and not unlocked and _may_appear(vendor, setting, alternatives, board):
            result.hidden.append(setting)
        elif not alternatives or setting in (vendor.get("optional") or []):
            result.unmapped.append(setting)
        elif setting not in chosen:
            result.absent.append(setting)
        else:
            names = " or ".join(name for one in alternatives for name in one)
            raise Problem(
                f"This BIOS lacks {names}, which {vendor['name']} has for {setting}.",
                f"Map {setting} to this board's attribute in bios_map, or set it to null in bios_settings.",
            )
    # Where the vendor's profile gives the wanted values already, it stays.
    if result.hidden or any(current[name] != result.attributes[name] for name in locked):
        result = result._replace(attributes={**keys, **result.attributes})
    result.attributes.update(_raw(vendor, raw, board))
    return result
