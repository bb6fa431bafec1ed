"""Decides whether a host is rebooted, and into which kernel."""

from typing import Literal, TypedDict

from ...module_utils.base.problem import Problem
from ...module_utils.settings.setting_rows import WAITS
from ..model.host_facts import SettingRow
from ..model.suite import Variant

# In a variant, this stands for the kernel that was running when the run started.
CURRENT = "current"


class VariantBoot(TypedDict):
    action: Literal["boot", "leave", "stay"]
    # An empty name stands for the default boot entry.
    kernel: str
    arguments: list[str]
    # Whether the host may have been rebooted by then, if only by the variant's own tasks.
    may_have_rebooted: bool


def require_no_foreign_changes(settings: list[SettingRow]) -> None:
    """Raises Problem if a boot would also apply a change that someone else has staged."""
    if theirs := [row for row in settings if row.get("holds_reboot")]:
        changes = "; ".join(f"{row['setting']}: {row['found']}" for row in theirs)
        raise Problem(f"A reboot would apply {changes}.", theirs[0]["remedy"])


def is_reboot_due(settings: list[SettingRow], consent: bool) -> bool:
    if not (consent and any(row["status"] == WAITS for row in settings)):
        return False
    require_no_foreign_changes(settings)
    return True


def variant_boot(variant: Variant | None, boot_key: str, boot_id: str, booted: list[str], kernel: str) -> VariantBoot:
    """Points with the same `boot_key` may share a boot, and points without one need the default boot entry.

    `booted` holds the key and the boot id of the run's last such reboot. `kernel` is the one that the run found.
    """
    action: Literal["boot", "leave", "stay"] = "stay"
    if boot_key and booted != [boot_key, boot_id]:
        action = "boot"
    elif booted and not boot_key:
        action = "leave"
    release = ""
    if variant and variant["once"]:
        release = kernel if variant["kernel"] == CURRENT else variant["kernel"]
    return {
        "action": action,
        "kernel": release,
        "arguments": variant["arguments"] if variant else [],
        "may_have_rebooted": bool(boot_key or booted),
    }
