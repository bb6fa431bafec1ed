"""A BIOS behind a BMC, as its host sees it.

The host may not reach its BMC, but keeps the journal. So it is handed a reading, decides, and hands back a request.
"""

import uuid
from typing import Any, Dict, List, Optional, Set

from ..base.host import Host
from ..base.problem import Problem
from ..settings.reconciler import Reconciler
from ..settings.setting import Setting
from .registry import Attributes, Registry

PLACEHOLDERS = {"", "0123456789", "to be filled by o.e.m.", "not specified", "default string", "none", "unknown"}


def registry_of(bmc: Dict[str, Any]) -> Registry:
    return Registry(bmc.get("registry"), bmc["attributes"])


class RedfishAttribute(Setting):
    kind = "RedfishAttribute"
    title = "the BIOS attribute {attribute}"
    lasts = needs_reboot = True
    remedy = "The BMC's log says why. An attribute that was locked can be set only after the reboot that unlocked it."

    @property
    def _bmc(self) -> Dict[str, Any]:
        if not self.params.get("bmc"):
            raise Problem("It was set through a BMC, and the inventory names none.", "Set bios_bmc and its account.")
        return dict(self.params["bmc"])

    def read(self) -> Any:
        return self._bmc["attributes"].get(self.args["attribute"])

    def staged(self) -> Any:
        staged = self._bmc["staged"]
        return {**registry_of(self._bmc).side_effects(staged), **staged}.get(self.args["attribute"], self.read())

    def permit(self, _value: Any) -> None:
        bmc = self._bmc
        if not bmc["settings_uri"]:
            raise Problem(
                f"{self.name} cannot be written: the BMC's Bios resource has no SettingsObject.",
                "Update the BMC's firmware or licence, or set it by hand. audit.yml can still read it.",
            )
        # Dell takes no change while a job is scheduled, and a new job would commit whatever is pending.
        if bmc["jobs"] is not None and (bmc["theirs"] or (bmc["jobs"] and not bmc["pending"])):
            raise Problem(
                f"Someone else's BIOS changes are pending: {', '.join(bmc['theirs'] or bmc['jobs'])}.",
                "Ask them; then reboot to apply those, or delete their job in the BMC.",
            )

    def write(self, value: Any) -> None:
        self._bmc["staged"][self.args["attribute"]] = value


def _uuids(text: Optional[str]) -> Set[str]:
    """Firmware disagrees on the order of the first bytes."""
    try:
        parsed = uuid.UUID(text or "")
    except ValueError:
        return set()
    return {parsed.hex, parsed.bytes_le.hex()} - {"0" * 32, "f" * 32}


def is_own_bmc(host: Host, bmc: Dict[str, Any]) -> bool:
    """Raises Problem if it is another server's. It is False if the two have no name in common by which to tell."""
    ours = [
        _uuids(host.read("/sys/class/dmi/id/product_uuid")),
        {host.read("/sys/class/dmi/id/product_serial").lower()},
    ]
    theirs = [_uuids(bmc["uuid"]), {serial.strip().lower() for serial in bmc["serials"]}]
    pairs = [(a - PLACEHOLDERS, b - PLACEHOLDERS) for a, b in zip(ours, theirs)]
    comparable = [a & b for a, b in pairs if a and b]
    if comparable and not any(comparable):
        raise Problem(
            f"The BMC belongs to another server, with the serial number {'/'.join(bmc['serials'])} and the UUID "
            f"{bmc['uuid']}.",
            "Correct bios_bmc, or bios_bmc_system where one BMC has several servers.",
        )
    return bool(comparable)


def take_reading(reconciler: Reconciler) -> None:
    """Add what is `staged`, which writes then edit, and which pending attributes are `theirs`."""
    bmc = reconciler.params["bmc"]
    if bmc.get("fault"):
        raise Problem(*bmc["fault"])
    reconciler.notes.extend(bmc.get("notes", []))
    if not is_own_bmc(reconciler.host, bmc):
        reconciler.notes.append("The BMC and the host show no serial number or UUID by which to match them.")
    # On Dell, values that are pending without a job stay so through every reboot.
    bmc["staged"] = {} if bmc["jobs"] == [] else dict(bmc["pending"])
    entries = {entry["args"].get("attribute"): entry for entry in reconciler.journal.entries.values()}
    bmc["theirs"] = [
        name
        for name, value in bmc["pending"].items()
        if name not in entries or value not in [*entries[name]["ours"], entries[name]["before"]]
    ]


def request_for(bmc: Dict[str, Any], locked: List[str]) -> Optional[Dict[str, Any]]:
    """What the delegate must do for the BMC to hold what is staged."""
    before: Attributes = {} if bmc["jobs"] == [] else bmc["pending"]
    changes = {name: value for name, value in bmc["staged"].items() if value != bmc["attributes"].get(name)}
    registry = registry_of(bmc)
    wanted = {name: value for name, value in changes.items() if name in before or not registry.follows(name, changes)}
    if wanted == before:
        return None
    # Dell's job cannot be amended, so ours is replaced.
    send = {name: value for name, value in wanted.items() if bmc["jobs"] is not None or before.get(name) != value}
    return {
        "cancel_jobs": bmc["jobs"] or [],
        "withdraw": [name for name in bmc["pending"] if name not in wanted],
        "send": send,
        "send_if_locked": {
            name: value for name, value in send.items() if name not in locked and not registry.is_locked_now(name)
        },
    }
