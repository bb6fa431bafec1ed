"""The options that every provisioning module takes."""


class ModuleDocFragment:
    DOCUMENTATION = """
options:
  mode:
    description:
      - V(apply) makes every change.
      - V(check) changes nothing, and refuses what V(apply) would refuse. V(install) also installs missing packages.
      - If V(check) returns C(settled), V(apply) would write nothing and return the same.
      - V(stage) makes only the changes that need a reboot.
      - V(audit) changes nothing, and returns a fault as a row of C(settings).
      - V(reapply) is V(audit), but first puts back what a reboot has undone.
      - V(restore) returns to the values in the host's journal.
    type: str
    choices: [check, install, stage, apply, reapply, audit, restore]
    default: apply
  tuning:
    description: With V(none), what a measurement can do without is only compared with the wanted value, and not set.
    type: str
    choices: [report, none]
    default: report
  allow_install:
    description: Whether missing packages may be installed.
    type: bool
    default: true
  package_names:
    description: This host's names for packages, by Debian's. An empty name is not needed.
    type: dict
    default: {}
"""
