from ansible.module_utils.basic import AnsibleModule

from ..module_utils.base.entry import run_module
from ..module_utils.base.options import options_in
from ..module_utils.bios import ddio_register
from ..module_utils.boot import boot_arguments, boot_once, swap, tunables
from ..module_utils.erase import consent
from ..module_utils.jobs import cpu_load
from ..module_utils.network import (
    coalescing,
    firewalls,
    irqs,
    mellanox,
    netdev,
    network_managers,
    pcie,
    rdma_settings,
    routes,
)
from ..module_utils.pmem import dax, namespaces, optane
from ..module_utils.settings import fixture, setting_rows, undo
from ..module_utils.settings.reconciler import COMMON_ARGUMENTS, Reconciler, as_role
from ..module_utils.storage import cache_files, cut_control, dax_files, drbd, nvmeof, rpmem_access

DOCUMENTATION = """
module: settings_restore
short_description: Return every setting in a host's journal to its value from before the first provisioning
description:
  - A setting that someone else has changed since is reported, and left.
  - BIOS attributes are for M(rpma.testbed.bios_settings), since they may need a BMC.
  - In the rows that it returns, C(wanted) is a setting's earlier value.
extends_documentation_fragment: [rpma.testbed.reconciler]
author: The rpma.testbed maintainers
options: {
  "only_temporary": {"type": "bool", "default": false, "description":
    "Take away only what was set up for points, such as exports and mounts, and fail if that cannot be done."},
  "allow_erase": {"type": "raw",
    "description": "The namespaces, regions and DAX devices that may be put back although they may hold data."},
  "allow_ssh_interface": {"type": "bool", "default": false,
    "description": "Whether an interface that carries an SSH session may be changed."}
  }
"""

# A journal names each setting's class. Importing the class is what makes that name known.
FILES_WITH_SETTINGS = (
    *(ddio_register, boot_arguments, boot_once, swap, tunables),
    *(coalescing, firewalls, irqs, mellanox, netdev, network_managers, pcie, rdma_settings, routes),
    *(dax, namespaces, optane, cache_files, cut_control, dax_files, drbd, nvmeof, rpmem_access, cpu_load),
)


def restore(reconciler: Reconciler) -> None:
    if reconciler.params["only_temporary"]:
        fixture.take_away(reconciler, lambda _entry: True)
        return
    undo.restore(reconciler, lambda entry: "attribute" not in entry["args"])
    # Restoring goes on after its reboot, and names must not be bound anew before then.
    if not reconciler.check_mode and not any(row["status"] == setting_rows.WAITS for row in reconciler.rows):
        consent.forget(reconciler.host)
    if reconciler.journal.boots and not reconciler.check_mode:
        # From now on, a reboot is no reason to put anything back.
        with reconciler.journal.editing():
            reconciler.journal.boots.clear()


ARGUMENTS = {**COMMON_ARGUMENTS, **options_in(DOCUMENTATION)}
ensure = as_role("restore", restore)

if __name__ == "__main__":
    run_module(ensure, AnsibleModule(ARGUMENTS, supports_check_mode=True))
