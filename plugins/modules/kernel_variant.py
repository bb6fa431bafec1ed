import os
import secrets

from ansible.module_utils.basic import AnsibleModule

from ..module_utils import boot_once, rows, switches
from ..module_utils.entry import run_module
from ..module_utils.problem import Problem
from ..module_utils.work import COMMON_ARGUMENTS, REBOOT, Work, as_role

DOCUMENTATION = """
module: kernel_variant
short_description: Take one step towards a variant, or back from it
description:
  - The boot loader's default entry is never changed, so any further reset ends a variant.
extends_documentation_fragment: [rpma.testbed.work]
options:
  step:
    description:
      - V(check) refuses O(variants) that the host cannot take.
      - V(arm) prepares the next boot, and V(confirm) makes sure that it was taken.
      - V(switch) writes the O(switches), and drops the caches. V(leave) prepares for the default entry.
    type: str
    choices: [check, arm, confirm, switch, leave]
    required: true
  variants:
    description: Each has C(once), C(kernel) and C(switches).
    type: list
    elements: dict
    default: []
  kernel:
    description: The release to boot once. If it is empty, the default entry is booted.
    type: str
    default: ""
  arguments:
    description: What is added to its arguments.
    type: list
    elements: str
    default: []
  mark:
    description: What V(arm) returned.
    type: str
    default: ""
  switches:
    description: Paths in /sys and /proc/sys, mapped to their values.
    type: dict
    default: {}
author: The rpma.testbed maintainers
"""

RETURN = """
mark:
  description: What the boot will be known by.
  type: str
  returned: by arm
variant:
  description: The C(kernel), its C(arguments) and the C(switches) as they read now, and C(guards).
  type: dict
  returned: by switch
"""


def check(work: Work) -> None:
    running, grub = os.uname().release, boot_once.Grub(work.host)
    for variant in work.params["variants"]:
        release = running if variant["kernel"] == "current" else variant["kernel"]
        if variant["once"]:
            grub.require_fit()
            grub.require_kernel(release)
        # Another kernel's show only once it runs.
        if release == running and not variant["arguments"]:
            switches.require_present(work.host, list(variant["switches"]))
        work.report(f"the variant {variant['name']}", "possible", "possible", rows.OK)


def arm(work: Work) -> None:
    work.facts["mark"] = mark = secrets.token_hex(4) if work.params["kernel"] else ""
    if mark:
        grub = boot_once.Grub(work.host)
        grub.require_fit()
        grub.require_kernel(work.params["kernel"])
        work.want(boot_once.BootOnce(work), mark)
    else:
        boot_once.leave(work)
        work.report("a fresh boot", "fresh", "used", rows.WAITS, REBOOT)


def confirm(work: Work) -> None:
    setting, running, wanted = boot_once.BootOnce(work), os.uname().release, work.params["kernel"]
    taken = setting.read() == work.params["mark"]
    if setting.staged():
        setting.write("")
    if setting.name in work.journal.entries:
        with work.journal.editing():
            work.journal.entries[setting.name]["waiting"] = None
    if not taken or wanted not in ("", running):
        entry = f"the entry for {wanted}" if wanted else "its default entry"
        raise Problem(
            f"The host was to boot {entry}, and came back with {running}{'' if taken else ' through another'}.",
            f"See its console for a panic. {setting.remedy} Then resume the run.",
        )


def switch(work: Work) -> None:
    host, values = work.host, work.params["switches"]
    watched = switches.apply(work, {path: str(value) for path, value in values.items()})
    if work.live:
        os.sync()
        host.path("/proc/sys/vm/drop_caches").write_text("3\n")
    work.facts["variant"] = {
        "kernel": os.uname().release,
        "arguments": boot_once.running_arguments(host),
        "switches": {path: switches.reading(host, path) for path in values},
        "guards": watched,
    }


STEPS = {"check": check, "arm": arm, "confirm": confirm, "switch": switch, "leave": boot_once.leave}
ARGUMENTS = {
    **COMMON_ARGUMENTS,
    "step": {"type": "str", "choices": list(STEPS), "required": True},
    "variants": {"type": "list", "elements": "dict", "default": []},
    "kernel": {"type": "str", "default": ""},
    "arguments": {"type": "list", "elements": "str", "default": []},
    "mark": {"type": "str", "default": ""},
    "switches": {"type": "dict", "default": {}},
}
ensure = as_role("kernel", lambda work: STEPS[work.params["step"]](work))

if __name__ == "__main__":
    run_module(ensure, AnsibleModule(ARGUMENTS, supports_check_mode=True))
