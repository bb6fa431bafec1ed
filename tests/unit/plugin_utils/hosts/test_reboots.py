"""Whether a host is rebooted, and into which kernel."""

import pytest

from plugins.module_utils.base.problem import Problem
from plugins.plugin_utils.hosts.reboots import is_reboot_due, variant_boot
from plugins.plugin_utils.states.variants import read_variants

WAITING, FINE = {"status": "waits for a reboot"}, {"status": "ok"}
THEIRS = {"status": "unverified", "holds_reboot": True, "setting": "their goal", "found": "socket 1", "remedy": "Ask."}
CURRENT, OTHER = read_variants({"current": {"arguments": "iommu=pt"}, "other": {"kernel": "6.9"}})
(VALUES_ONLY,) = read_variants({"tuned": {"sysctl": {"vm.swappiness": 1}}})


@pytest.mark.parametrize(
    ("settings", "consent", "due"),
    [([FINE, WAITING], True, True), ([WAITING], False, False), ([FINE], True, False), ([THEIRS], True, False)],
)
def test_a_reboot_needs_consent_and_a_setting_that_waits_for_it(settings, consent, due):
    assert is_reboot_due(settings, consent) is due


def test_no_reboot_applies_someone_elses_change():
    with pytest.raises(Problem, match="A reboot would apply their goal: socket 1"):
        is_reboot_due([WAITING, THEIRS], consent=True)


@pytest.mark.parametrize(
    ("boot_key", "booted", "action"),
    [
        ("other 1", [], "boot"),
        ("other 1", ["other 1", "this boot"], "stay"),
        ("other 2", ["other 1", "this boot"], "boot"),
        ("other 1", ["other 1", "the boot before a crash"], "boot"),
        ("", ["other 1", "this boot"], "leave"),
        ("", [], "stay"),
    ],
)
def test_a_boot_serves_one_variant_and_repeat(boot_key, booted, action):
    decision = variant_boot(OTHER, boot_key, "this boot", booted, "6.1")
    assert (decision["action"], decision["may_have_rebooted"]) == (action, bool(boot_key or booted))


@pytest.mark.parametrize(
    ("variant", "kernel", "arguments"),
    [(CURRENT, "6.1", ["iommu=pt"]), (OTHER, "6.9", []), (VALUES_ONLY, "", []), (None, "", [])],
)
def test_only_a_variant_with_a_kernel_or_arguments_leaves_the_default_entry(variant, kernel, arguments):
    decision = variant_boot(variant, "key", "this boot", [], "6.1")
    assert (decision["kernel"], decision["arguments"]) == (kernel, arguments)
