import os
import secrets

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.base.entry import run_module
from ..module_utils.base.options import options_in
from ..module_utils.base.problem import Problem
from ..module_utils.boot import boot_once, swap, tunables
from ..module_utils.settings import setting_rows
from ..module_utils.settings.reconciler import COMMON_ARGUMENTS, REBOOT, Reconciler, as_role

DOCUMENTATION = """
module: kernel_variant
short_description: Take one step towards a variant, or back from it
description:
  - The boot loader's default entry is never changed, so any further reset ends a variant.
  - Arming returns a C(mark), by which that boot is known.
extends_documentation_fragment: [rpma.testbed.reconciler]
author: The rpma.testbed maintainers
options: {
  "step": {"type": "str", "choices": ["check", "arm", "confirm", "switch", "leave"], "required": true, "description": [
    "V(check) refuses O(variants) that the host cannot take.",
    "V(arm) prepares the next boot, and V(confirm) makes sure that it was taken.",
    "V(switch) writes the O(switches), and drops the caches. V(leave) prepares for the default entry."]},
  "variants": {"type": "list", "elements": "dict", "default": [],
    "description": "Each has C(once), C(kernel) and C(switches)."},
  "kernel": {"type": "str", "default": "",
    "description": "The release to boot once. If it is empty, the default entry is booted."},
  "arguments": {"type": "list", "elements": "str", "default": [], "description": "What is added to its arguments."},
  "mark": {"type": "str", "default": "", "description": "What V(arm) returned."},
  "switches": {"type": "dict", "default": {}, "description": "Paths in /sys and /proc/sys, mapped to their values."},
  "swap": {"type": "bool", "default": true, "description": "Whether V(switch) leaves the host its swap areas."}
  }
"""


def check(reconciler: Reconciler) -> None:
    running, grub = os.uname().release, boot_once.Grub(reconciler.host)
    for variant in reconciler.params["variants"]:
        release = running if variant["kernel"] == "current" else variant["kernel"]
        if variant["once"]:
            grub.require_fit()
            grub.require_kernel(release)
        # Another kernel's show only once it runs.
        if release == running and not variant["arguments"]:
            tunables.require_present(reconciler.host, list(variant["switches"]))
        reconciler.report(f"the variant {variant['name']}", "possible", "possible", setting_rows.OK)


def arm(reconciler: Reconciler) -> None:
    reconciler.facts["mark"] = mark = secrets.token_hex(4) if reconciler.params["kernel"] else ""
    if mark:
        grub = boot_once.Grub(reconciler.host)
        grub.require_fit()
        grub.require_kernel(reconciler.params["kernel"])
        reconciler.want(boot_once.BootOnce(reconciler), mark)
    else:
        boot_once.leave(reconciler)
        reconciler.report("a fresh boot", "fresh", "used", setting_rows.WAITS, REBOOT)


def confirm(reconciler: Reconciler) -> None:
    setting, running, wanted = boot_once.BootOnce(reconciler), os.uname().release, reconciler.params["kernel"]
    taken = setting.read() == reconciler.params["mark"]
    if setting.staged():
        setting.write("")
    if setting.name in reconciler.journal.entries:
        with reconciler.journal.editing():
            reconciler.journal.entries[setting.name]["waiting"] = None
    if not taken or wanted not in ("", running):
        entry = f"the entry for {wanted}" if wanted else "its default entry"
        raise Problem(
            f"The host was to boot {entry}, and came back with {running}{'' if taken else ' through another'}.",
            f"See its console for a panic. {setting.remedy} Then resume the run.",
        )


def switch(reconciler: Reconciler) -> None:
    host, values = reconciler.host, reconciler.params["switches"]
    watched = tunables.apply(reconciler, {path: str(value) for path, value in values.items()})
    watched += swap.apply(reconciler, reconciler.params["swap"])
    if reconciler.live:
        os.sync()
        host.path("/proc/sys/vm/drop_caches").write_text("3\n")
    reconciler.facts["variant"] = {
        "kernel": os.uname().release,
        "arguments": boot_once.running_arguments(host),
        "switches": {path: tunables.reading(host, path) for path in values},
        "swap_bytes": sum(one["bytes"] for one in swap.areas(host)),
        "guards": watched,
    }


STEPS = {"check": check, "arm": arm, "confirm": confirm, "switch": switch, "leave": boot_once.leave}
ARGUMENTS = {**COMMON_ARGUMENTS, **options_in(DOCUMENTATION)}
ensure = as_role("kernel", lambda work: STEPS[work.params["step"]](work))

if __name__ == "__main__":
    run_module(ensure, AnsibleModule(ARGUMENTS, supports_check_mode=True))
