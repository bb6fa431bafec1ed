from ansible.module_utils.basic import AnsibleModule

# Importing a kind of setting makes it known by its name.
from ..module_utils import (  # noqa: F401
    boot_arguments,
    boot_once,
    cache_files,
    consent,
    dax,
    ddio_register,
    drbd,
    firewalls,
    fixture,
    irqs,
    mellanox,
    namespaces,
    netdev,
    network_managers,
    nvmeof,
    optane,
    pcie,
    rdma_settings,
    rows,
    rpmem_access,
    switches,
    undo,
)
from ..module_utils.entry import run_module
from ..module_utils.work import COMMON_ARGUMENTS, Work, as_role

DOCUMENTATION = """
module: settings_restore
short_description: Return every setting in a host's journal to its value from before the first provisioning
description:
  - A setting that someone else has changed since is reported, and left.
  - BIOS attributes are for M(rpma.testbed.bios_settings), since they may need a BMC.
extends_documentation_fragment: [rpma.testbed.work]
options:
  only_temporary:
    description: Take away only what was set up for points, such as exports and mounts, and fail if that cannot be done.
    type: bool
    default: false
  allow_erase:
    description: The namespaces, regions and DAX devices that may be put back although they may hold data.
    type: raw
  allow_ssh_interface:
    description: Whether an interface that carries an SSH session may be changed.
    type: bool
    default: false
author: The rpma.testbed maintainers
"""

RETURN = """
settings:
  description: A row for each setting, whose C(wanted) is its earlier value.
  type: list
  returned: always
"""


def restore(work: Work) -> None:
    if work.params["only_temporary"]:
        fixture.take_away(work, lambda _entry: True)
        return
    undo.restore(work, lambda entry: "attribute" not in entry["args"])
    # Restoring goes on after its reboot, and names must not be bound anew before then.
    if not work.check_mode and not any(row["status"] == rows.WAITS for row in work.rows):
        consent.forget(work.host)
    if work.journal.boots and not work.check_mode:
        # From now on, a reboot is no reason to put anything back.
        with work.journal.editing():
            work.journal.boots.clear()


ARGUMENTS = {
    **COMMON_ARGUMENTS,
    "only_temporary": {"type": "bool", "default": False},
    "allow_erase": {"type": "raw"},
    "allow_ssh_interface": {"type": "bool", "default": False},
}
ensure = as_role("restore", restore)

if __name__ == "__main__":
    run_module(ensure, AnsibleModule(ARGUMENTS, supports_check_mode=True))
